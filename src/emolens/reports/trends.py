"""The report on the mood of a table of posts."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np
from markupsafe import Markup

from emolens.conversations.trends import Trends, wording
from emolens.conversations.trends.alerts import is_emotion
from emolens.conversations.trends.findings import Moment, Replies
from emolens.reports.charts import Series, heatmap, line_chart
from emolens.reports.page import render

_CHARTED_LABELS = 8
_TABLED_LABELS = 10
_LONGEST_GAP = 3  # in periods; a longer silence is drawn this long
# Places in the palette, so that anger is red in every report.
_COLOURS = {
    "anger": 3,
    "disgust": 9,
    "fear": 4,
    "joy": 2,
    "sadness": 0,
    "surprise": 1,
    "neutral": 6,
}


def trends_report(trends: Trends) -> str:
    """One HTML page that opens offline. It quotes the posts behind its figures."""
    present = [name for name in trends.labels if trends.overall[name].count]
    commonest = sorted(present, key=lambda name: -trends.overall[name].count)
    alerted = [alert.label for alert in trends.alerts]
    charted = list(dict.fromkeys([*alerted, *filter(is_emotion, commonest)]))[:_CHARTED_LABELS]
    colours = _colours(list(dict.fromkeys([*charted, *commonest])))
    timeline = _Timeline(trends, colours) if len(trends.timeline) > 1 else None
    return render(
        "trends.html",
        trends=trends,
        say=wording,
        tiles=list(_tiles(trends, commonest)),
        commonest=commonest,
        tabled=commonest[:_TABLED_LABELS],
        colours=colours,
        main_chart=timeline and charted and timeline.emotions(charted),
        charts=[*map(timeline.emotion, charted), timeline.volume()] if timeline else [],
        reply_chart=trends.replies and _reply_chart(trends.replies, commonest[:_TABLED_LABELS]),
    )


def _colours(labels: list[str]) -> dict[str, int]:
    fixed = {name: _COLOURS[name.casefold()] for name in labels if name.casefold() in _COLOURS}
    free = (place for place in range(len(labels) + 10) if place not in fixed.values())
    return {name: fixed[name] if name in fixed else next(free) for name in labels}


def _tiles(trends: Trends, commonest: list[str]) -> Iterator[tuple[str, str, str]]:
    steps = wording.counted(len(trends.timeline), trends.period or "")
    yield "Posts", f"{trends.posts:,}", f"in {steps}" if (trends.period or "").isalpha() else ""
    if top := next(filter(is_emotion, commonest), None):
        yield "Commonest emotion", top, f"{wording.percent(trends.overall[top].share)} of posts"
    if trends.timeline:
        latest = trends.alerts[-1] if trends.alerts else None
        detail = f"latest: {latest.label}, {latest.when}" if latest else "no rise beyond chance"
        yield "Alerts", f"{len(trends.alerts):,}", detail
    if (threads := trends.escalation) and threads.examined:
        yield (
            "Threads that escalate",
            f"{threads.escalating:,}",
            f"of {threads.examined:,} with 4+ posts",
        )


def _reply_chart(replies: Replies, labels: list[str]) -> Markup:
    pairing = "the post it answers" if replies.basis == "parent" else "the turn before it"
    return heatmap(
        "Emotion of the reply, by emotion of the post",
        [[replies.counts[post][reply] for reply in labels] for post in labels],
        labels,
        labels,
        corner="Post ↓ Reply →",
        caption=f"{replies.pairs:,} replies, each paired with {pairing}, and shaded by the share "
        "of the row. Replies to oneself are left out.",
    )


class _Timeline:
    """Charts over the periods, with alerts shaded and a break wherever periods have no posts."""

    def __init__(self, trends: Trends, colours: dict[str, int]) -> None:
        self._trends, self._colours = trends, colours
        starts = np.array([_seconds(period.start) for period in trends.timeline])
        ends = np.array([_seconds(period.end) for period in trends.timeline])
        gaps = ((starts[1:] - ends[:-1]) / (ends - starts)[1:]).round().clip(0, _LONGEST_GAP)
        self._x = np.concatenate([[0], (gaps + 1).cumsum()])
        self._breaks = np.flatnonzero(gaps) + 1
        self._starts, self._ends = starts, ends

    def emotions(self, labels: list[str]) -> Markup:
        series = [self._series(name, self._percents(name, "share"), name) for name in labels]
        caption = "Shading marks alerts. " * bool(self._trends.alerts)
        caption += "Stretches with no posts are shortened." * bool(len(self._breaks))
        title = f"Share of posts by {self._trends.period}"
        return self._chart(title, series, "% of posts", labels, caption, wide=True)

    def emotion(self, label: str) -> Markup:
        series = [
            self._series("95% interval", self._percents(label, "high"), None),
            self._series(label, self._percents(label, "share"), label),
        ]
        # Both ends of the interval make one series, with a break between them.
        low = self._series("", self._percents(label, "low"), None)
        x, y = (np.r_[getattr(series[0], v), np.nan, getattr(low, v)] for v in "xy")
        series[0] = Series(series[0].name, x, y, colour=series[0].colour)
        return self._chart(label[:1].upper() + label[1:], series, "% of posts", [label])

    def volume(self) -> Markup:
        posts = self._series("posts", [period.posts for period in self._trends.timeline], "")
        return self._chart("Number of posts", [posts], "", [])

    def _percents(self, label: str, field: str) -> list[float]:
        return [100 * getattr(period.shares[label], field) for period in self._trends.timeline]

    def _series(self, name: str, values: list[float], label: str | None) -> Series:
        x, y = (np.insert(np.array(v, float), self._breaks, np.nan) for v in (self._x, values))
        dotted_grey = 26
        return Series(
            name, x, y, colour=dotted_grey if label is None else self._colours.get(label, 6)
        )

    def _chart(
        self,
        title: str,
        series: list[Series],
        y_label: str,
        alerted: list[str],
        caption: str = "",
        *,
        wide: bool = False,
    ) -> Markup:
        x, periods = self._x, self._trends.timeline
        marks = np.unique(
            np.searchsorted(x, np.arange(0, x[-1] + 1, x[-1] // (7 if wide else 3) + 1))
        )
        highest = max(np.nanmax(each.y) for each in series)
        return line_chart(
            title,
            series,
            y_label=y_label,
            x_range=(-0.5, x[-1] + 0.5),
            y_range=(0, 1.08 * highest or 1),
            x_ticks={x[i]: periods[i].name.removeprefix("week of ") for i in marks},
            bands=[
                (
                    x[np.searchsorted(self._starts, _seconds(alert.start))] - 0.5,
                    x[np.searchsorted(self._ends, _seconds(alert.end))] + 0.5,
                    wording.alert_headline(alert),
                )
                for alert in self._trends.alerts
                if alert.label in alerted
            ],
            caption=caption,
            wide=wide,
        )


def _seconds(moment: Moment) -> float:
    if not isinstance(moment, str):
        return moment
    if "T" not in moment:
        return float(np.dot([int(part) for part in moment.split(":")], [3600, 60, 1]))
    return (datetime.fromisoformat(moment).replace(tzinfo=None) - datetime.min).total_seconds()
