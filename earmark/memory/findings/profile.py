"""The profile: who someone is, who is close to them, their health and their news.

It is written afresh from current facts each time, so it follows every correction and erasure. It
holds nothing that was inferred from a voice or a feeling.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from earmark.clock import Clock
from earmark.errors import NotFound
from earmark.memory.answering.rewording import reword
from earmark.memory.context import count_tokens
from earmark.memory.findings import sets
from earmark.memory.findings.finding import Finding
from earmark.memory.left.facts.claims import Claim
from earmark.memory.left.graph import members
from earmark.memory.left.graph.cache import UserGraph
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.graph.members import Member, Whose
from earmark.memory.query import Hit, Query
from earmark.memory.store import facts, speakers, users
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.tables.facts import facts as table
from earmark.memory.store.users import Defaults, Profile
from earmark.models.syntax import Syntax
from earmark.models.words import stems
from earmark.results import UserProfile
from earmark.text import in_a_row

BUDGET = 150
_CLOSE = ("partner", "child", "parent", "sibling", "grandchild", "friend")
_HEALTH = {"allergy": "Allergies", "medicine": "Medicines", "condition": "Conditions"}
_OF_ANSWERS = stems("answer reply response explanation")
_LATELY = timedelta(days=7)
_MOST = 6
_LONGEST_FACT = 140


@dataclass(frozen=True)
class Line:
    text: str
    evidence: Sequence[Hit] = ()
    is_fact: bool = False
    """In its speaker's first person."""

    @property
    def turn_ids(self) -> list[str]:
        return [id for hit in self.evidence for id in hit.memory.turn_ids]


@dataclass(frozen=True)
class ProfileWriter:
    graph: EntityGraph
    defaults: Defaults
    clock: Clock
    syntax: Syntax

    async def get(self, user: str, speaker: str | None = None) -> UserProfile:
        def read() -> list[Line]:
            with self.graph.db.read() as conn:
                profile = users.profile(conn, user, self.defaults)
            who = profile.names.find(speaker) if speaker else speakers.DEFAULT
            if who is None:
                raise NotFound(f"No speaker has the name or id {speaker}")
            return self.lines(profile, who)

        text = "\n".join(line.text for line in await asyncio.to_thread(read))
        return UserProfile(text=text, tokens=count_tokens(text))

    def lines(self, profile: Profile, speaker: str, at: datetime | None = None) -> list[Line]:
        """Blocking. What matters most comes first, and what does not fit is left out."""
        now, whose = profile.local(at or self.clock()), Whose(speaker)
        with self.graph.db.read() as conn:
            with self.graph.cache.reading(conn, profile.user) as graph:
                health = {label: members.things(graph, [k], whose) for k, label in _HEALTH.items()}
                close, pets = _close(graph, whose), members.pets(graph, whose)
            name = profile.names.given(speaker)
            themselves, wishes = _of_themselves(conn, profile, speaker)
            offered = [
                *([Line(f"Name: {name}.")] if name else []),
                *_as_lines(conn, profile, [*wishes, *themselves]),
                *(_listing(conn, profile, label, found) for label, found in health.items()),
                _listing(conn, profile, "People", close),
                *_as_lines(conn, profile, _news(conn, profile, speaker, now)),
                _listing(conn, profile, "Pets", pets),
            ]
        kept: dict[str, Line] = {}
        for line in filter(None, offered):
            if count_tokens("\n".join([*kept, line.text])) <= BUDGET:
                kept.setdefault(line.text, line)
        return list(kept.values())

    def answer(self, query: Query) -> Finding | None:
        lines = self.lines(query.profile, query.speaker, query.at)
        said = [
            reword(line.text, line.evidence[0], query, self.syntax)
            if line.is_fact
            else f"Your {line.text[0].lower()}{line.text[1:]}".replace("name:", "name is")
            for line in lines
        ]
        evidence = [hit for line in lines for hit in line.evidence]
        return Finding(" ".join(said), evidence, route="profile") if lines else None


def _of_themselves(
    conn: Connection, profile: Profile, speaker: str
) -> tuple[list[StoredFact], list[StoredFact]]:
    """Their age, home, work and diet. Then what to call them, and how to answer them."""

    def own(*cues: str) -> list[StoredFact]:
        found = facts.with_cues(conn, profile.user, [f"{speaker} {cue}" for cue in cues])
        claims = ((fact, Claim.model_validate(fact.claim)) for fact in found)
        return [
            f
            for f, c in claims
            if not (c.role or c.name) and c.mode != "future" and len(f.text) <= _LONGEST_FACT
        ]

    slots = [fact for slot in ("age", "home", "work", "diet") for fact in own(f"{slot} of ")[-1:]]
    tastes = [f for f in own(*_OF_ANSWERS) if f.claim.get("attribute") in ("likes", "dislikes")]
    return slots, [*own("name of ")[-2:], *tastes[-1:]]


def _close(graph: UserGraph, whose: Whose) -> list[Member]:
    found: dict[frozenset[int], Member] = {}
    for wide in _CLOSE:
        for each in members.people(graph, wide, whose):
            role = "grandchild" if wide == "grandchild" and "grand" not in each.role else each.role
            gone = ", who has died or left" * members.has_ended(graph, each)
            found.setdefault(
                each.entities, Member(f"{each.name} ({role}{gone})", each.memory, each.entities)
            )
    return list(found.values())


def _news(conn: Connection, profile: Profile, speaker: str, now: datetime) -> list[StoredFact]:
    """The last two things that happened, or were told as news, in the past week."""
    theirs = (table.c.user == profile.user, table.c.status == "current", table.c.speaker == speaker)
    told = facts.where(conn, *theirs, table.c.said_at.between(now - _LATELY, now), newest=50)
    claims = ((fact, Claim.model_validate(fact.claim)) for fact in told)
    since = (now - _LATELY).date()
    happened = [
        fact
        for fact, claim in claims
        if (since <= claim.day <= now.date() if claim.day else claim.began or claim.ended)
        and not (claim.listed or claim.is_passing_state or len(fact.text) > _LONGEST_FACT)
    ]
    return happened[-2:]


def _as_lines(conn: Connection, profile: Profile, found: Sequence[StoredFact]) -> list[Line]:
    shown = facts.memories(conn, {fact.key: fact for fact in found}.values(), profile.names)
    return [
        Line(" ".join(f.text.split()), [Hit(shown[f.key], f.key, f.speaker, 1)], is_fact=True)
        for f in found
    ]


def _listing(
    conn: Connection, profile: Profile, label: str, found: Sequence[Member]
) -> Line | None:
    standing = sets.current(conn, profile, found)
    names = [member.name for member, _ in standing[:_MOST]]
    names += [f"{len(standing) - _MOST} more"] * (len(standing) > _MOST)
    return Line(f"{label}: {in_a_row(names)}.", [h for _, h in standing[:_MOST]]) if names else None
