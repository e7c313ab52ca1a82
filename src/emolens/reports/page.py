"""Filling in templates. Every value is escaped unless it is `Markup`, as charts are."""

import re
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

_SURROGATES = re.compile("[\ud800-\udfff]")


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("emolens.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, **values: Any) -> Markup:
    """The HTML of a file in templates/, which can always be saved as UTF-8."""
    html = _environment().get_template(template).render(values)
    return Markup(_SURROGATES.sub("\ufffd", html))
