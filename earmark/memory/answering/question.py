"""A question together with the people whom it names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from earmark.language import grammar, lexicon
from earmark.language.questions import Question
from earmark.memory.answering.people import Cast, Person, Reference
from earmark.memory.left.graph import roles
from earmark.models.words import Piece, stem, stems

# Words that only say which sort of answer is wanted, so that no memory need have them.
_OF_SAYING = stems("say tell ask mention repeat read back last first moment minute ago catch")
_OF_ANSWERING = lexicon.REPORTING | stems("put answer lot")
OF_ANY_PLAN = stems(
    "happen plan schedule go come book calendar diary agenda busy free do appointment event "
    "engagement upcoming look"
)
_OF_THE_RECORD = ("last_said", "agenda", "clock", "list", "recap", "profile")
_OF_THE_CLOCK = stems("time date day month year week today late morning weekend")
_SAY_THE_SORT = {
    "amount": stems("far often fast"),
    "name": stems("name call"),
    "own_name": stems("name call speak think"),
    "agenda": OF_ANY_PLAN - stems("appointment event engagement upcoming"),
    "last_said": _OF_SAYING | stems("pardon come earlier"),
    "first_said": _OF_SAYING,
    "clock": _OF_THE_CLOCK | stems("right make know") | _OF_SAYING,
}


@dataclass(frozen=True)
class Asked(Question):
    cast: Cast
    references: list[Reference]
    stems: list[str]
    """Its content words, less people and dates."""
    names: list[str]
    """Capitalised words that are nobody in `references`: places, titles, strangers."""
    codes: frozenset[str]
    """Words with a digit, such as a flight number, which an answer must have exactly."""
    follows: "Asked | None" = None
    """The question before, if this one is to be read as going on from it."""

    @property
    def people(self) -> list[Person]:
        """The one it is about comes first."""
        people = [reference.person for reference in self.references if not reference.owns_next]
        if self.follows:
            return self.follows.people
        # In "which pets does my sister have" the pets are hers.
        if people[1:] and people[0].role and not people[0].owner and self.wants != "yesno":
            return [replace(people[0], owner=people[1]), *people[1:]]
        return people

    @property
    def is_open(self) -> bool:
        """Anything about its topic or its day answers it."""
        return self.wants in ("topic", "agenda")

    @property
    def only_presses(self) -> bool:
        """After another question it asks nothing more: "what shall I tell her?"."""
        others = any(each.person.speaker is None for each in self.references)
        idle = set(self.stems) <= _OF_ANSWERING and not (self.past or self.period)
        return self.wants in ("thing", "topic") and idle and not others

    @property
    def is_of_nobody_known(self) -> bool:
        """It asks about a "he" or a "she" whom the conversation does not name."""
        pointing = {"he", "she", "him", "his", "her"}.intersection(grammar.lowered(self.words))
        return bool(pointing) and not (self.references or self.names)

    @property
    def is_chat(self) -> bool:
        """It is put to the assistant, or holds nothing to look for: "do you sleep?", "really?"."""
        if self.references or self.of_assistant or self.wants in _OF_THE_RECORD:
            return False
        to_you = lexicon.SECOND_PERSON & set(grammar.lowered(self.words))
        return bool(to_you or not (self.stems or self.period))


def asked_by(speaker: str, question: Question, cast: Cast) -> Asked:
    words = question.words
    references = cast.references(words, speaker, asked=True)
    taken = {at for reference in references for at in range(reference.first, reference.last + 1)}
    rest = [
        word
        for at, word in enumerate(words)
        if at not in taken
        and word not in question.date_words
        and grammar.is_content(word)
        and not (at + 1 in taken and roles.qualifier_of(word.text))
    ]
    named = grammar.content_stems(rest)
    others = [each for each in named if each not in _SAY_THE_SORT.get(question.wants, ())]
    if question.wants == "agenda" and question.period and not _is_specific(rest, others):
        others = []
    if question.wants == "clock" and _OF_THE_CLOCK.isdisjoint(named):
        others = named
    if others and question.wants in ("own_name", "agenda", "last_said", "first_said", "clock"):
        # These are about nothing in particular, unlike "what did I say about the rent?".
        question, others = (
            replace(question, wants="time" if question.wants == "clock" else "thing"),
            named,
        )
    # "When did Maya paint a sunrise?" is no general knowledge, if memory knows Maya.
    if question.past and any(each.person.name for each in references):
        question = replace(question, for_advice=False)
    return Asked(
        **vars(question),
        cast=cast,
        references=references,
        stems=others,
        names=[word.text for word in rest if word is not words[0] and word.text.istitle()],
        codes=frozenset(stem(w.text) for w in rest if any(map(str.isdigit, w.text))),
    )


def _is_specific(words: Sequence[Piece], others: list[str]) -> bool:
    """Whether a name picks one thing out, unlike "someplace to be" or "lined up"."""
    return any(stem(word.text) in others and word.text.istitle() for word in words[1:])
