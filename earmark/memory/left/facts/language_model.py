"""Extraction and update decisions by a language model. Both raise Unavailable if it fails."""

from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel, Field

from earmark.language import lexicon
from earmark.language.analysis import Analysis
from earmark.language.dates import event_date
from earmark.language.dates.expressions import guess_tense
from earmark.language.statements import Statement
from earmark.language.writing import dated
from earmark.memory.left.facts.claims import Action, Told
from earmark.memory.left.facts.quotes import verbatim, without
from earmark.memory.prompts import as_json, prompt
from earmark.memory.types import Text
from earmark.models.structured import StructuredModel
from earmark.text import bare_words

_MAX_FACT = 500


class ExtractedFact(BaseModel):
    quote: str
    text: Text = Field(max_length=_MAX_FACT)
    event_date: date | None = None
    corrects: bool = False


class Extraction(BaseModel):
    facts: list[ExtractedFact]


class Decision(BaseModel):
    pair: int
    action: Action


class Decisions(BaseModel):
    decisions: list[Decision]


async def extract(model: StructuredModel, turn: Analysis, english: bool) -> list[Statement]:
    def grounded(extraction: Extraction) -> None:
        # Erasure needs to know which words a fact came from, and an invented fact has none.
        if not all(verbatim(turn.text, fact.quote) for fact in extraction.facts):
            raise ValueError("a fact quoted words that are not in the turn")

    data = {
        "today": f"{turn.conversation.today:%A %Y-%m-%d}",
        "earlier": [
            {"by": "the speaker" if earlier.own else "someone else", "text": earlier.text}
            for earlier in turn.conversation.earlier
        ],
        "turn": turn.text,
    }
    answer = await model.ask(prompt("extract_facts"), as_json(data), Extraction, grounded)
    found = [_statement(fact, turn, english) for fact in answer.facts]
    # A model, too, can take a pasted letter for the speaker's own words.
    own = (
        each
        for each in found
        if without(each.spans, turn.unasserted if english else turn.quotations)
    )
    return [each for each in own if _asserts(each.text, turn, english)]


def _asserts(text: str, turn: Analysis, english: bool) -> bool:
    """A small model gives questions and suppositions back as facts, whatever it is told."""
    supposes = english and not lexicon.CONDITIONS.isdisjoint(bare_words(text)[:1])
    if supposes and not turn.analyser.analyse(text, turn.conversation).clauses:
        return False
    return not text.endswith(("?", "？"))


async def decide(model: StructuredModel, pairs: Sequence[tuple[Told, Told]]) -> list[Action]:
    def complete(answer: Decisions) -> None:
        if sorted(decision.pair for decision in answer.decisions) != list(range(len(pairs))):
            raise ValueError("the reply did not decide each pair once")

    def shown(told: Told) -> dict[str, str]:
        return {"said": told.claim.said_on.isoformat(), "text": told.text}

    data = [{"pair": n, "earlier": shown(a), "later": shown(b)} for n, (a, b) in enumerate(pairs)]
    answer = await model.ask(prompt("update_facts"), as_json(data), Decisions, complete)
    return [decision.action for decision in sorted(answer.decisions, key=lambda d: d.pair)]


def _statement(fact: ExtractedFact, turn: Analysis, english: bool) -> Statement:
    # Models are poor at calendars, so their date counts only where ours finds none.
    if english:
        text, day = dated(fact.text, turn.conversation.today, guess_tense(fact.text.lower()))
    else:
        text, day = fact.text, event_date(fact.text, turn.conversation.today)
    # A small one gives today for whatever has no date.
    given = None if english and fact.event_date == turn.conversation.today else fact.event_date
    spans = verbatim(turn.text, fact.quote)
    return Statement(text[0].upper() + text[1:], spans, day or given, fact.corrects)
