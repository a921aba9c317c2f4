"""The right brain's half of a recall: the nodes around what the left brain activated."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from heapq import nlargest

from earmark.language.questions import Question
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.search.routing import Route
from earmark.memory.query import Hit, Query
from earmark.memory.right import descriptions, questions
from earmark.memory.right.descriptions import Named
from earmark.memory.right.graph import EMOTION, ENTITY, TURN, WORD, PersonaGraph, PersonaGraphs
from earmark.memory.right.naming import named
from earmark.memory.right.nodes import Node, Subject, content
from earmark.memory.right.questions import FeelingQuestion
from earmark.memory.store import turns
from earmark.memory.store.database import Database
from earmark.memory.store.tables import core

_FEELINGS, _TRAITS = 3, 2
# What each kind of tie to the query is worth. Only their order matters.
_ACTIVATED, _ASKED_FOR, _WORDED, _RECALLED, _NEIGHBOUR = 4.0, 3.0, 2.0, 1.0, 0.5
_RELATED = 0.4
"""Cosine. A memory further from the query than this only filled a slot."""
_MAX_CHARACTERS = 400
_STILL_SOUNDS = timedelta(minutes=10)


@dataclass(frozen=True)
class Meaning:
    """What the recalled things mean to the person."""

    nodes: Sequence[Named] = ()
    notes: Sequence[str] = ()
    """Lines for the block of context."""
    asked: FeelingQuestion | None = None
    answers: Sequence[Named] = ()
    """Those of the nodes that a question about feelings asks for."""


@dataclass
class Candidates:
    route: Route = field(default_factory=Route)
    asked: FeelingQuestion | None = None
    speakers: set[str] = field(default_factory=set)
    sound: str | None = None
    scores: dict[Subject, float] = field(default_factory=dict)
    nodes: dict[Subject, Node] = field(default_factory=dict)

    def add(self, nodes: Iterable[Node], worth: float) -> None:
        for node in nodes:
            if node.subject.speaker in self.speakers:
                self.nodes[node.subject] = node
                self.scores[node.subject] = self.scores.get(node.subject, 0) + worth

    def best(self, count: int) -> list[Node]:
        return nlargest(
            count, self.nodes.values(), key=lambda n: (self.scores[n.subject], n.latest.at)
        )


@dataclass
class PersonaSearch:
    """Blocking, safe to call from any thread, and writes nothing."""

    db: Database
    graphs: PersonaGraphs
    entities: EntityGraph

    def search(
        self, query: Query, seq: int, hits: Sequence[Hit], question: Question | None
    ) -> Meaning:
        """The best nodes around the query and its hits. `seq` is the user's latest change."""
        found = self._candidates(query, seq, question)
        chosen: list[Named] = []
        if query.profile.emotion:
            related = [t for hit in hits if hit.similarity >= _RELATED for t in hit.memory.turn_ids]
            with self.graphs.of(query.profile.user, seq) as graph:
                found.add(graph.near(TURN, related), _RECALLED)
                felt = named(found.best(2 * _FEELINGS), graph, self.entities, query.profile)
                traits = _traits(graph, found.asked.speaker if found.asked else query.speaker)
            chosen = [*felt[:_FEELINGS], *(Named(trait, None) for trait in traits)]
        notes = [each.note(query.profile.names) for each in chosen]
        answers = [each for each in chosen if _answers(each.node, found)]
        return Meaning(chosen, [*notes, *filter(None, [found.sound])], found.asked, answers)

    def _candidates(self, query: Query, seq: int, question: Question | None) -> Candidates:
        found = Candidates(sound=self._sound(query))
        if not query.profile.emotion:
            return found
        found.route, found.asked = self.entities.route(query), questions.asked(query, question)
        words = content(query.text[-_MAX_CHARACTERS:])
        mentioned = {id for id, name in query.profile.names.items() if content(name) & words}
        found.speakers = {found.asked.speaker} if found.asked else {query.speaker, *mentioned}
        with self.graphs.of(query.profile.user, seq) as graph:
            found.add(graph.near(ENTITY, found.route.entities), _ACTIVATED)
            found.add(graph.near(ENTITY, found.route.wider), _NEIGHBOUR)
            for node in graph.near(WORD, words):
                if 2 * len(node.words & words) >= len(node.words):
                    found.add([node], _WORDED * len(node.words & words) / len(node.words))
            if found.asked and not found.asked.words:
                wanted = found.asked.emotions
                found.add(graph.near(EMOTION, wanted) if wanted else graph.feelings(), _ASKED_FOR)
        return found

    def _sound(self, query: Query) -> str | None:
        """How the asker sounds: in the turn being spoken, or else in their last."""
        name = query.profile.names[query.speaker]
        if query.heard:
            unread = dict.fromkeys(["emotion", "word_emotion", "voice_emotion"])
            heard = query.heard if query.profile.emotion else query.heard.model_copy(update=unread)
            return descriptions.how_it_sounds(heard, name)
        if query.session is None or not query.profile.emotion:
            return None
        theirs = (core.turns.c.speaker == query.speaker) & (core.turns.c.at <= query.at)
        with self.db.read() as conn:
            last = turns.latest(conn, query.profile.user, query.session, 1, theirs)
        if last and query.at - last[0].at <= _STILL_SOUNDS:
            return descriptions.how_it_sounds(last[0].heard, name, "now, from their last turn")
        return None


def _traits(graph: PersonaGraph, speaker: str) -> list[Node]:
    return nlargest(_TRAITS, graph.traits(speaker), key=lambda n: (n.confidence, n.latest.at))


def _answers(node: Node, found: Candidates) -> bool:
    asked = found.asked
    if asked is None:
        return False
    if not asked.words:
        if asked.character or node.is_trait:
            return asked.character and node.is_trait
        return node.emotion in asked.emotions
    # Every word must be accounted for, or "my sister's dog" would be answered about the sister.
    names = (word for word, keys in found.route.mentions.items() if node.subject.entity in keys)
    return not node.is_trait and asked.words <= node.words | content(" ".join(names))
