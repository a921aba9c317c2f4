"""What is worth bringing up unasked: events just past and ahead, and how the person has been."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, insert, select

from earmark import runtime
from earmark.clock import Clock
from earmark.memory import context, summaries
from earmark.memory.left.facts.claims import Claim
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.query import Hit, Query
from earmark.memory.right import descriptions, greeting
from earmark.memory.right.descriptions import Named
from earmark.memory.right.greeting import Event
from earmark.memory.right.nodes import content
from earmark.memory.right.persona import Persona
from earmark.memory.store import facts, feelings, speakers, turns, users
from earmark.memory.store.database import Database
from earmark.memory.store.feelings import StoredFeeling
from earmark.memory.store.tables import core
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.memory.store.tables.persona import briefed
from earmark.memory.store.users import Defaults, Profile
from earmark.memory.types import Briefing, Memory
from earmark.models.syntax import Syntax

_JUST_PAST = timedelta(days=7)
_COMING_UP = timedelta(days=14)
_EVENTS, _FEELINGS, _TRAITS = 3, 3, 2
_TURNS_SINCE = 200
BEFORE, AFTER, MOOD, RECAP = "before", "after", "mood", "recap"


@dataclass(frozen=True)
class Opening:
    """What the first reply of a conversation is written from."""

    context: str
    greeting: str
    """Empty where the built-in responder does not speak the user's language."""
    turn_ids: list[str]


@dataclass(frozen=True)
class _Matters:
    """Each list has the most pressing first."""

    query: Query
    recent: list[Event]
    upcoming: list[Event]
    felt: list[StoredFeeling]
    nodes: list[Named]


@dataclass
class Briefings:
    db: Database
    defaults: Defaults
    clock: Clock
    persona: Persona
    entities: EntityGraph
    syntax: Syntax

    async def get(self, user: str, at: datetime | None = None) -> Briefing:
        """Writes nothing."""
        return await asyncio.to_thread(self._get, user, at)

    async def open_with(self, user: str) -> Opening | None:
        """What no earlier opening has brought up, which from now on counts as brought up."""
        return await runtime.LIVE.run(user, self._open_with, user)

    def _get(self, user: str, at: datetime | None) -> Briefing:
        matters = self._matters(user, at)
        recent, upcoming = matters.recent[:_EVENTS], matters.upcoming[:_EVENTS]
        mood = next(
            (f for f in matters.felt if not f.target and descriptions.mood(f, "their")), None
        )
        nodes = _telling(matters, [*recent, *upcoming])
        return Briefing(
            recent=[event.memory for event in recent],
            upcoming=[event.memory for event in upcoming],
            persona=[each.public(matters.query.profile.names) for each in nodes],
            context=_block(matters.query, [*recent, *upcoming], nodes, mood),
        )

    def _open_with(self, user: str) -> Opening | None:
        matters = self._matters(user, None)
        query = matters.query
        # One transaction, so that two sockets that open at once do not both ask.
        with self.db.write(user) as tx:
            past = next((e for e in matters.recent if _is_open(tx, e, query)), None)
            summary = summaries.latest(tx, query)
            ahead = next((e for e in matters.upcoming if _is_new(tx, e.fact.key, BEFORE)), None)
            mood = None if past else _unraised_mood(tx, matters, ahead)
            raised = [(past, AFTER), (ahead, BEFORE)]
            rows = [{"fact": e.fact.key, "occasion": when} for e, when in raised if e]
            # A feeling that is mentioned with its event must not come up again as a mood.
            felt = [e.feeling.node.latest for e, _ in raised if e and e.feeling]
            felt = [each for each in [*felt, *filter(None, [mood])] if _exists(tx, user, each)]
            rows += [{"feeling": each.key, "occasion": MOOD} for each in felt]
            told = [hit for hit in summary[-1:] if hit.memory.kind == "fact"]
            told = [hit for hit in told if hit.speaker == query.speaker and not rows]
            last_time = next((hit for hit in told if _is_worth_recalling(tx, hit)), None)
            rows += [{"fact": last_time.key, "occasion": RECAP}] if last_time else []
            for row in rows:
                tx.execute(insert(briefed).values(user=user, **row))
        events = [event for event in (past, ahead) if event]
        if not (events or mood or last_time):
            return None
        nodes = [event.feeling for event in events if event.feeling]
        nodes += [each for each in matters.nodes if each.node.is_trait][:_TRAITS]
        turn_ids = [id for event in events for id in event.memory.turn_ids]
        turn_ids += [each.node.latest.turn_id for each in nodes] + ([mood.turn_id] if mood else [])
        turn_ids += [id for hit in summary for id in hit.memory.turn_ids]
        english = query.profile.language == "en"
        said = greeting.greet(query, past, ahead, mood, last_time, self.syntax) if english else ""
        return Opening(_block(query, events, nodes, mood, summary), said, turn_ids)

    def _matters(self, user: str, at: datetime | None) -> _Matters:
        with self.db.read() as conn:
            profile = users.profile(conn, user, self.defaults)
            now = profile.local(at or self.clock())
            today = now.date()
            dated = facts.where(
                conn,
                fact_table.c.user == user,
                fact_table.c.status == "current",
                fact_table.c.said_at <= now,
                fact_table.c.event_date.between(today - _JUST_PAST, today + _COMING_UP),
            )
            dated = [
                fact for fact in dated if not Claim.model_validate(fact.claim).is_passing_state
            ]
            memories = facts.memories(conn, dated, profile.names)
            self.entities.label(conn, user, memories)
            lately = core.turns.c.at.between(now - _JUST_PAST, now)
            felt = feelings.where(conn, user, lately) if profile.emotion else []
        nodes = [each for each in self.persona.nodes(profile) if each.node.history[0].at <= now]
        nodes.sort(key=lambda each: each.node.latest.at, reverse=True)
        events = [Event(f, memories[f.key], _about(memories[f.key], profile, nodes)) for f in dated]
        events.sort(key=lambda e: (abs(e.day - today), e.feeling is None, -e.fact.key))
        return _Matters(
            Query("", profile, now, speakers.DEFAULT),
            [event for event in events if event.is_over(today)],
            [event for event in events if not event.is_over(today)],
            felt[::-1],
            nodes,
        )


