"""Charts as inline SVG and HTML, styled by base.html."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from emolens.reports.page import render

Range = tuple[float, float]

_COLOURS = 10  # as in report.css; later series repeat them with dashes
_HEIGHT = 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 24, 12, 46


@dataclass(frozen=True)
class Series:
    """One line. A NaN leaves a gap.

    Attributes:
        dots: Whether to mark each point.
        colour: Its place in the palette; by default its place in the chart.
    """

    name: str
    x: ArrayLike
    y: ArrayLike
    dots: bool = False
    colour: int | None = None


@dataclass(frozen=True)
class _Axis:
    """Maps values between `low` and `high` to pixels between `start` and `end`."""

    low: float
    high: float
    start: int
    end: int

    def pixels(self, values: ArrayLike) -> np.ndarray:
        share = (np.asarray(values, float) - self.low) / (self.high - self.low)
        return np.round((self.start + share * (self.end - self.start)) * 2) / 2

    def ticks(self, named: Mapping[float, str] | None) -> list[tuple[float, str]]:
        if named is None:
            step = _round_step(self.high - self.low)
            steps = range(
                math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1
            )
            named = {index * step: f"{index * step:,.10g}" for index in steps}
        return list(zip(self.pixels(list(named)).tolist(), named.values(), strict=True))


def line_chart(
    title: str,
    series: Sequence[Series],
    *,
    x_label: str = "",
    y_label: str = "",
    x_range: Range | None = None,
    y_range: Range | None = None,
    x_ticks: Mapping[float, str] | None = None,
    y_ticks: Mapping[float, str] | None = None,
    diagonal: bool = False,
    bands: Sequence[tuple[float, float, str]] = (),
    caption: str = "",
    wide: bool = False,
) -> Markup:
    """Lines over shared axes. Points that fall on one pixel are drawn once.

    Args:
        x_range: The axis's ends; by default those of the data. `y_range` likewise.
        x_ticks: A name for each position to mark, such as dates; by default round numbers.
        diagonal: Whether to draw a guide from corner to corner.
        bands: Stretches of x to shade: start, end and what to say on hovering.
        wide: Whether to take a page's whole width rather than half.
    """
    width = 980 if wide else 480
    x = _Axis(*(x_range or _extent([s.x for s in series])), _LEFT, width - _RIGHT)
    y = _Axis(*(y_range or _rounded(_extent([s.y for s in series]))), _HEIGHT - _BOTTOM, _TOP)
    lines = [
        {
            "name": each.name,
            "style": _style(place if each.colour is None else each.colour),
            **_trace(x.pixels(each.x), y.pixels(each.y), dots=each.dots),
        }
        for place, each in enumerate(series)
    ]
    return render(
        "line_chart.html",
        title=title,
        caption=caption,
        wide=wide,
        size=(width, _HEIGHT),
        x=x,
        y=y,
        x_label=x_label,
        y_label=y_label,
        x_ticks=x.ticks(x_ticks),
        y_ticks=y.ticks(y_ticks),
        diagonal=diagonal,
        bands=[(*x.pixels([start, end]).tolist(), text) for start, end, text in bands],
        lines=lines,
    )


def bar_chart(
    title: str, values: Mapping[str, float], *, number_format: str = ".3f", caption: str = ""
) -> Markup:
    """One horizontal bar from zero for each name. The values are not negative."""
    longest = max(values.values(), default=0) or 1
    bars = [(name, format(v, number_format), 100 * v / longest) for name, v in values.items()]
    return render("bar_chart.html", title=title, caption=caption, bars=bars)


def heatmap(
    title: str,
    counts: ArrayLike,
    row_names: Sequence[str],
    column_names: Sequence[str],
    *,
    corner: str = "",
    caption: str = "",
) -> Markup:
    """A table of counts, each shaded by its share of its row."""
    counts = np.asarray(counts)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    rows = [
        (name, list(zip(row, share, strict=True)))
        for name, row, share in zip(row_names, counts.tolist(), shares.tolist(), strict=True)
    ]
    return render(
        "heatmap.html", title=title, caption=caption, corner=corner, columns=column_names, rows=rows
    )


def _style(place: int) -> str:
    return f"colour-{place % _COLOURS} dash-{place // _COLOURS % 3}"


def _trace(x: np.ndarray, y: np.ndarray, *, dots: bool) -> dict[str, object]:
    """An SVG path through the points, and those of them to mark."""
    moved = (np.diff(x, prepend=np.nan) != 0) | (np.diff(y, prepend=np.nan) != 0)
    x, y = x[moved], y[moved]
    shown = np.isfinite(x) & np.isfinite(y)
    joined, goes_on = np.r_[False, shown[:-1]], np.r_[shown[1:], False]
    steps = zip(joined[: len(x)][shown], x[shown].tolist(), y[shown].tolist(), strict=True)
    marked = shown if dots else shown & ~joined & ~goes_on  # a lone point makes no line
    return {
        "path": "".join(f"{'L' if join else 'M'}{a:g} {b:g}" for join, a, b in steps),
        "dots": list(zip(x[marked].tolist(), y[marked].tolist(), strict=True)),
    }


def _extent(arrays: list[ArrayLike]) -> Range:
    values = np.concatenate([np.zeros(0), *(np.asarray(array, float) for array in arrays)])
    values = values[np.isfinite(values)]
    if not len(values):
        return 0, 1
    low, high = float(values.min()), float(values.max())
    return (low, high) if high - low > 1e-9 else (low - 0.5, high + 0.5)


def _rounded(extent: Range) -> Range:
    step = _round_step(extent[1] - extent[0])
    return math.floor(extent[0] / step) * step, math.ceil(extent[1] / step) * step


def _round_step(length: float) -> float:
    """1, 2 or 5 times a power of ten, giving `length` at most seven steps."""
    power = 10.0 ** math.floor(math.log10(length / 7))
    return next(power * factor for factor in (1, 2, 5, 10) if length / (power * factor) <= 7.001)
