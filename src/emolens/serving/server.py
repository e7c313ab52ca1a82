"""Runs the application on uvicorn."""

import gc
import os
import socket
import sys
from collections.abc import Callable

import uvicorn

from emolens.errors import InputError
from emolens.runtime.model import Model
from emolens.serving.access import Access
from emolens.serving.app import create_app
from emolens.serving.limits import Limits

# How long a busy thread may hold the GIL against a short request. The default is 5 ms.
_SWITCH_SECONDS = 0.002


def serve(
    model: Model,
    *,
    host: str,
    port: int,
    access: Access,
    limits: Limits,
    on_ready: Callable[[str], None],
) -> None:
    """Serve until SIGTERM or Ctrl-C, then finish what was accepted. `on_ready` gets the URL."""
    access.check_address(host)
    app = create_app(model, access=access, limits=limits)
    # An access log would hold whatever clients put in a URL.
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", proxy_headers=False, ws="none"
    )
    with _listen(host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.freeze()  # full collections need not walk the imported libraries
        on_ready(f"http://{name}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise InputError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another --port or --host."
        ) from error
