"""Selects turns by who spoke, how, what was heard, and when."""

import json
from collections.abc import Mapping

from sqlalchemy import ColumnElement, Connection, Table, Text, bindparam, cast, false, func, select

from earmark.memory.store.tables.core import turns
from earmark.memory.store.users import Profile
from earmark.memory.types import Filters


def conditions(conn: Connection, filters: Filters, profile: Profile) -> list[ColumnElement[bool]]:
    found = [turns.c.user == profile.user]
    if filters.speaker:
        speaker = profile.names.find(filters.speaker)
        found.append(turns.c.speaker == speaker if speaker else false())
    if filters.emotion:
        found.append(func.lower(turns.c.emotion["label"].as_string()) == filters.emotion.lower())
    if filters.style:
        found.append(cast(turns.c.style, Text).contains(json.dumps(filters.style), autoescape=True))
    if filters.sound:
        # Both engines keep JSON as it was written, and have no common way to look into a list.
        label = json.dumps({"label": filters.sound})[1:-1]
        found.append(cast(turns.c.sounds, Text).icontains(label, autoescape=True))
    if filters.since:
        found.append(turns.c.at >= profile.local(filters.since))
    if filters.until:
        found.append(turns.c.at < profile.local(filters.until))
    if filters.metadata:
        found.append(tagged(conn, turns, filters.metadata, *found))
    return found


def tagged(
    conn: Connection, table: Table, wanted: Mapping[str, object], *among: ColumnElement[bool]
) -> ColumnElement[bool]:
    rows = select(table.c.key, table.c.metadata).where(*among, table.c.metadata.is_not(None))
    passing = [key for key, metadata in conn.execute(rows) if has_all(metadata, wanted)]
    # As literals, since a statement takes only so many parameters.
    return table.c.key.in_(bindparam(None, passing, expanding=True, literal_execute=True))


def has_all(metadata: Mapping[str, object], wanted: Mapping[str, object]) -> bool:
    return all(name in metadata and metadata[name] == value for name, value in wanted.items())


def keys(conn: Connection, filters: Filters, profile: Profile) -> frozenset[int]:
    return frozenset(conn.scalars(select(turns.c.key).where(*conditions(conn, filters, profile))))
