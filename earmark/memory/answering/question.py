"""What a question asks: about whom, and for what kind of answer."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from earmark.language import grammar, lexicon
from earmark.language.dates import Period, find_dates, query_range
from earmark.language.grammar import Words
from earmark.language.lexicon import AUXILIARIES, WH
from earmark.language.sentences import REQUEST
from earmark.memory.answering.people import Cast, Person, Reference
from earmark.memory.left.graph import roles
from earmark.memory.query import Query
from earmark.models.words import Piece, stem, stems

Form = Literal["time", "place", "person", "amount", "reason", "name", "thing", "yesno", "topic"]

_FORMS: list[tuple[Form, re.Pattern[str]]] = [
    ("time", re.compile(r"^when|^(what|which) (time|day|date|month|year)\b|^how long ago")),
    ("amount", re.compile(r"^how (much|many|long|old|often|far|tall|big|high|fast|heavy)\b")),
    ("reason", re.compile(r"^why|^how come")),
    ("name", re.compile(r"^what.* (names?|called|named)\b")),
    ("place", re.compile(r"^where|^(what|which) (city|town|country|street)\b")),
    ("person", re.compile(r"^who")),
]
HISTORY = re.compile(
    r"\b(used? to|previous(ly)?|former(ly)?|originally|earlier|in the past|at first|back then"
    r"|before( that| this| then| now|$|(?= i | we | \w+ing| [A-Z])( \S+)*)"
    r"|(?<=my )old|(?<=our )old|(?<=[Ww]hat was the )old)(?!\w)"
)
_OCCUPATION = re.compile(
    r"what do(?:es)? ((?:(?!to )\S+ ){1,4})do(?:es)?"
    r"(?: for (?:a living|work))?(?: now| these days)?"
)
_MEASURES = stems("far often fast")
# All that "what's happening on Friday?" wants is a day.
_AGENDA = stems("happen plan schedule go come book calendar diary agenda busy free do")
_NAMING = stems("name call")
_ABOUT = ("about", "of", "regarding", "everything", "anything", "all", "more", "again", "please")


@dataclass(frozen=True)
class Question:
    words: Words
    """Without the request around it, and without the words that ask for an earlier state."""
    form: Form
    references: list[Reference]
    stems: list[str]
    """Its content words, less people and dates."""
    names: list[str]
    """Capitalised words that are nobody in `references`: places, titles, strangers."""
    period: Period | None
    date_words: Words
    past: bool
    earlier: Words
    """The words that ask what was true before, if any: "used to", "before Oslo"."""
    of_assistant: bool
    """It asks what the assistant said."""

    @property
    def people(self) -> list[Person]:
        """The one it is about comes first."""
        people = [reference.person for reference in self.references if not reference.owns_next]
        # In "which pets does my sister have" the pets are hers.
        if people[1:] and people[0].role and not people[0].owner and self.form != "yesno":
            return [replace(people[0], owner=people[1]), *people[1:]]
        return people

    @property
    def is_chat(self) -> bool:
        """It is put to the assistant, or holds nothing to look for: "how are you", "really?"."""
        to_you = lexicon.SECOND_PERSON & set(grammar.lowered(self.words)) and not self.of_assistant
        return not self.references and bool(
            to_you or not (self.stems or self.period or self.of_assistant)
        )

    @property
    def focus(self) -> str:
        """What sort of thing the answer is: "music" in "what music do I like", or "job"."""
        lower = grammar.lowered(self.words)
        content = [at for at, word in enumerate(self.words) if stem(word.text) in self.stems]
        if self.form != "thing" or not content:
            return ""
        verb = next((at for at, word in enumerate(lower) if word in AUXILIARIES), 0)
        fronted = [at for at in content if at < verb]
        is_copula = lower[verb] in lexicon.BE and not lower[content[-1]].endswith(("ing", "ed"))
        return " ".join(lower[at] for at in fronted or (content[-1:] if is_copula else []))


def read_question(words: Words, query: Query, cast: Cast) -> Question:
    words, is_topic = _unwrapped(words)
    lower = grammar.lowered(words)
    past = bool(lexicon.PAST_AUXILIARIES & set(lower))
    earlier = _history_words(words, past)
    words = _plainly([word for word in words if word not in earlier])
    references = cast.references(words, query.speaker, asked=True)
    text = query.text[words[0].start : words[-1].end] if words else ""
    dated = [
        (words[0].start + m.start, words[0].start + m.end)
        for m in find_dates(text, query.at.date())
    ]
    date_words = [word for word in words if any(a <= word.start < b for a, b in dated)]
    taken = {at for reference in references for at in range(reference.first, reference.last + 1)}
    rest = [
        word
        for at, word in enumerate(words)
        if at not in taken and word not in date_words and not _qualifies(words, at, taken)
    ]
    form = "topic" if is_topic else _form(words)
    content = grammar.content_stems(rest)
    if form == "amount":
        content = [each for each in content if each not in _MEASURES]
    if dated and form in ("thing", "yesno") and set(content) <= _AGENDA:
        form, content = "topic", []
    return Question(
        words=words,
        form=form,
        references=references,
        stems=[s for s in content if s not in _NAMING] if form == "name" else content,
        names=[
            w.text for w in rest if w is not words[0] and w.text.istitle() and grammar.is_content(w)
        ],
        period=query_range(text, query.at.date()) if dated else None,
        date_words=date_words,
        past=past or bool(earlier),
        earlier=earlier,
        of_assistant="you" in lower[:5] and past,
    )


def _plainly(words: Words) -> Words:
    """ "What does she do?" asks for a job, though none of its words says so."""
    text = " ".join(grammar.lowered(words))
    match = _OCCUPATION.fullmatch(text)
    if match is None:
        return words
    at, who = words[-1].end, list(words[2 : 2 + len(match[1].split())])
    if match[1].strip() in lexicon.SELF:
        who = [who[0]._replace(text="my")]
    elif match[1].strip() not in lexicon.SUBJECTS:
        who.append(Piece("'s", at, at))
    return [words[0], words[1]._replace(text="is"), *who, Piece("job", at, at)]


def _qualifies(words: Words, at: int, people: set[int]) -> bool:
    return at + 1 in people and roles.qualifier_of(words[at].text) is not None


def _unwrapped(words: Words) -> tuple[Words, bool]:
    """The question inside a request, and whether that only names a topic."""
    request = REQUEST.match(" ".join(grammar.lowered(words)))
    if request is None:
        asks = any(word in WH for word in grammar.lowered(words))
        return words, not asks and words[0].text.lower() not in AUXILIARIES
    inner = words[len(request[0].split()) :]
    skipped = 0
    while skipped < len(inner) and inner[skipped].text.lower() in (*_ABOUT, ","):
        skipped += 1
    lead, inner = grammar.lowered(inner[:skipped]), inner[skipped:]
    if not inner or (inner[0].text.lower() not in WH and "about" in lead):
        return inner, True
    if inner[0].text.lower() in WH | {"if", "whether", "that"}:
        return _unwrapped(inner) if inner[0].text.lower() in WH else (inner, False)
    if not any(word.text.lower() in lexicon.OWN | {"'s", "the"} for word in inner):
        return inner, True
    at = inner[0].start
    return [Piece("what", at, at), Piece("is", at, at), *inner], False


def _history_words(words: Words, past: bool) -> list[Piece]:
    text = " ".join(word.text.lower() if word.text == "I" else word.text for word in words)
    match = HISTORY.search(text)
    if match is None or not (
        past or stem(match[0]) in stems("previous former") or "used" in match[0]
    ):
        return []
    first = len(text[: match.start()].split())
    return list(words[first : first + len(match[0].split())])


def _form(words: Words) -> Form:
    lower = grammar.lowered(words)
    if not lower or lower[0] in AUXILIARIES | {"if", "whether", "that"}:
        return "yesno"
    start = next((at for at, word in enumerate(lower) if word in WH), 0)
    text = " ".join(lower[start:])
    return next((form for form, pattern in _FORMS if pattern.search(text)), "thing")
