"""From a turn's statements to the facts that it offers, before they meet their neighbours."""

from dataclasses import dataclass, replace

from earmark.language.analysis import Analyser, Analysis
from earmark.language.errands import errands
from earmark.language.statements import Statement, statements
from earmark.memory.left.facts import quotes
from earmark.memory.left.facts.claims import ClaimReader
from earmark.memory.left.facts.ledger import Entry
from earmark.memory.left.facts.updates import Updater
from earmark.models.selector import Candidate, Selector
from earmark.text import bare_words

_WORDS_AROUND, _CHARACTERS_AROUND = 4, 60


@dataclass(frozen=True)
class Extractor:
    analyser: Analyser
    selector: Selector
    claims: ClaimReader
    updater: Updater

    def extract(self, turn: Analysis) -> list[Entry]:
        """With the local models."""
        # The selector cannot see what was asked, and the speaker hears such a fact read back.
        kept = (
            s for s in statements(turn) if s.follows_on or self.selector.keeps(candidate(s, turn))
        )
        return self.entries(turn, list(kept), "local")

    def entries(self, turn: Analysis, said: list[Statement], written_by: str) -> list[Entry]:
        entries: list[Entry] = []
        asked_for = [errand.span for errand in errands(turn)] if said else []
        for statement in said:
            if any(a < d and c < b for a, b in asked_for for c, d in statement.spans):
                continue  # It goes on a list.
            if quotes.MARKER.strip("[]") in statement.text and quotes.MARKER in turn.text:
                continue
            claim = self.claims.read(statement, turn.conversation.today)
            entry = Entry(statement, claim, written_by)
            # Of "I'm 34, no sorry, I'm 35" only the second was meant.
            for taken_back in [e for e in entries[-2:] if self._takes_back(entry, e)]:
                entries.remove(taken_back)
                spans = [*taken_back.statement.spans, *entry.statement.spans]
                entry.statement = replace(entry.statement, spans=spans)
            entries.append(entry)
        return entries

    def _takes_back(self, entry: Entry, earlier: Entry) -> bool:
        if entry.statement.text == earlier.statement.text:
            return True
        offered = entry.statement.corrects or entry.statement.contrasts
        return offered and self.updater.decide(earlier.told, entry.told) != "ADD"


def candidate(statement: Statement, turn: Analysis) -> Candidate:
    start, end = min(statement.spans)[0], max(statement.spans)[1]
    before = turn.text[max(0, start - _CHARACTERS_AROUND) : start].split()[-_WORDS_AROUND:]
    after = turn.text[end : end + _CHARACTERS_AROUND].split()[:_WORDS_AROUND]
    source = " ".join([*before, turn.text[start:end], *after])
    if not (statement.doubts or bare_words(" ".join(before + after))):
        source = statement.text  # They differ at most by a date that was spelled out.
    words = turn.analyser.syntax.parse(statement.plain)
    return Candidate(statement.text, source, words, statement.doubts, statement.sureness)
