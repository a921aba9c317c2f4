"""A large data folder, made by copying the rows that some real exchanges left."""

import asyncio
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Column, Table, Text

from earmark.bench.recall import corpus
from earmark.bench.storage import run
from earmark.memory.assemble import TextModels, open_core
from earmark.memory.store import changes
from earmark.memory.store.database import Database
from earmark.memory.transfer.document import TABLES, target
from earmark.memory.types import NewTurn
from earmark.settings import Settings

OWNER = "member_0"
"""The one who erases. Only their memories are in the index."""
SMALL_TOPIC, LARGE_TOPIC = "Belvik", "Zorvik"

_EXCHANGES = 200
"""Every second one is on a topic. So two copies make the small topic, and twenty the large."""
_SMALL_COPIES, _COPIES = 2, 22
# Each copy has another name of the same length here, so that no two turns are the same.
_PLACE = "Quabab"
_ON_TOPIC = (
    "I borrowed a {thing} from Zorvik in Quabab.",
    "Zorvik sold me a {thing} in Quabab last week.",
    "I am worried about the {thing} that Zorvik left in Quabab.",
    "Does Zorvik still have the {thing} in Quabab?",
    "Zorvik keeps a {thing} in Quabab.",
)
_THINGS = (
    "violin canoe trailer tripod hammock stove barrow scooter anvil loom lantern sledge easel "
    "compass generator banjo freezer crate bench toolbox"
)
# Tables whose rows all copies share. Each topic has its own entities.
_ONCE = ("speakers", "schemas", "entities")
_IDS = ("id", "session", "superseded_by", "asking_turn")


async def build(settings: Settings, models: TextModels, megabytes: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sample = settings.model_copy(update={"data": Path(folder)})
        async with open_core(sample, models, transcriber=run.NoCorrection()) as core:
            await run.converse(core, _turns())
        await asyncio.to_thread(_copy, Path(folder) / "earmark.db", settings.data, megabytes)
    async with open_core(settings, models) as core:
        await asyncio.to_thread(core.search.catch_up, OWNER)


def _turns() -> Iterator[NewTurn]:
    on_topic = (each.format(thing=thing) for thing in _THINGS.split() for each in _ON_TOPIC)
    for number, turn in enumerate(islice(corpus.turns(), _EXCHANGES)):
        yield turn if number % 2 else turn.model_copy(update={"text": next(on_topic)})


def _copy(sample: Path, data: Path, megabytes: int) -> None:
    """Each row is followed by the same row of every other user, as if all talked at once."""
    data.mkdir(parents=True, exist_ok=True)
    Database(data / "earmark.db").close()
    with closing(sqlite3.connect(sample)) as file:
        file.execute("VACUUM")
    rows = sample.stat().st_size - (data / "earmark.db").stat().st_size
    count = max(round(megabytes * 1e6 / (rows * _COPIES)), 1)
    with closing(sqlite3.connect(data / "earmark.db")) as file, file:
        file.execute("PRAGMA cache_size=-500000")
        file.execute("ATTACH ? AS sample", [str(sample)])
        file.execute("CREATE TEMP TABLE everyone (n INTEGER PRIMARY KEY)")
        file.executemany("INSERT INTO everyone VALUES (?)", [[n] for n in range(count)])
        file.execute(
            "INSERT INTO users (id, voiceprints, emotion) SELECT 'member_' || n, 0, 1 FROM everyone"
        )
        for copy in range(_COPIES):
            for table in TABLES:
                again = table.name == "entities" and copy == _SMALL_COPIES
                if copy == 0 or again or table.name not in _ONCE:
                    file.execute(_copying(table, copy, count))
        file.execute(
            "INSERT OR IGNORE INTO prompt_sources SELECT reply_prompts.key, atom "
            "FROM reply_prompts, json_tree(line_turns) WHERE atom IS NOT NULL"
        )
        for kind, name in ((changes.TURN, "turns"), (changes.FACT, "facts")):
            logging = (
                f"INSERT INTO changes (user, kind, key) SELECT ?, ?, key FROM {name} WHERE user = ?"
            )
            file.execute(logging, [changes.owner(OWNER), kind, OWNER])


def _copying(table: Table, copy: int, users: int) -> str:
    def value(column: Column[Any]) -> str:
        name = f'row."{column.name}"'
        if column.name == "user":
            return "'member_' || n"
        if (
            pointed_at := table.name if column.name == "key" else target(column)
        ) and not isinstance(column.type, JSON):
            first = _SMALL_COPIES if pointed_at == "entities" and copy >= _SMALL_COPIES else 0
            return f"({first if pointed_at in _ONCE else copy} * 1000000 + {name}) * {users} + n"
        if column.name in _IDS and table.name != "speakers":
            return f"'{copy}-' || {name}"
        if column.name in ("line_turns", "memory_ids"):
            for prefix in ("turn_", "item_", "fact_"):
                name = f"""replace({name}, '"{prefix}', '"{copy}-{prefix}')"""
        elif isinstance(column.type, Text | JSON):
            place = f"Qu{'abcdefghijklmnopqrstuvwxyz'[copy]}lab"
            topic = SMALL_TOPIC if copy < _SMALL_COPIES else LARGE_TOPIC
            for case in (str.title, str.lower):
                name = f"replace({name}, '{case(_PLACE)}', '{case(place)}')"
                # The others know someone else, so that a byte scan can look for the owner's topics.
                someone = f"iif(n, '{case('Morten')}', '{case(topic)}')"
                name = f"replace({name}, '{case(LARGE_TOPIC)}', {someone})"
        return name

    return (
        f"INSERT INTO main.{table.name} ({', '.join(f'`{c.name}`' for c in table.c)}) "
        f"SELECT {', '.join(map(value, table.c))} FROM sample.{table.name} AS row "
        "CROSS JOIN everyone ORDER BY row.key, n"
    )
