"""Findings as sentences, worded once for the terminal and the report."""

from emolens.conversations.trends.findings import Alert, Association, Escalation, Share, Trends
from emolens.conversations.trends.rises import expected_false_alerts


def percent(share: float) -> str:
    if 0 < share < 0.0005:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def interval(share: Share | Alert | Association) -> str:
    return f"{percent(share.low)} to {percent(share.high)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def scope(trends: Trends) -> str:
    """Which posts were counted, and what labelled them."""
    names = list(dict.fromkeys(p.name for p in trends.timeline[:1] + trends.timeline[-1:]))
    when = f", {' to '.join(names)}" if names else ""
    how = f"the model {trends.model}" if trends.model else f"its column {trends.columns['label']}"
    return f"{counted(trends.posts, 'post')} from {trends.source}{when}, labelled by {how}."


def columns_used(trends: Trends) -> str:
    used = (role if role == name else f"{name} ({role})" for role, name in trends.columns.items())
    return f"Columns used: {', '.join(used)}."


def alert_headline(alert: Alert) -> str:
    return (
        f"{alert.when[:1].upper()}{alert.when[1:]}: {alert.label} in {percent(alert.share)} of "
        f"posts, against {percent(alert.usual_share)} at other times"
    )


def alert_detail(alert: Alert) -> str:
    writers = f", by {counted(alert.authors, 'author')}" if alert.authors else ""
    places = "".join(f" Most have {column} {value!r}." for column, value in alert.mostly_in.items())
    return f"{alert.count:,} of {counted(alert.posts, 'post')}{writers}.{places}"


def no_alerts(trends: Trends) -> str:
    if len(trends.timeline) < 2:
        return f"All the posts fall in one {trends.period}, so there is nothing to compare."
    return f"No emotion rose beyond chance in any {trends.period}."


def alert_caveat(trends: Trends) -> str:
    expected = expected_false_alerts(len(trends.timeline))
    by_chance = (
        f"a false alert in about 1 of {1 / expected:.0f} timelines this long"
        if expected < 0.5
        else f"about {counted(round(expected + 0.01), 'false alert')} in a timeline this long"
    )
    return f"Alerts allow for the number of posts and of checks. Chance alone gives {by_chance}."


def escalation_summary(escalation: Escalation) -> str:
    return (
        f"Of {counted(escalation.examined, 'thread')} with four posts or more, "
        f"{escalation.escalating:,} grew heated ({', '.join(escalation.labels)}) and "
        f"{escalation.calming:,} calmed down."
    )


def association_sentence(pair: Association) -> str:
    return (
        f"Replies to {pair.post} are {pair.reply} {percent(pair.share)} of the time "
        f"({pair.count:,} of {pair.replies:,}), "
        f"against {percent(pair.other_share)} of other replies."
    )
