"""A recalled turn as it was meant: with a name for its "she", and without its slips."""

from dataclasses import replace

from earmark.language import grammar, lexicon, pronouns, repairs
from earmark.language.analysis import Analyser, Analysis
from earmark.memory.answering.record import Record
from earmark.memory.answering.rewording import plain
from earmark.memory.left.graph.roles import role_of
from earmark.memory.query import Hit

_MAX_CHARACTERS = 600
_POINTING = lexicon.THIRD_PERSON | {"it", "that"}
_OPENING_WORDS, _LEAD_WORDS = 8, 22


def as_meant(hit: Hit, record: Record, analyser: Analyser) -> Hit:
    """It is worked out afresh from the record, so an erased name is never brought back."""
    hit = replace(hit, beside=tuple(as_meant(each, record, analyser) for each in hit.beside))
    text = hit.memory.text
    if (hit.memory.kind, hit.memory.status) != ("episode", "current") or text[_MAX_CHARACTERS:]:
        return hit
    if repairs.may_hold_one(text):
        text = plain(text, analyser.syntax)
    opening = grammar.lowered(grammar.spoken_words(text)[:_OPENING_WORDS])
    needs_a_lead, needs_a_name = not _POINTING.isdisjoint(opening), _points_back(text)
    if needs_a_lead or needs_a_name:
        before = record.conversation_before(hit)
        if needs_a_lead:
            own = [turn.text for turn in before.earlier[-2:] if turn.own]
            hit = replace(hit, lead=" ".join(" ".join(own[-1:]).split()[-_LEAD_WORDS:]))
        if needs_a_name:
            text = _with_a_name(analyser.analyse(text, before))
    # Words that open with the speaker's only "I" are their own.
    if not lexicon.FIRST_PERSON.isdisjoint(grammar.lowered(grammar.spoken_words(text)[2:])):
        hit = replace(hit, supposed=tuple(analyser.syntax.borrowed.spans(text)))
    memory = hit.memory.model_copy(update={"text": text})
    return hit if text == hit.memory.text else replace(hit, memory=memory, retold=True)


def _with_a_name(turn: Analysis) -> str:
    for word in [word for word in turn.heard if word.lower in pronouns.PERSONAL][:1]:
        found = pronouns.antecedent(word, turn.heard, turn.earlier_words(), turn.analyser.syntax)
        if found and found[0] not in turn.heard and (phrase := pronouns.in_place_of(word, *found)):
            return f"{turn.text[: word.start]}{phrase}{turn.text[word.end :]}"
    return turn.text


def _points_back(text: str) -> bool:
    """A glance, which spares most turns a parse: the pronoun comes before any person."""
    for word in grammar.spoken_words(text):
        if word.text.lower() in pronouns.PERSONAL:
            return True
        opens = not text[: word.start].rstrip(" ")[-1:].strip(".!?")
        is_name = word.text.istitle() and grammar.is_content(word) and not opens
        if is_name or role_of(word.text):
            break
    return False