def _about(memory: Memory, profile: Profile, nodes: Sequence[Named]) -> Named | None:
    """Its speaker's feeling about an event: one shown in telling of it, or since."""
    words = content(memory.text)
    for each in nodes:
        node = each.node
        theirs = profile.names[node.subject.speaker] == memory.speaker
        since = node.latest.at >= memory.said_at - _JUST_PAST
        if theirs and since and not node.is_trait and content(each.entity or "") & words:
            return each
    return None


def _telling(matters: _Matters, events: Sequence[Event]) -> list[Named]:
    """Feelings about the events, then the latest others, then traits."""
    lately = [e for e in matters.nodes if matters.query.at - e.node.latest.at <= _JUST_PAST]
    felt = [event.feeling for event in events if event.feeling]
    felt += [each for each in lately if not each.node.is_trait]
    unique = list({each.node.id: each for each in felt}.values())
    return [*unique[:_FEELINGS], *[e for e in matters.nodes if e.node.is_trait][:_TRAITS]]


def _block(
    query: Query,
    events: Sequence[Event],
    nodes: Sequence[Named],
    mood: StoredFeeling | None,
    summary: Sequence[Hit] = (),
) -> str:
    names, today = query.profile.names, query.at.date()
    notes = [
        f"[{'just past' if event.is_over(today) else 'coming up'}, {event.day}, "
        f"said {event.memory.said_at:%Y-%m-%d}] {event.memory.speaker}: {event.memory.text}"
        for event in events
    ]
    notes += [
        f"[last time, said {each.said_at:%Y-%m-%d}] {each.speaker}: {each.text}"
        for each in (hit.memory for hit in summary)
        if all(event.memory.id != each.id for event in events)
    ]
    notes += [each.note(names) for each in nodes]
    if mood:
        felt = descriptions.mood(mood, "their")
        notes.append(f"[feeling, said {mood.at:%Y-%m-%d}] {names[mood.speaker]}: Felt {felt}.")
    return context.render(query, [], notes)


def _is_worth_recalling(conn: Connection, hit: Hit) -> bool:
    """Not what is over, and not a mood, which is asked after by itself."""
    claim = Claim.model_validate(facts.by_keys(conn, [hit.key])[hit.key].claim)
    passing = claim.is_passing_state or claim.verb == "feel"
    return not (claim.stopped or claim.listed or passing) and _is_new(conn, hit.key, RECAP)


def _is_new(tx: Connection, fact: int, occasion: str) -> bool:
    """Not brought up yet, and not erased since it was read."""
    raised = select(briefed.c.key).filter_by(fact=fact, occasion=occasion)
    return tx.execute(raised).first() is None and bool(facts.by_keys(tx, [fact]))


def _is_open(tx: Connection, event: Event, query: Query) -> bool:
    """Whether it was a plan, and nobody has said since how it went."""
    if event.fact.claim.get("listed") or not (
        event.was_planned and _is_new(tx, event.fact.key, AFTER)
    ):
        return False
    began = datetime.combine(event.day, datetime.min.time(), query.at.tzinfo)
    later = select(core.turns).filter_by(user=event.fact.user, role="user")
    later = later.where(core.turns.c.at >= began, core.turns.c.key != event.fact.turn)
    said = map(turns.from_row, tx.execute(later.order_by(core.turns.c.at).limit(_TURNS_SINCE)))
    return not any(event.is_reported_in(turn) for turn in said)


def _unraised_mood(tx: Connection, matters: _Matters, ahead: Event | None) -> StoredFeeling | None:
    """The latest of the default speaker's moods, if it was a bad one."""
    own = (
        f for f in matters.felt if f.speaker == speakers.DEFAULT and descriptions.mood(f, "your")
    )
    latest = next(own, None)
    told = ahead and ahead.feeling and latest in ahead.feeling.node.history
    if latest is None or latest.valence > 0 or told:
        return None
    raised = tx.execute(select(briefed.c.key).filter_by(feeling=latest.key)).first()
    return latest if _exists(tx, matters.query.profile.user, latest) and not raised else None


def _exists(tx: Connection, user: str, feeling: StoredFeeling) -> bool:
    """It may have been erased since it was read."""
    of_turn = feelings.where(tx, user, core.turns.c.key == feeling.turn)
    return any(each.key == feeling.key for each in of_turn)
