"""Blanks erased words in the turns that said, confirmed or quoted them."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, delete, false, func, or_, select, true, update

from earmark.memory.background import careful
from earmark.memory.left.facts import quotes, step
from earmark.memory.left.facts.claims import Claim
from earmark.memory.left.facts.erased import Erased
from earmark.memory.left.facts.statements import Span
from earmark.memory.store import changes, facts, jobs, turns
from earmark.memory.store.tables import core
from earmark.memory.store.tables.facts import fact_sources
from earmark.memory.store.turns import Heard, StoredTurn
from earmark.memory.voices import introductions

_MOST_CLUES = 100
_BEFORE_FACTS = (careful.STEP, introductions.STEP, step.STEP)


def redact_turns(tx: Connection, erased: Erased, episode: StoredTurn | None) -> list[int]:
    """Gives the keys of the turns that changed."""
    sources: dict[int, list[Span]] = defaultdict(list)
    for source in tx.execute(select(fact_sources).where(fact_sources.c.fact.in_(erased.facts))):
        sources[source.turn] += source.spans
    if episode:
        sources[episode.key] = []
    waiting = core.jobs.c.step.in_(_BEFORE_FACTS) & (core.jobs.c.user == erased.user)
    unread = set(tx.execute(select(core.jobs.c.turn).where(waiting)).scalars())
    suspects = select(core.turns).where(core.turns.c.user == erased.user, ~core.turns.c.erased)
    suspects = suspects.where(or_(core.turns.c.key.in_(list(sources)), _might_quote(erased)))
    found = []
    for turn in [turns.from_row(row) for row in tx.execute(suspects)]:
        spans = sources.get(turn.key, [])
        if turn == episode:
            spans = [(0, len(turn.text))]
        elif turn.role == "assistant":
            spans = spans + _in_reply(tx, turn, erased, sources)
        elif spans := spans + _in_speech(turn, erased, turn.key in unread):
            spans = _sparing_other_facts(tx, turn, spans, erased)
        found.append((turn, spans))
    return [turn.key for turn, spans in found if _blank(tx, turn, spans)]


def _might_quote(erased: Erased) -> ColumnElement[bool]:
    """A coarse filter, so that not every turn has to be read."""
    # A stem may end otherwise than its word ("allergi").
    clues = {word[:-1] if len(word) > 3 else word for word in erased.words}
    clues |= {max(text.lower().split(), key=len)[:4] for text in erased.wordings}
    if len(clues) > _MOST_CLUES or not all(clue.isascii() for clue in clues):
        return true()  # SQLite lowers only ASCII.
    text = func.lower(core.turns.c.text)
    return or_(false(), *(text.contains(clue, autoescape=True) for clue in clues))


def _in_reply(
    tx: Connection, reply: StoredTurn, erased: Erased, sources: Collection[int]
) -> list[Span]:
    # A reply to the very words gives them away even in part: "Oslo is lovely!"
    in_part = quotes.touching(reply.text, erased.words)
    answers_them = in_part and any(turn.key in sources for turn in turns.before(tx, reply, 1))
    return erased.quoted_in(reply.text) + (in_part if answers_them else [])


def _in_speech(turn: StoredTurn, erased: Erased, unread: bool) -> list[Span]:
    spans = erased.verbatim_in(turn.text)
    for claim in erased.claims:
        if unread:
            # It could bring the fact back in other words.
            spans += quotes.restating(turn.text, quotes.gist(claim))
        elif len(claim.mentions) > 1:
            spans += quotes.restating(turn.text, claim.mentions)
    return spans


def _sparing_other_facts(
    tx: Connection, turn: StoredTurn, spans: list[Span], erased: Erased
) -> list[Span]:
    """In "I'm allergic to nuts and eggs" the shared words still serve the other fact."""
    others = (fact_sources.c.turn == turn.key) & fact_sources.c.fact.not_in(erased.facts)
    sources = tx.execute(select(fact_sources).where(others)).all()
    survivors = facts.by_keys(tx, [source.fact for source in sources]).values()
    needed = {word for fact in survivors for word in Claim.model_validate(fact.claim).mentions}
    spared = [span for source in sources for span in source.spans]
    # A model may have quoted the whole sentence for each fact in it.
    secret = quotes.occurrences(turn.text, erased.words - needed)
    exposed = [word for word in secret if any(s <= word[0] < e for s, e in spans)]
    return quotes.without(spans, spared) + exposed


def _blank(tx: Connection, turn: StoredTurn, spans: list[Span]) -> bool:
    cuts = quotes.cuts(turn.text, spans)
    if not cuts:
        return False
    text = quotes.blank(turn.text, cuts)
    # `final` keeps a pending careful transcript from restoring the words.
    turns.change(tx, turn, text=text, final=True)
    tx.execute(update(core.jobs).where(core.jobs.c.turn == turn.key).values(audio=None))
    if text == quotes.MARKER:
        turns.change(tx, turn, erased=True, **Heard().model_dump(exclude={"start_s", "end_s"}))
        jobs.cancel(tx, [turn.key])
    for source in tx.execute(select(fact_sources).where(fact_sources.c.turn == turn.key)).all():
        this = fact_sources.c.key == source.key
        fact = facts.by_keys(tx, [source.fact])[source.fact]
        if text == quotes.MARKER and fact.turn != turn.key:
            tx.execute(delete(fact_sources).where(this))
            changes.record(tx, turn.user, changes.FACT, [fact.key])
        else:
            moved = quotes.after_blanking(source.spans, cuts)
            tx.execute(update(fact_sources).where(this).values(spans=moved))
    return True
