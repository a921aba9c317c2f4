"""Takes erased words out of working contexts and stored prompts."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from sqlalchemy import Connection, bindparam, delete, or_, select, update

from earmark.memory.erasure.clues import Matcher
from earmark.memory.erasure.plan import Newest
from earmark.memory.left.facts.quotes import MARKER
from earmark.memory.right.descriptions import without_feelings
from earmark.memory.store import speakers
from earmark.memory.store.tables import core
from earmark.memory.store.tables.base import in_chunks, newer
from earmark.memory.store.tables.working import (
    context_blocks,
    prompt_sources,
    reply_lookups,
    reply_preambles,
    reply_prompts,
)
from earmark.memory.store.turns import StoredTurn

_BLOCK, _PROMPT = context_blocks.c, reply_prompts.c
_SET_BLOCK = update(context_blocks).where(_BLOCK.key == bindparam("row"))
_SET_PROMPT = update(reply_prompts).where(_PROMPT.key == bindparam("row"))
_TEXTS = {
    context_blocks: ["text"],
    reply_preambles: ["instructions"],
    reply_prompts: ["memory", "asked"],
}


def quoting(
    conn: Connection,
    user: str,
    matcher: Matcher,
    linked: Iterable[StoredTurn] = (),
    newest: Newest | None = None,
) -> dict[str, list[int]]:
    """By table, the rows that hold the erased words otherwise than through a `linked` turn.

    With `newest`, among newer rows only.
    """
    ids = {turn.key: turn.id for turn in linked}
    quotes, sources = cache(matcher.restated_in), set(ids.values())
    found = {}
    for table, columns in _TEXTS.items():
        query = select(table).where(
            newer(table, user, getattr(newest, table.name, None)),
            or_(*(matcher.might_be_in(table.c[name]) for name in columns)),
        )
        if table is context_blocks:
            # A turn's present words have been judged as the turn's.
            query = query.outerjoin(core.turns, core.turns.c.key == _BLOCK.turn)
            rows = conn.execute(query.where(_BLOCK.text.is_distinct_from(core.turns.c.text)))
            texts = ((r.key, r.text) for r in rows if r.kind == "note" or r.turn not in ids)
        elif table is reply_prompts:
            texts = (
                (row.key, line)
                for row in conn.execute(query)
                for line, turns in zip(
                    [row.asked or "", *row.memory.split("\n")],
                    [[row.asking_turn], *row.line_turns],
                    strict=True,
                )
                if sources.isdisjoint(turns)
            )
        else:
            texts = ((row.key, row.instructions) for row in conn.execute(query))
        found[table.name] = sorted({key for key, text in texts if quotes(text)})
    return found


def redact(tx: Connection, copies: Mapping[str, list[int]], matcher: Matcher) -> None:
    for table, columns in _TEXTS.items():
        for keys in in_chunks(copies.get(table.name, ())):
            for row in tx.execute(select(table).where(table.c.key.in_(keys))).mappings().all():
                # Line by line in a prompt's memory, where each line has its sources.
                left = {
                    name: "\n".join(map(matcher.redact, row[name].split("\n")))
                    if name == "memory"
                    else row[name] and matcher.redact(row[name])
                    for name in columns
                }
                tx.execute(update(table).where(table.c.key == row["key"]).values(left))


def erase_blocks(
    tx: Connection, user: str, said: Mapping[int, StoredTurn], left: Mapping[int, str]
) -> None:
    """Those that show these turns, and the notes whose writer could have read them."""
    first = {said[key].session: key for key in sorted(left, reverse=True)}
    rewritten = []
    for block in tx.execute(select(context_blocks).where(_BLOCK.turn.in_(left))).all():
        # A turn that a client replayed is in other conversations' documents too.
        first[block.session] = min(block.turn, first.get(block.session, block.turn))
        # Not redacted in place: an earlier transcript may spell the words otherwise.
        if block.kind != "note" and block.text not in (text := left[block.turn]):
            fits = block.kind != "quote" and len(text) <= len(block.text) + len(MARKER)
            rewritten.append({"row": block.key, "text": text if fits else MARKER})
    notes = select(_BLOCK.key, _BLOCK.session, _BLOCK.turn).filter_by(user=user, kind="note")
    for note in tx.execute(notes.where(_BLOCK.session.in_(first), _BLOCK.text != MARKER)):
        if (note.turn or 0) >= first[note.session]:
            # A summary cannot be searched for, so the whole note goes.
            rewritten.append({"row": note.key, "text": MARKER})
    if rewritten:
        tx.execute(_SET_BLOCK, rewritten)


def drawing_on(conn: Connection, user: str, ids: Collection[str]) -> dict[int, str]:
    """The key and the reply's id of each prompt that was drawn from any of these turns."""
    query = select(_PROMPT.key, _PROMPT.id).join(prompt_sources)
    # Adding "" keeps SQLite from reading all the user's prompts through the index on `user`.
    query = query.where(prompt_sources.c.turn_id.in_(ids), _PROMPT.user + "" == user)
    return dict(conn.execute(query.distinct()).all())


