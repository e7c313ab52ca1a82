"""`emolens serve`: the HTTP API and the web page."""

import os
from typing import Annotated

from typer import Option

from emolens.cli import options
from emolens.cli.console import say


def serve(
    *,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Other than loopback, it needs EMOLENS_API_KEY.")
    ] = "127.0.0.1",
    allow_no_key: Annotated[
        bool, Option("--allow-no-key", help="Answer anyone who can reach the address.")
    ] = False,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="A site whose pages may call the API. Repeat it for several."),
    ] = None,
    max_queue: Annotated[
        int, Option(min=1, metavar="N", help="Requests to hold before answering 429.")
    ] = 512,
    model: options.Model = "default",
    loading: options.Loading,
) -> None:
    """Serve predictions and explanations over HTTP, with a web page."""
    from emolens.serving import server
    from emolens.serving.access import KEY_VARIABLE, Access
    from emolens.serving.limits import Limits

    server.serve(
        loading.load(model),
        host=host,
        port=port,
        access=Access(
            key=os.environ.get(KEY_VARIABLE),
            allow_no_key=allow_no_key,
            origins=tuple(allow_origin or ()),
        ),
        limits=Limits(max_queue=max_queue),
        on_ready=lambda url: say(f"Serving on {url} (Ctrl-C stops it)"),
    )
