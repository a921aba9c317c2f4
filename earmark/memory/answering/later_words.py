"""Finds what a speaker has said since an answer that makes it untrue, in whatever words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from earmark.language import lexicon
from earmark.language.analysis import Analyser
from earmark.memory.answering.as_meant import as_meant
from earmark.memory.answering.passages import Passage, statements
from earmark.memory.answering.question import Asked
from earmark.memory.answering.record import Record
from earmark.memory.answering.rewording import quote
from earmark.memory.query import Query, Search, Timings
from earmark.memory.types import Filters
from earmark.models.entailment import Entailment

# Set on the tuning cases of `earmark bench conversation`. The judge may take any news for a
# change, so a turn needs this cosine to the answer: with a word in common, and without.
_OUTDATES, _RELATED, _RELATED_BY_MEANING = 0.5, 0.25, 0.4
_TURNS_FOUND, _WORDS_READ = 4, 40


@dataclass(frozen=True)
class LaterWords:
    """Blocking, and safe to call from any thread."""

    search: Search
    record: Record
    entailment: Entailment
    analyser: Analyser

    def against(self, question: Asked, told: Passage, query: Query) -> str:
        """The later words and then the answer, both quoted. Empty if the answer stands."""
        judged = [
            (self.entailment.outdates(later.text, told.text), later)
            for later in self._related(question, told, query)
        ]
        chance, later = max(judged, key=lambda each: each[0], default=(0, told))
        if chance < _OUTDATES:
            return ""
        # The judge is sometimes wrong, so the answer is never left out.
        before = quote(told.text, told.hit, query, "before that, ")
        return f"{quote(later.text, later.hit, query)} {before}"

    def _related(self, question: Asked, told: Passage, query: Query) -> Iterator[Passage]:
        affirmed = (fact.affirmed_at for fact in self.record.behind([told.hit]))
        since = Filters(since=max([told.hit.memory.said_at, *affirmed]))
        sought = replace(query, text=f"{told.text} {query.text}", k=_TURNS_FOUND, filters=since)
        found = self.search.search(sought, Timings())
        theirs = (h for h in found if h.speaker == told.hit.speaker and h.similarity >= _RELATED)
        alike = {hit.memory.turn_ids[0]: hit.similarity for hit in theirs}
        said = self.record.episodes(query, [*alike], told.turn)
        outdated = self.record.outdated(said)
        words = told.stems.union(question.stems) - lexicon.EMPTY - lexicon.LIGHT
        for hit in said:
            later = statements(as_meant(hit, self.record, self.analyser), question.cast, outdated)
            related = words & later.stems or alike[hit.memory.id] >= _RELATED_BY_MEANING
            if later.clauses and related:
                yield later.shortened(replace(question, stems=[*words]), _WORDS_READ)
