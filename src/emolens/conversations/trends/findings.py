"""What `trends` finds. Shares are fractions of the labelled posts, by each post's main label."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from emolens.errors import InputError
from emolens.files import StrPath, refuse_overwriting_input, written_aside

Moment = str | float


@dataclass(frozen=True)
class Example:
    """A post, cut to a few hundred characters."""

    text: str
    label: str | None
    author: str | None
    time: Moment | None


@dataclass(frozen=True)
class Share:
    """`count` posts as a share of some total, with its 95% Wilson interval."""

    count: int
    share: float
    low: float
    high: float
    examples: list[Example] = field(default_factory=list)


@dataclass(frozen=True)
class Group:
    """The posts that have one value in a column."""

    name: str
    posts: int
    shares: dict[str, Share]


@dataclass(frozen=True)
class Period:
    """The posts from `start` until just before `end`: ISO times, or turn numbers."""

    start: Moment
    end: Moment
    name: str
    posts: int
    shares: dict[str, Share]


@dataclass(frozen=True)
class Alert:
    """An emotion that was commoner than chance allows, from `start` until just before `end`.

    Attributes:
        when: The same stretch in words.
        usual_share: The share in the periods that it was compared with.
        p_value: The chance of so high a count in this one stretch, before allowing for the others.
        authors: How many people wrote the `count` posts, if that is known.
        mostly_in: For each `by` column, the value that most of those posts have, if one does.
    """

    label: str
    start: Moment
    end: Moment
    when: str
    posts: int
    count: int
    share: float
    low: float
    high: float
    usual_share: float
    p_value: float
    authors: int | None
    mostly_in: dict[str, str]
    examples: list[Example]


@dataclass(frozen=True)
class HeatedThread:
    """A thread, with its share of heated posts in each half, and an excerpt in order."""

    thread: str
    posts: int
    first_half: float
    second_half: float
    examples: list[Example]


@dataclass(frozen=True)
class Escalation:
    """Threads that grow heated.

    Attributes:
        labels: The labels that count as heated.
        examined: How many threads are long enough to judge.
        escalating: How many of them grow heated.
        calming: How many do the reverse. Chance alone would make the two about equal.
        threads: The clearest of those that escalate.
    """

    labels: list[str]
    examined: int
    escalating: int
    calming: int
    threads: list[HeatedThread]


@dataclass(frozen=True)
class Association:
    """Replies to posts labelled `post` are labelled `reply` more often than other replies are."""

    post: str
    reply: str
    replies: int
    count: int
    share: float
    low: float
    high: float
    other_share: float
    examples: list[list[Example]]


@dataclass(frozen=True)
class Replies:
    """Emotions in replies, leaving out people's replies to themselves.

    Attributes:
        basis: "parent" if the table says what each post answers, else "previous_turn".
        counts: `counts[post's label][reply's label]`.
        associations: The pairs that are commoner than chance allows.
    """

    basis: str
    pairs: int
    counts: dict[str, dict[str, int]]
    associations: list[Association]


@dataclass(frozen=True, repr=False)
class Trends:
    """The mood of a table of posts.

    Attributes:
        source: The file's name, without its folder.
        model: The model that labelled the posts, or None if the table came scored.
        columns: The column used for each role.
        rows: Every row; `posts` counts those with a label.
        groups: For each `by` column, its largest groups.
        period: The length of each step of `timeline`, such as "day".
        timeline: The periods that have posts.
        escalation: None without threads, as is `replies`.
        assumed: Counts of what was assumed of the table, which `notes` puts in words.
        path: The file that was read, which a report never replaces.
    """

    source: str
    model: str | None
    columns: dict[str, str]
    pseudonymised: bool
    rows: int
    posts: int
    labels: list[str]
    overall: dict[str, Share]
    groups: dict[str, list[Group]]
    period: str | None
    timeline: list[Period]
    alerts: list[Alert]
    escalation: Escalation | None
    replies: Replies | None
    assumed: dict[str, int]
    notes: list[str]
    path: Path | None = field(compare=False)

    def __repr__(self) -> str:
        return f"Trends(posts={self.posts}, period={self.period!r}, alerts={len(self.alerts)})"

    def to_dict(self) -> dict[str, Any]:
        """Everything as JSON-ready values, as `--json` prints it."""
        return {name: value for name, value in asdict(self).items() if name != "path"}

    def save_report(self, path: StrPath) -> None:
        """Write one HTML file that opens offline."""
        from emolens.reports.trends import trends_report

        check_report_path(path, self.path)
        with written_aside(path) as draft:
            draft.write_text(trends_report(self), "utf-8")


def check_report_path(path: StrPath, source: StrPath | None) -> None:
    """Refuse a place where a report cannot go, or where it would replace a table."""
    refuse_overwriting_input(path, [source])
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Expected a report name ending in .html, but got {path}. Try mood.html.")
    if not (folder := Path(path).resolve().parent).is_dir():
        raise InputError(f"Cannot write {path}: the folder {folder} does not exist.")
