"""Answers "What did I just say?" from the order of the turns, which search knows nothing of."""

from earmark.language import grammar
from earmark.language.sentences import sentences
from earmark.memory.answering.question import Asked
from earmark.memory.answering.record import Record
from earmark.memory.answering.rewording import as_sentence
from earmark.memory.query import Query
from earmark.memory.store import speakers

_RECAPS = ("last_said", "first_said")
_LONGEST_QUOTE = 600


def recap(question: Asked, query: Query, record: Record) -> str | None:
    """None unless it asks for the last or the first thing that someone said."""
    if question.wants not in _RECAPS:
        return None
    lower = grammar.lowered([*question.words, *question.earlier])
    named = [each.person.speaker for each in question.references if lower[each.first] != "me"]
    speaker = named[0] if named and "catch" not in lower else speakers.ASSISTANT
    if speaker in (None, speakers.UNKNOWN) or question.names:
        return None
    said = record.spoken(query, str(speaker), from_the_start=question.wants == "first_said")
    texts = (turn.text.strip() for turn in said if turn.text)
    told = (t for t in texts if not any(s.act in _RECAPS for s in sentences(t, _LONGEST_QUOTE)))
    text = next(told, None)
    if "before" in lower:
        text = next(told, None)
    if text is None:
        return None
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE].rpartition(" ")[0] + "..."
    names = {**query.profile.names, query.speaker: "You", speakers.ASSISTANT: "I"}
    return f'{names[str(speaker)]} said: "{as_sentence(text)}"'
