"""Finding the columns that tell a post's thread, author, time, id and parent."""

from collections.abc import Collection, Mapping, Sequence

from emolens.tables.columns import name_key
from emolens.tables.table import Table

# A column's name by role. None leaves the choice open.
RoleNames = Mapping[str, str | None]

NO_COLUMN = "none"

# Names that plainly mean each role, the surest first. Case and spacing make no difference.
USUAL_NAMES = {
    role: names.split()
    for role, names in {
        "thread": "thread_id conversation_id dialogue_id dialog_id conv_id chat_id discussion_id "
        "thread conversation dialogue dialog",
        "author": "author_id user_id speaker_id sender_id author user speaker sender username "
        "author_name speaker_name screen_name nick",
        "time": "timestamp created_at created_utc posted_at sent_at datetime time date turn",
        "id": "post_id comment_id message_id utterance_id tweet_id turn_id id",
        "parent": "parent_id parent_comment_id parent_post_id in_reply_to_id "
        "in_reply_to_status_id in_reply_to reply_to_id reply_to parent",
    }.items()
}


def role_names(
    thread: str | None, author: str | None, time: str | None, id_: str | None, parent: str | None
) -> RoleNames:
    return dict(zip(USUAL_NAMES, (thread, author, time, id_, parent), strict=True))


def find_roles(
    table: Table,
    named: RoleNames,
    usual: Mapping[str, Sequence[str]],
    taken: Collection[int] = (),
) -> dict[str, int]:
    """Each role's column: the one `named`, else the first of its `usual` names that is free.

    Naming "none" leaves a role without a column.

    Raises:
        InputError: If the table lacks a column that was named.
    """
    keys = list(map(name_key, table.columns))
    roles = {
        role: table.find_column(name)
        for role, name in named.items()
        if name is not None and (name != NO_COLUMN or name in keys)
    }
    for role, names in usual.items():
        found = (keys.index(key) for key in map(name_key, names) if key in keys)
        free = [index for index in found if index not in taken and index not in roles.values()]
        if free and named.get(role) is None:
            roles[role] = free[0]
    return {role: roles[role] for role in [*USUAL_NAMES, *roles] if role in roles}


def describe_roles(columns: Mapping[str, str]) -> str:
    """Such as "thread 'Dialogue_ID', author 'Speaker'"."""
    return ", ".join(f"{role} {name!r}" for role, name in columns.items())


def role_flags(roles: Collection[str]) -> str:
    return ", ".join(f"--{role}-column" for role in roles)
