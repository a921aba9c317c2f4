"""Turns episodes and facts into entries of the index."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from earmark.language import dates
from earmark.memory.left.search.features import ASKED, LEADS, features, term
from earmark.memory.left.search.routing import Links
from earmark.memory.left.search.words import ContentWord, content_words, normalized, sentences
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.index.entry import (
    Embedded,
    Entry,
    Trait,
    digest,
    episode_point,
    fact_point,
)
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile
from earmark.models.embedder import Embedder


@dataclass(frozen=True)
class Source:
    """An episode, or with `fact` a fact that came from it."""

    turn: StoredTurn
    fact: StoredFact | None
    links: Links | None

    @property
    def point(self) -> int:
        return fact_point(self.fact.key) if self.fact else episode_point(self.turn.key)


def entry(
    embedder: Embedder, profile: Profile, source: Source, old: Entry | Embedded | None
) -> Entry:
    """`old` lends its vectors if the text has not changed."""
    turn, fact, links = source.turn, source.fact, source.links
    owner = digest(turn.user)
    text = normalized((fact or turn).text)
    words = content_words(text, profile.language)
    event = fact.event_date if fact else dates.event_date(text, turn.at.date())
    if old and old.digest == digest(text):
        vector, signs = old.vector, old.signs
    else:
        found = features(embedder, text, words)
        vector = found.vector.astype(np.float16).tobytes()
        signs = np.packbits((found.states if words else found.vector) > 0, axis=-1).tobytes()
    traits = _traits(text, words, event, profile)
    return Entry(
        point=source.point,
        owner=owner,
        turn=turn.key,
        session=digest(turn.session),
        at=turn.at.timestamp(),
        speaker=(fact or turn).speaker,
        traits=int(traits | Trait.ASSISTANT if turn.role == "assistant" else traits),
        said_day=turn.at.toordinal(),
        event_day=event.toordinal() if event else None,
        tags=np.array([*links.entities, *links.schemas] if links else [], np.int64).tobytes(),
        digest=digest(text),
        vector=vector,
        # Every entry has a word, if only an empty one, which spares scoring a special case.
        terms=np.array([term(owner, w.stem) for w in words] or [0], np.uint32).tobytes(),
        marks=bytes([ASKED * word.asked | LEADS * word.leads for word in words] or [0]),
        signs=signs,
    )


def _traits(text: str, words: list[ContentWord], event: date | None, profile: Profile) -> Trait:
    traits = Trait(0)
    for _, _, asked in sentences(text, profile.language):
        traits |= Trait.ASKS if asked else Trait.TELLS
    if event:
        traits |= Trait.DATED
    # People greet each other by name, and by the first part of it, all the time.
    speakers = " ".join(profile.names.values())
    if any(word.proper and text[word.start : word.end] not in speakers for word in words):
        traits |= Trait.NAMED
    return traits
