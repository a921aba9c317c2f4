"""Retells a question and a passage for the reader, which learnt from an encyclopaedia.

It does better on a name than on "I", and cannot know that Maya is "my sister".
"""

from typing import NamedTuple

from earmark.language import grammar, lexicon
from earmark.language.grammar import STAND_INS, Words
from earmark.language.lexicon import AUXILIARIES
from earmark.language.sentences import punctuated
from earmark.memory.answering.passages import Clause, Passage, on_day
from earmark.memory.answering.people import Reference
from earmark.memory.answering.question import Asked
from earmark.memory.left.graph.roles import role_of
from earmark.memory.query import Lead
from earmark.models.words import stem

_MAX_WORDS, _LEAD_WORDS = 64, 22
_INFLECTED = ("am", "'m", "are", "'re", "do", "have", "'ve")


class Retold(NamedTuple):
    question: str
    passage: str
    lead: str


def retell(question: Asked, passage: Passage) -> Retold:
    names: dict[str, str] = {}
    before = question.follows and _with_names(
        question.follows.words, question.follows.references, names
    )
    asked = _with_names(question.words, question.references, names)
    if on_day(question, passage):
        # "Yesterday" in the question may be "Monday" or nothing at all in the passage.
        pairs = zip(asked, question.words, strict=True)
        asked = [text for text, word in pairs if word not in question.date_words]
        if asked and asked[-1].lower() in ("on", "in", "during"):
            asked.pop()
    said = [_sentence(_as_asked(question, clause, names), ".") for clause in passage.clauses]
    lead = (
        _sentence(_with_names(words, question.cast.references(words, turn.speaker), names), "")
        for turn in passage.hit.lead
        for words in _bearing(question, turn)
    )
    both = (_sentence(each, "?") for each in (before, asked) if each)
    return Retold(" ".join(both), " ".join(said), " ".join(lead))


def _bearing(question: Asked, turn: Lead) -> list[Words]:
    """Of an earlier turn: the sentence nearest to the question, and what the last turn asked."""
    found = [each[-_LEAD_WORDS:] for each in punctuated(grammar.spoken_words(turn.text))]
    asked = set(grammar.content_stems(question.words))

    def shared(words: Words) -> int:
        return len(asked.intersection(grammar.content_stems(words)))

    nearest = max(reversed(found), key=shared, default=[])
    asking = [each for each in found if turn.replied_to and "?" in each[-1].text][-1:]
    wanted = [nearest] if shared(nearest) or (turn.replied_to and not asking) else []
    return [each for each in found if each in (*wanted, *asking)]


def _sentence(words: list[str], stop: str) -> str:
    text = grammar.join(words[:_MAX_WORDS])
    return f"{text[:1].upper()}{text[1:]}{stop}"


def _with_names(words: Words, references: list[Reference], names: dict[str, str]) -> list[str]:
    texts, lower = [word.text for word in words], [*grammar.lowered(words), ""]
    for reference in references:
        at, speaker = reference.first, reference.person.speaker
        if speaker is None or reference.person.role:
            continue
        name = names.setdefault(speaker, STAND_INS[len(names) % len(STAND_INS)])
        texts[at] = f"{name}'s" if lower[at] in lexicon.OWN else name
        if lower[at] in lexicon.SELF:
            verb = at - 1 if lower[at - 1] in AUXILIARIES else at + 1
            if lower[verb] in _INFLECTED or (verb > at and _is_plain_verb(lower[verb])):
                texts[verb] = grammar.third_person(lower[verb])
    return texts


def _is_plain_verb(word: str) -> bool:
    known = word in lexicon.FUNCTION_WORDS or word.endswith(("ed", "ly", "s"))
    # The stem of an irregular past, such as "lost" or "drove", is not how the word begins.
    return word.isalpha() and not known and word.startswith(stem(word).removesuffix("i"))


def _as_asked(question: Asked, clause: Clause, names: dict[str, str]) -> list[str]:
    """With "sister Maya" where the clause says one and the question the other."""
    texts = _with_names(clause.words, clause.references, names)
    for asked in question.references:
        term = question.words[asked.last].text
        for said in clause.references:
            word = clause.words[said.last].text
            differs = stem(word) != stem(term) and said.first == said.last
            if asked.person.role and differs and asked.person.may_be(said.person):
                by_name = role_of(term) is None
                texts[said.last] = f"{word} {term.title()}" if by_name else f"{term} {word}"
                if role_of(term) and role_of(word):
                    texts[said.last] = term
            # "Mum's birthday" leaves out whose mother she is.
            owner = said.person.owner and said.person.owner.speaker
            if said.first == 0 and said.person.role and owner in names and role_of(word):
                texts[0] = f"{names[owner]}'s {texts[0].rpartition(' ')[2].lower()}"
            elif said.first == 0 and owner in names and texts[0] == f"{term} {word}":
                texts[0] = f"{names[owner]}'s {texts[0]}"
    return texts
