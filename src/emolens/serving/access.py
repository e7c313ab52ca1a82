"""Who may use the server: the key, and which web sites' pages may call it."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from emolens.errors import InputError
from emolens.serving.refusals import Refusal

KEY_VARIABLE = "EMOLENS_API_KEY"


@dataclass(frozen=True, kw_only=True)
class Access:
    """By default, programs on this computer and the server's own page.

    Attributes:
        key: The bearer key that requests must carry.
        allow_no_key: Whether to answer other computers although there is no key.
        origins: Other sites whose pages may call the API, such as "https://example.org".
    """

    key: str | None = field(default=None, repr=False)
    allow_no_key: bool = False
    origins: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.key is not None and not (self.key.isascii() and self.key.split() == [self.key]):
            raise InputError(
                f"Expected {KEY_VARIABLE} to be ASCII with no spaces, but it is empty or is not. "
                "Set it to a long random string, or unset it."
            )
        for origin in self.origins:
            scheme, _, host = origin.partition("://")
            if scheme not in ("http", "https") or not host or "/" in host or "*" in host:
                raise InputError(
                    f"Expected an origin such as https://example.org, with no path or closing "
                    f"slash, but got {origin!r}."
                )

    def check_address(self, host: str) -> None:
        """Raise unless it is safe to listen on `host`."""
        if self._local_only and not _is_loopback(host):
            raise InputError(
                f"Expected a key before serving on {host!r}, which other computers can reach, but "
                f"{KEY_VARIABLE} is not set. Set it, or pass --allow-no-key."
            )

    def check_request(self, headers: Mapping[bytes, bytes], *, public: bool) -> None:
        """Raise unless the request may be answered. A `public` one holds no one's data."""
        if public:
            return
        host = headers.get(b"host", b"localhost").decode("latin-1")
        # A site can point its own name at this computer, and so pass for the same origin.
        if self._local_only and not _names_this_computer(host):
            raise Refusal(
                403,
                "With no key, the server answers only as localhost. To reach it by another name, "
                f"set {KEY_VARIABLE} or pass --allow-no-key.",
            )
        if b"origin" in headers and headers.get(b"sec-fetch-site") != b"same-origin":
            origin = headers[b"origin"].decode("latin-1")
            if origin.partition("://")[2] != host and origin not in self.origins:
                raise Refusal(403, "Pages of other sites need the server's --allow-origin.")
        if self.key is not None:
            scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(key, self.key.encode()):
                raise Refusal(401, "Expected the server's key, as 'Authorization: Bearer KEY'.")

    @property
    def _local_only(self) -> bool:
        return self.key is None and not self.allow_no_key


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


@lru_cache(16)
def _names_this_computer(host_header: str) -> bool:
    try:
        return _is_loopback(urlsplit(f"//{host_header}").hostname or "")
    except ValueError:
        return False
