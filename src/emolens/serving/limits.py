"""How much the server takes on. `/info` states these, and each is checked before the work."""

from collections.abc import Sequence
from dataclasses import dataclass

from emolens.serving.refusals import Refusal


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The server's limits.

    Attributes:
        max_queue: Short requests that may be waiting or running at once.
        max_long_queue: The same for long requests.
        max_uploads: Tables that may be in hand at once.
    """

    max_body_bytes: int = 2_000_000
    max_texts: int = 256
    max_characters: int = 100_000
    max_explain_characters: int = 5_000
    max_upload_bytes: int = 100_000_000
    max_queue: int = 512
    max_long_queue: int = 16
    max_uploads: int = 4

    def check_texts(self, texts: Sequence[str]) -> None:
        if len(texts) > self.max_texts:
            raise Refusal(
                422,
                f"Expected at most {self.max_texts:,} texts, but got {len(texts):,}. "
                "Send them in several requests.",
            )
        if (longest := max(map(len, texts), default=0)) > self.max_characters:
            raise Refusal(
                422,
                f"Expected a text of at most {self.max_characters:,} characters, but got "
                f"{longest:,}. Send it in parts, or use emolens from Python.",
            )

    def check_explained(self, texts: Sequence[str]) -> None:
        """`texts` are a text and its earlier posts, which are read again for each word."""
        if (total := sum(map(len, texts))) > self.max_explain_characters:
            raise Refusal(
                422,
                f"Expected at most {self.max_explain_characters:,} characters to explain, but got "
                f"{total:,}. Send the text in parts, or use emolens from Python.",
            )
        self.check_texts(texts)
