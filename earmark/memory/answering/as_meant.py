"""A recalled turn as it was meant: with a name for its "she", and without its slips."""

from collections.abc import Sequence
from dataclasses import replace

from earmark.language import grammar, lexicon, pronouns, repairs
from earmark.language.analysis import Analyser, Analysis, ConversationSoFar
from earmark.language.sentences import punctuated
from earmark.memory.answering.record import Record
from earmark.memory.answering.rewording import plain
from earmark.memory.earlier_turns import as_heard_by
from earmark.memory.left.graph.roles import role_of
from earmark.memory.query import Hit, Lead
from earmark.memory.store.speakers import ASSISTANT

_MAX_CHARACTERS = 600
_POINTING = lexicon.THIRD_PERSON | {"it", "that"}
_OPENING_WORDS, _LEAD_CHARACTERS = 8, 400


def as_meant(hit: Hit, record: Record, analyser: Analyser) -> Hit:
    """It is worked out afresh from the record, so an erased name is never brought back."""
    hit = replace(hit, beside=tuple(as_meant(each, record, analyser) for each in hit.beside))
    text = hit.memory.text
    if (hit.memory.kind, hit.memory.status) != ("episode", "current") or text[_MAX_CHARACTERS:]:
        return hit
    if repairs.may_hold_one(text):
        text = plain(text, analyser.syntax)
    before = record.before(hit)
    hit = replace(hit, lead=lead_of(hit.speaker, text, [Lead(t.speaker, t.text) for t in before]))
    if _points_back(text):
        so_far = ConversationSoFar(hit.memory.said_at.date(), as_heard_by(hit.speaker, before))
        text = _with_a_name(analyser.analyse(text, so_far))
    # Words that open with the speaker's only "I" are their own.
    if not lexicon.FIRST_PERSON.isdisjoint(grammar.lowered(grammar.spoken_words(text)[2:])):
        hit = replace(hit, supposed=tuple(analyser.syntax.borrowed.spans(text)))
    memory = hit.memory.model_copy(update={"text": text})
    return hit if text == hit.memory.text else replace(hit, memory=memory, retold=True)


def lead_of(speaker: str, text: str, before: Sequence[Lead]) -> list[Lead]:
    """People build on each other's turns. To an assistant, each is mostly about a new thing."""
    lead = [Lead(each.speaker, each.text[-_LEAD_CHARACTERS:]) for each in before[-2:]]
    was_asked = any("?" in each.text for each in lead[-1:] if each.speaker == ASSISTANT)
    if not (was_asked or {each.speaker for each in before} - {speaker, ASSISTANT}):
        opening = grammar.lowered(grammar.spoken_words(text)[:_OPENING_WORDS])
        own = [each for each in lead if each.speaker == speaker]
        lead = [] if _POINTING.isdisjoint(opening) else own[-1:]
    lead[-1:] = [each._replace(replied_to=True) for each in lead[-1:]]
    # "Where did I leave my passport? Oh, in the drawer."
    asked = (said for said in punctuated(grammar.spoken_words(text))[:-1] if "?" in said[-1].text)
    return lead + [Lead(speaker, text[said[0].start : said[-1].end]) for said in asked]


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
