"""Finds what goes with a deleted speaker. What people said stays, even if it holds the name."""

from collections import Counter

from sqlalchemy import Connection, select

from earmark.memory.erasure import contexts, report
from earmark.memory.erasure.plan import Cut
from earmark.memory.erasure.steps import ROWS_IN_A_STEP, Name, Step, Words
from earmark.memory.erasure.trace import Trace, newest
from earmark.memory.store import feelings, speakers, turns, voices
from earmark.memory.store.tables import core
from earmark.memory.store.tables.base import in_chunks
from earmark.memory.store.tables.working import reply_prompts
from earmark.results import Erasure, ErasureItem


def trace(conn: Connection, user: str, speaker: str) -> tuple[Erasure, list[Step]]:
    """The report, and the steps that take the name out of replies and stored prompts."""
    names, found, leaves = (
        speakers.names(conn, user),
        Trace(newest(conn)),
        speaker != speakers.DEFAULT,
    )
    name, related = names.given(speaker), []
    steps: list[Step] = []
    if name:
        said = select(core.turns).filter_by(user=user, erased=False).order_by(core.turns.c.key)
        for row in conn.execute(said.where(core.turns.c.text.contains(name, autoescape=True))):
            turn = turns.from_row(row)
            spans = [match.span() for match in contexts.naming(name).finditer(turn.text)]
            if spans and turn.role == "assistant":
                found.turns[turn.key], found.cuts[turn.key] = turn, Cut.of(turn, spans)
            elif spans:
                who = names[turn.speaker] if turn.speaker != speaker else None
                related.append(ErasureItem(kind="turn", id=turn.id, text=turn.text, speaker=who))
        steps += (Words(**dict(batch)) for batch in found.batches())
        prompts = select(reply_prompts.c.key).filter_by(user=user)
        keys = conn.scalars(prompts.where(reply_prompts.c.memory.contains(name, autoescape=True)))
        steps += (
            Name(name=name, with_feelings=leaves, prompts=some)
            for some in in_chunks(keys, ROWS_IN_A_STEP)
        )
    if leaves:
        found.feelings = feelings.where(conn, user, core.turns.c.speaker == speaker)
    words = report.of(found, names)
    own = {"name": int(bool(name)), "voiceprint": int(speaker in voices.printed(conn, user))}
    shown = report.summary(Counter(own) + Counter(words.counts), words.items, filter(None, [name]))
    shown.related = related[: report.MOST_RELATED]
    return shown, steps
