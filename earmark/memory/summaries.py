"""A conversation in a few of its own sentences.

They are chosen whenever a summary is read, so it follows every correction and erasure.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from earmark.language import grammar
from earmark.language.dates import Period
from earmark.language.sentences import sentences
from earmark.memory.left.facts.quotes import MARKER
from earmark.memory.left.search.words import content_words
from earmark.memory.query import Hit, Query, as_hit
from earmark.memory.store import facts, sessions, speakers, turns
from earmark.memory.store.tables import core
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.memory.store.users import Profile

_SENTENCES, _WORDS = 4, 60
_TURNS_READ, _SESSIONS_TRIED = 200, 8
_LONGEST_TURN = 40
_NO_SUBJECT = ("recap", "clock", "last_said", "first_said", "profile", "how_are_you")


def written(conn: Connection, profile: Profile, session: str) -> str:
    chosen = extract(conn, profile, session)
    several = any(hit.speaker != speakers.DEFAULT for hit in chosen)
    said = (f"{h.memory.speaker}: {h.memory.text}" if several else h.memory.text for h in chosen)
    # A fact may have no full stop, and would run into the next.
    return " ".join(f"{text}." if text[-1].isalnum() else text for text in said)


def extract(conn: Connection, profile: Profile, session: str) -> list[Hit]:
    """What stands for most of the conversation, in the order said. Failing that, its questions."""
    said = turns.latest(conn, profile.user, session, _TURNS_READ, core.turns.c.role == "user")
    keys = [turn.key for turn in said]
    drawn = facts.where(conn, fact_table.c.turn.in_(keys))
    current = [fact for fact in drawn if fact.status == "current"]
    memories = facts.memories(conn, current, profile.names)
    offered = [Hit(memories[fact.key], fact.key, fact.speaker, 0) for fact in current]
    told = {fact.turn for fact in drawn} | facts.outdated_turns(conn, keys)
    others = [
        as_hit(turn, profile)
        for turn in said
        if turn.key not in told
        and not (turn.heard.doubtful or MARKER in turn.text)
        and len(turn.text.split()) <= _LONGEST_TURN
    ]
    if len(offered) < 2 * _SENTENCES:
        offered += [hit for hit in others if _tells(hit.memory.text, profile.language)]
    offered = offered or [hit for hit in others if _asks_of_something(hit.memory.text)]
    order = {turn.id: at for at, turn in enumerate(said)}
    chosen = _central(offered, [turn.text for turn in said], profile.language)
    return sorted(chosen, key=lambda hit: order[hit.memory.turn_ids[0]])


def latest(conn: Connection, query: Query, period: Period | None = None) -> list[Hit]:
    """Of the last conversation with a subject, before the query's own or within a period."""
    column, profile = core.turns.c, query.profile
    earlier = (column.user == profile.user) & (column.at <= query.at) & ~column.erased
    if period:
        first, last = (
            datetime.combine(day, query.at.min.time()) for day in (period.first, period.last)
        )
        earlier &= column.at >= profile.local(max(first, datetime(1900, 1, 1)))  # noqa: DTZ001
        earlier &= column.at < profile.local(min(last, datetime(2200, 1, 1)) + timedelta(1))  # noqa: DTZ001
    tried = [sessions.WRITTEN]
    tried += [query.session or ""] * (period is None or query.at.date() not in period)
    for _ in range(_SESSIONS_TRIED):
        newest = select(column.session).where(earlier, column.session.not_in(tried))
        session = conn.scalar(newest.order_by(column.at.desc(), column.key.desc()).limit(1))
        if session is None:
            break
        if found := extract(conn, profile, session):
            return found
        tried.append(session)
    return []


def _tells(text: str, language: str) -> bool:
    if language != "en":
        return "?" not in text and len(content_words(text, language)) > 1
    read = sentences(text)
    informs = len(grammar.content_stems(grammar.spoken_words(text))) > 2
    return informs and all(sentence.act == "statement" for sentence in read)


def _asks_of_something(text: str) -> bool:
    return any(each.asks and each.act not in _NO_SUBJECT for each in sentences(text))


def _central(offered: Sequence[Hit], texts: Sequence[str], language: str) -> list[Hit]:
    """SumBasic (Nenkova and Vanderwende 2005): common words count, and each only once."""

    def words(text: str) -> set[str]:
        return {word.stem for word in content_words(text, language)}

    weights = Counter(word for text in texts for word in words(text))
    left = [(hit, words(hit.memory.text)) for hit in offered]
    chosen: list[Hit] = []
    room = _WORDS
    while left and len(chosen) < _SENTENCES:
        best = max(
            left, key=lambda each: sum(weights[w] ** 2 for w in each[1]) / (len(each[1]) + 3)
        )
        left.remove(best)
        room -= len(best[0].memory.text.split())
        if room < 0 and chosen:
            break
        chosen.append(best[0])
        for word in best[1]:
            weights[word] = 0
    return chosen
