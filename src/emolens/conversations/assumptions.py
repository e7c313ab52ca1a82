"""What had to be assumed of a conversation table, in words."""

from collections.abc import Mapping

_SENTENCES = {
    "missing_times": "Posts with no time, put last in their thread and left off the timeline",
    "unreadable_times": "Times that could not be read, treated as missing",
    "spreadsheet_times": "Numbers read as a spreadsheet's dates (days since 1900)",
    "mixed_zones": "Times from several time zones, converted to UTC",
    "missing_zones": "Times with no known zone, taken to be in the zone of the timeline",
    "equal_times": "Posts that tie with the one before, ordered by id, then author, then text",
    "ordered_by_id": "Posts put in order of their ids, as there is no time column",
    "unordered": (
        "Posts read on their own, as no time, id or parent column tells their order (if the rows "
        "are in order, number them and give that as the time column)"
    ),
    "missing_threads": "Posts with no thread, each taken to start one unless it is a reply",
    "missing_authors": "Posts with no author, each taken to be by a different person",
    "repeated_ids": "Posts that repeat an id, whose replies go to the earliest post with it",
    "missing_parents": "Replies to a post that is not in their thread, treated as not replies",
    "cycles": "Circles of replies, each cut at its earliest post",
    "early_replies": "Replies that came before the post they answer, moved after it",
}


def describe_assumptions(assumed: Mapping[str, int]) -> list[str]:
    """One sentence for each count, as `build_conversations` and `parse_times` give them."""
    return [f"{text}: {assumed[name]:,}." for name, text in _SENTENCES.items() if name in assumed]


def nonzero(**counts: object) -> dict[str, int]:
    """The counts that are not zero, as plain integers."""
    return {name: int(count) for name, count in counts.items() if count}  # type: ignore[call-overload]
