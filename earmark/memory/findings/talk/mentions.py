"""Finds every turn that is about a topic, however many there are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, Connection, or_, select

from earmark.language import lexicon
from earmark.language.plans import vocabulary
from earmark.memory.findings.talk.topics import Fit, Topic, plain_words
from earmark.memory.findings.talk.values import is_value
from earmark.memory.left.graph import roles
from earmark.memory.query import Hit, Query
from earmark.memory.store import turns
from earmark.memory.store.tables.core import turns as table
from earmark.memory.store.turns import StoredTurn
from earmark.models.embedder import Embedder
from earmark.models.syntax import Syntax
from earmark.models.words import stem

# Cosines. Under these, two things of one kind (a plumber, an electrician) would pass.
_SYNONYM, _PARAPHRASE = 0.72, 0.5
_HITS_READ, _WORDS_READ = 3, 24
_FRAGMENT = 4
_FOLLOWED, _FOLLOWED_FOR = 20, timedelta(minutes=10)
_FOLLOWERS_READ = 300
_POINTING = {"it", "that", "them", "those"}
_OF_MEMORY = vocabulary.SAYING | vocabulary.HEARING | vocabulary.OF_THE_VOICE | vocabulary.ANY_STYLE
_LOOKING_BACK = lexicon.PAST_AUXILIARIES | {"has", "who", "whose", "heard", "said"}


@dataclass(frozen=True)
class Mention:
    turn: StoredTurn
    fit: Fit = Fit.NO
    extra: int = 0
    """How many of the topic's optional words it has."""
    named: bool = True
    """False where the turn says "it" or "that" for the topic."""


@dataclass(frozen=True)
class Mentions:
    """What people said. Neither the assistant's replies nor questions put to memory count."""

    conn: Connection
    query: Query
    within: Sequence[ColumnElement[bool]]
    hits: Sequence[Hit]
    embedder: Embedder
    syntax: Syntax

    def where(self, *conditions: ColumnElement[bool], limit: int | None = None) -> list[StoredTurn]:
        """Oldest first."""
        wanted = [*self.within, *conditions, table.c.role == "user", ~table.c.erased]
        query = select(table).where(*wanted).order_by(table.c.at, table.c.key).limit(limit)
        rows = self.conn.execute(query)
        said = (turns.from_row(row) for row in rows if row.id != self.query.asking_turn)
        return [turn for turn in said if not _asks_memory(turn.text)]

    def of(self, topic: Topic) -> list[Mention]:
        """Oldest first."""
        candidates = self._candidates(topic)
        found = _fitting(topic, candidates)
        if not found and (wider := self._with_synonyms(topic, candidates)) != topic:
            found = _fitting(wider, self._candidates(wider))
        found = found or self._paraphrases(topic, candidates)
        found += self._followers(found)
        return sorted(found, key=lambda mention: (mention.turn.at, mention.turn.key))

    def _candidates(self, topic: Topic) -> list[StoredTurn]:
        """Either end of a word may be misheard, and a number may be spelt out."""
        words = [key for key in topic.needed if not key.text[0].isdigit()] or topic.keys
        fragments = {part for key in words for each in key.stems for part in _fragments(each)}
        fragments |= {mate for key in words for mate in (key.text, key.modifies) if mate}
        holding = (table.c.text.icontains(part, autoescape=True) for part in sorted(fragments))
        return self.where(or_(*holding, table.c.id.in_(self._hit_turns())))

    def _hit_turns(self) -> list[str]:
        return [hit.memory.turn_ids[0] for hit in self.hits]

    def _nearest(self, candidates: Iterable[StoredTurn]) -> list[StoredTurn]:
        by_id = {turn.id: turn for turn in candidates}
        return [by_id[id] for id in self._hit_turns() if id in by_id][:_HITS_READ]

    def _with_synonyms(self, topic: Topic, candidates: list[StoredTurn]) -> Topic:
        said = (word for turn in self._nearest(candidates) for word in plain_words(turn.text))
        words = [
            word
            for word in dict.fromkeys(said)
            if word.isalpha()
            and word not in lexicon.FUNCTION_WORDS
            and not (is_value(stem(word)) or roles.role_of(word))
        ][:_WORDS_READ]
        for key in topic.needed:
            if words and key.role == "needed" and key.stems.isdisjoint(map(stem, words)):
                cosines = self.embedder.embed(words) @ self.embedder.encode(key.text).vector
                if cosines.max() >= _SYNONYM:
                    topic = topic.with_synonym(key, words[int(cosines.argmax())])
        return topic

    def _paraphrases(self, topic: Topic, candidates: list[StoredTurn]) -> list[Mention]:
        """Only for a topic that nobody has named even in part, or a rival would pass."""
        wanted = frozenset().union(*(key.stems for key in topic.keys))
        named = any(not wanted.isdisjoint(map(stem, plain_words(t.text))) for t in candidates)
        if named or any(key.role == "exact" for key in topic.keys):
            return []
        vector = self.embedder.encode(topic.text).vector
        return [
            Mention(turn)
            for turn in self._nearest(candidates)
            if self.embedder.encode(turn.text).vector @ vector >= _PARAPHRASE
        ]

    def _followers(self, found: list[Mention]) -> list[Mention]:
        """ "I've set that for Monday" is about whatever the turn before it was."""
        taken = {mention.turn.key for mention in found}
        latest = found[-_FOLLOWED:]
        spans = [
            (table.c.session == m.turn.session)
            & table.c.at.between(m.turn.at, m.turn.at + _FOLLOWED_FOR)
            for m in latest
        ]
        followers, leading = [], dict[str, bool]()
        for turn in self.where(or_(*spans), limit=_FOLLOWERS_READ) if spans else []:
            follows = turn.key not in taken and leading.get(turn.session, False)
            follows = follows and self._points_back(turn.text)
            leading[turn.session] = follows or turn.key in taken
            followers += [Mention(turn, named=False)] * follows
        return followers

    def _points_back(self, text: str) -> bool:
        if _POINTING.isdisjoint(plain_words(text)):
            return False
        words = self.syntax.parse(text)
        nouns = (w for w in words if w.pos in ("NOUN", "PROPN") and w.kind != "time")
        own_subject = any(w.dep in ("nsubj", "nsubjpass", "dobj", "attr") for w in nouns)
        return not own_subject and any(w.lower in _POINTING and w.pos == "PRON" for w in words)


def _fitting(topic: Topic, candidates: list[StoredTurn]) -> list[Mention]:
    """ "The key" is the spare key, unless another key has come up."""
    fits = [(turn, *topic.fit(turn.text)) for turn in candidates]
    least = Fit.FULL if any(fit == Fit.RIVAL for _, fit, _ in fits) else Fit.SHORT
    return [Mention(turn, fit, extra) for turn, fit, extra in fits if fit >= least]


def _fragments(key: str) -> set[str]:
    return {key[:_FRAGMENT].removesuffix("i") or key, key[-_FRAGMENT:]}


def _asks_memory(text: str) -> bool:
    words = text.lower().replace("?", " ").replace(",", " ").split()
    asking = text.rstrip().endswith("?") or not lexicon.WH.isdisjoint(words[:1])
    if not asking or _LOOKING_BACK.isdisjoint(words):
        return False
    return bool(_OF_MEMORY.intersection(map(stem, words))) or "up" in words
