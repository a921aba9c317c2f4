"""What is chosen for erasure, and the batches in which it is then erased."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic import BaseModel

from earmark.language.quotations import Span
from earmark.memory.erasure.clues import Clues
from earmark.memory.left.facts import quotes
from earmark.memory.store.turns import StoredTurn


class Cut(BaseModel):
    """Stretches of a turn that are to go, as the turn stood when they were found."""

    turn: int
    text: str
    final: bool
    spans: list[Span]

    @classmethod
    def of(cls, turn: StoredTurn, spans: Iterable[Span] | None = None) -> "Cut":
        """With no `spans`, the whole turn."""
        found = [(0, len(turn.text))] if spans is None else quotes.cuts(turn.text, spans)
        return cls(turn=turn.key, text=turn.text, final=turn.final, spans=found)

    @property
    def quotes(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def within(self, text: str) -> list[Span]:
        """The same stretches in the turn's text as it is now."""
        if self.spans == [(0, len(self.text))]:
            return [(0, len(text))]
        if self.text.startswith(text):
            return [(start, min(end, len(text))) for start, end in self.spans if start < len(text)]
        found = [quotes.verbatim(text, quote) for quote in self.quotes]
        if not self.final and not all(found):
            # The careful transcript spells the words otherwise, so nobody knows where they are.
            return [(0, len(text))]
        return [span for spans in found for span in spans]


@dataclass
class Selection:
    """What a caller chose. Whatever has gone since is passed over."""

    facts: set[int] = field(default_factory=set)
    turns: set[int] = field(default_factory=set)
    """These go whole."""
    passages: list[Cut] = field(default_factory=list)
    terms: list[frozenset[str]] = field(default_factory=list)
    """Each way to name a topic. A reply that holds all the words of one goes too."""

    def __bool__(self) -> bool:
        return bool(self.facts or self.turns or self.passages)


class Newest(BaseModel):
    """The highest key in each table when the erasure was traced. Later rows were not seen."""

    turns: int = 0
    facts: int = 0
    context_blocks: int = 0
    reply_preambles: int = 0
    reply_prompts: int = 0


class Batch(BaseModel):
    """One transaction's share of an erasure. It is stored while it waits."""

    cuts: list[Cut] = []
    touched: list[str] = []
    """The ids of the turns whose lines go from stored prompts."""
    facts: list[int] = []
    feelings: list[int] = []
    links: list[int] = []
    copies: dict[str, list[int]] = {}
    """By table, the rows that quote the erased words and have no link to them."""
    clues: Clues = Clues()
    """Only the last batch has them, to find the words in `copies` and in newer rows."""
    newest: Newest | None = None
