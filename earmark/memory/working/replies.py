"""The record of what each reply was given."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from itertools import islice
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, insert, select

from earmark.errors import NotFound
from earmark.memory.findings.finding import MARK
from earmark.memory.recall import Recalled
from earmark.memory.store.paging import paged
from earmark.memory.store.tables.working import (
    prompt_sources,
    reply_lookups,
    reply_preambles,
    reply_prompts,
)
from earmark.memory.types import Page
from earmark.memory.working.document import Document
from earmark.memory.working.messages import Lookup, Preamble, Prompt, Recollection, compose
from earmark.memory.working.revisions import Revisions
from earmark.models.chat import Message, Tool, ToolCall

# As much of a memory as its line is sure to hold, since long ones are shortened.
_RECOGNISED_BY = 24
_ADD = insert(reply_prompts).returning(reply_prompts.c.key)


class ReplyRecord(BaseModel):
    """Exactly what a reply was written from."""

    id: str = Field(description="The reply's item, and its turn's id.")
    session: str
    at: datetime
    writer: str = Field(description="The language model's name, or `built-in`.")
    instructions: str | None
    revision: int | None = Field(description="Null if the writer was not given the document.")
    profile: str
    lookups: list[Lookup] = Field(description="The memory tools that the model called.")
    memory: str = Field(description="The block of recalled memory.")
    memory_ids: list[str]
    audio_s: float | None = Field(description="The audio that was sent. It is not kept.")
    tools: list[Tool]
    messages: list[Message]


def recollection(recalled: Recalled) -> Recollection:
    recall, asking = recalled.recall, recalled.query.asking_turn
    # The lines after the memories' are drawn from the persona, and from how this turn was said.
    felt = [turn for node in recall.persona for turn in node.turn_ids] + [asking] * bool(asking)
    openings = [(" ".join(m.text.split())[:_RECOGNISED_BY], m.turn_ids) for m in recall.memories]
    everything = [turn for memory in recall.memories for turn in memory.turn_ids]
    line_turns: list[list[Any]] = [[]]
    for at, line in enumerate(recall.context.split("\n")[1:]):
        quoted = [turn for opening, turns in openings if opening in line for turn in turns]
        if recalled.finding and line.startswith(f"- {MARK}"):
            quoted += [id for hit in recalled.finding.evidence for id in hit.memory.turn_ids]
            quoted += filter(None, [asking])
        line_turns.append(quoted + felt if at >= len(openings) else quoted or everything + felt)
    ids = [memory.id for memory in recall.memories] + [node.id for node in recall.persona]
    return Recollection(recall.context, ids, line_turns)


def add(
    tx: Connection,
    user: str,
    session: str,
    reply: str,
    prompt: Prompt,
    revision: int | None,
    at: datetime,
) -> None:
    memory = prompt.profile.then(prompt.exchange).then(prompt.memory)
    row = {
        "user": user,
        "id": reply,
        "session": session,
        "at": at,
        "writer": prompt.writer,
        "preamble": prompt.preamble and _preamble_key(tx, user, session, prompt.preamble),
        "revision": revision,
        "asked": prompt.asked,
        "asking_turn": prompt.asking_turn,
        "audio_s": prompt.audio_s,
        "memory": memory.text,
        "memory_ids": memory.ids,
        "line_turns": memory.line_turns or [[]],
        "profile_lines": len(prompt.profile.lines),
        "exchange_lines": len(prompt.exchange.lines),
    }
    # When the model fails, the prompt that counts is that of the writer who steps in.
    tx.execute(reply_prompts.delete().filter_by(user=user, id=reply))
    key = tx.execute(_ADD, row).scalar_one()
    link(tx, {key: row})
    for lookup in prompt.lookups:
        call = {
            "call": lookup.call.id,
            "name": lookup.call.name,
            "arguments": lookup.call.arguments,
        }
        made = {"round": lookup.round, "result": lookup.result, **call}
        storable = {k: v.replace("\0", "") if isinstance(v, str) else v for k, v in made.items()}
        tx.execute(insert(reply_lookups).values(user=user, prompt=key, **storable))


def link(tx: Connection, prompts: Mapping[int, Mapping[str, Any]]) -> None:
    """Record which turns these rows of `reply_prompts`, given by key, were drawn from."""
    rows = [
        {"prompt": key, "turn_id": id}
        for key, row in prompts.items()
        for id in {row["asking_turn"], *(id for line in row["line_turns"] for id in line)} - {None}
    ]
    if rows:
        tx.execute(insert(prompt_sources), rows)


def get(conn: Connection, user: str, reply: str) -> ReplyRecord:
    rows = conn.execute(select(reply_prompts).filter_by(user=user, id=reply)).all()
    if not rows:
        raise NotFound(f"No reply has the id {reply}")
    return _records(conn, rows)[0]


def page(
    conn: Connection, user: str, session: str | None, limit: int, cursor: str | None
) -> Page[ReplyRecord]:
    query = select(reply_prompts).filter_by(user=user)
    if session is not None:
        query = query.filter_by(session=session)
    return paged(
        conn, query, [reply_prompts.c.key], lambda rows: _records(conn, rows), limit, cursor
    )


def _preamble_key(tx: Connection, user: str, session: str, preamble: Preamble) -> int:
    query = select(reply_preambles).filter_by(
        user=user, session=session, instructions=preamble.instructions
    )
    for row in tx.execute(query).all():
        if _preamble(row) == Preamble(preamble.instructions, preamble.rules, [*preamble.tools]):
            return int(row.key)
    values = {"user": user, "session": session, **asdict(preamble)}
    return int(
        tx.execute(insert(reply_preambles).returning(reply_preambles.c.key), values).scalar_one()
    )


def _preamble(row: Row[*tuple[Any, ...]]) -> Preamble:
    return Preamble(row.instructions, row.rules, [Tool(**tool) for tool in row.tools])


def _records(conn: Connection, rows: Sequence[Row[*tuple[Any, ...]]]) -> list[ReplyRecord]:
    wanted = reply_preambles.c.key.in_({row.preamble for row in rows})
    preambles = {
        row.key: _preamble(row) for row in conn.execute(select(reply_preambles).where(wanted))
    }
    histories = {row.session: Revisions(conn, row.user, row.session) for row in rows}
    lookups = defaultdict(list)
    made = select(reply_lookups).where(reply_lookups.c.prompt.in_([row.key for row in rows]))
    for each in conn.execute(made.order_by(reply_lookups.c.key)):
        call = ToolCall(each.call, each.name, each.arguments)
        lookups[each.prompt].append(Lookup(each.round, call, each.result))
    return [
        _record(
            row,
            preambles.get(row.preamble),
            histories[row.session].get(row.revision) if row.revision else None,
            lookups[row.key],
        )
        for row in rows
    ]


def _record(
    row: Row[*tuple[Any, ...]],
    preamble: Preamble | None,
    document: Document | None,
    lookups: list[Lookup],
) -> ReplyRecord:
    lines = iter(row.memory.split("\n"))
    profile, exchange, memory = (
        Recollection("\n".join(islice(lines, count)))
        for count in (row.profile_lines or 0, row.exchange_lines or 0, None)
    )
    prompt = Prompt(row.writer, memory, preamble, document, row.asked, audio_s=row.audio_s)
    prompt = replace(prompt, profile=profile, exchange=exchange, lookups=lookups)
    return ReplyRecord(
        id=row.id,
        session=row.session,
        at=row.at,
        writer=row.writer,
        instructions=preamble.instructions if preamble else None,
        revision=row.revision,
        profile=profile.text,
        memory=memory.text,
        lookups=lookups,
        memory_ids=row.memory_ids,
        audio_s=row.audio_s,
        tools=list(preamble.tools) if preamble else [],
        messages=compose(prompt),
    )