def erase_lines(
    tx: Connection, prompts: Collection[int], ids: Collection[str], left: Mapping[str, str]
) -> None:
    """Those of these prompts that were drawn from these turns. `left` is by a turn's id."""
    gone, rewritten = set(ids), []
    for keys in in_chunks(prompts):
        for row in tx.execute(select(reply_prompts).where(_PROMPT.key.in_(keys))):
            lines = zip(row.memory.split("\n"), row.line_turns, strict=True)
            memory = "\n".join(line if gone.isdisjoint(of) else f"- {MARKER}" for line, of in lines)
            asked = row.asked and left.get(row.asking_turn, row.asked)
            if (memory, asked) != (row.memory, row.asked):
                rewritten.append({"row": row.key, "memory": memory, "asked": asked})
    if rewritten:
        tx.execute(_SET_PROMPT, rewritten)


def erase_lookups(
    tx: Connection, user: str, prompts: Collection[int], sessions: Collection[str], matcher: Matcher
) -> None:
    """A model words its own look-ups, so all go that it made with the erased words in view."""
    column = reply_lookups.c
    nearby = select(_PROMPT.key).filter_by(user=user).where(_PROMPT.session.in_(sessions))
    quoting = (matcher.might_be_in(column.arguments), matcher.might_be_in(column.result))
    theirs = delete(reply_lookups).filter_by(user=user)
    tx.execute(theirs.where(or_(column.prompt.in_(nearby), *quoting)))
    for keys in in_chunks(prompts):
        tx.execute(theirs.where(column.prompt.in_(keys)))


def erase_emotion(tx: Connection, prompts: Collection[int]) -> None:
    rows = tx.execute(select(_PROMPT.key, _PROMPT.memory).where(_PROMPT.key.in_(prompts)))
    left = ((key, memory, without_feelings(memory)) for key, memory in rows)
    if rewritten := [{"row": key, "memory": new} for key, old, new in left if new != old]:
        tx.execute(_SET_PROMPT, rewritten)


def naming(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


def erase_name_in_blocks(tx: Connection, user: str, speaker: str, name: str | None) -> None:
    """Call it while the turns are still the speaker's, since they may have had other names."""
    theirs = select(core.turns.c.key).filter_by(user=user, speaker=speaker)
    shown = update(context_blocks).where(_BLOCK.turn.in_(theirs), _BLOCK.name.is_not(None))
    tx.execute(shown.where(_BLOCK.kind != "note").values(name=speakers.UNKNOWN))
    if name:
        notes = select(_BLOCK.key, _BLOCK.text).filter_by(user=user, kind="note")
        rows = tx.execute(notes.where(_BLOCK.text.contains(name, autoescape=True)))
        if rewritten := [{"row": key, "text": naming(name).sub(MARKER, t)} for key, t in rows]:
            tx.execute(_SET_BLOCK, rewritten)


def erase_name_in_prompts(tx: Connection, prompts: Collection[int], name: str, felt: bool) -> None:
    """With `felt`, the lines that tell how this speaker felt go too."""
    rewritten = []
    for key, memory in tx.execute(
        select(_PROMPT.key, _PROMPT.memory).where(_PROMPT.key.in_(prompts))
    ):
        lines = (
            without_feelings(line) if felt and f"] {name}: " in line else line
            for line in memory.split("\n")
        )
        rewritten.append(
            {"row": key, "memory": naming(name).sub(speakers.UNKNOWN, "\n".join(lines))}
        )
    if rewritten:
        tx.execute(_SET_PROMPT, rewritten)
