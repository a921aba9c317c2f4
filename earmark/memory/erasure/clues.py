"""Recognises erased words in text that has no link to them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from pydantic import BaseModel
from sqlalchemy import ColumnElement, false, or_, true

from earmark.language import lexicon
from earmark.language.quotations import Span
from earmark.memory.left.facts import quotes
from earmark.memory.left.facts.claims import Claim, key_of
from earmark.models.words import BASE_FORMS, split_words

Words = frozenset[str]

# A number this long is a code or a telephone number, and gives itself away with no other word.
_TELLING_DIGITS = 4
# Shorter wordings, such as "yes", would be found everywhere.
_QUOTABLE_BYTES = 12
# With more patterns than this, SQL is slower than reading every row.
_MOST_PATTERNS = 40
_NAME_OR_NUMBER = re.compile(r"(?<=\w )[A-Z]\w{2,}|\w*\d{3}\w*")
_RUN = re.compile(r"\w+")
# Words that are not spelled like their key: "fell", "mum".
_OTHER_FORMS = {form: key_of(form) for form in (*BASE_FORMS, *lexicon.SAME_AS)}


class Clues(BaseModel):
    gists: set[Words] = set()
    """A sentence that holds all the words of one restates something erased."""
    statements: set[Words] = set()
    """Stricter, for turns whose own facts have been drawn: every word that a fact mentions."""
    wordings: set[str] = set()

    def add_fact(self, text: str, claim: Claim) -> None:
        self.gists.add(quotes.gist(claim))
        if len("".join(claim.numbers)) >= _TELLING_DIGITS:
            self.gists.add(claim.numbers)
        if len(claim.mentions) > 1:
            self.statements.add(claim.mentions)
        self._add_wording(text)

    def add_speech(self, text: str) -> None:
        for sentence in quotes.sentence_spans(text):
            said = text[slice(*sentence)]
            self.gists.add(frozenset(map(key_of, _NAME_OR_NUMBER.findall(said))))
            self._add_wording(said)

    def _add_wording(self, text: str) -> None:
        if len(text.encode()) >= _QUOTABLE_BYTES:
            self.wordings.add(text)


class Matcher:
    """Each clue is filed under its rarest word, so a text costs the same however many there are."""

    def __init__(self, clues: Clues) -> None:
        self._gists = _by_rarest_word(clues.gists)
        self._statements = _by_rarest_word(clues.statements)
        self._wordings: dict[Words, list[str]] = defaultdict(list)
        # A script without spaces has no words to file a wording under.
        self._unfiled: list[str] = []
        for wording in clues.wordings:
            if runs := frozenset(run for run in _RUN.findall(wording.lower()) if run.isascii()):
                self._wordings[runs].append(wording)
            else:
                self._unfiled.append(wording)
        self._runs = _by_rarest_word(self._wordings)
        self._anchors = {*self._gists, *self._statements, *self._runs}
        self.words = frozenset(word for gist in clues.gists for word in gist)
        self._forms: dict[str, Words] = {}

    def might_be_in(self, column: ColumnElement[str]) -> ColumnElement[bool]:
        """A coarse filter, so that not every row has to be read."""
        # A stem may end otherwise than its word ("allergi").
        wanted = self.words | self._anchors
        wanted |= {form for form, key in _OTHER_FORMS.items() if key in wanted}
        patterns = {word[:-1] if len(word) > 3 else word for word in wanted}
        # SQLite ignores case only in ASCII.
        if self._unfiled or len(patterns) > _MOST_PATTERNS or not all(map(str.isascii, patterns)):
            return true()
        return or_(false(), *(column.icontains(pattern, autoescape=True) for pattern in patterns))

    def restated_in(self, text: str) -> list[Span]:
        return self._find(text, self._gists)

    def repeated_in(self, text: str) -> list[Span]:
        return self._find(text, self._statements)

    def redact(self, text: str) -> str:
        """`text` with a marker in place of each sentence that gives the erased away."""
        return quotes.blank(text, self.restated_in(text))

    def forms(self, text: str) -> Words:
        """The words of a text, in every form that a clue may have."""
        return frozenset().union(*map(self._forms_of, set(text.split())))

    def _find(self, text: str, filed: dict[str, list[Words]]) -> list[Span]:
        held = self.forms(text)
        wordings = [w for runs in _within(self._runs, held) for w in self._wordings[runs]]
        spans = [span for w in wordings + self._unfiled for span in quotes.verbatim(text, w)]
        if _within(filed, held):
            sentences = quotes.sentence_spans(text)
            spans += [s for s in sentences if _within(filed, self.forms(text[slice(*s)]))]
        return spans

    def _forms_of(self, token: str) -> Words:
        if token not in self._forms:
            pieces = [piece.text.lower() for piece in split_words(token)]
            runs = re.findall(r"[a-z0-9_]+", token.lower())
            self._forms[token] = frozenset([*pieces, *map(key_of, pieces), *runs])
        return self._forms[token]


def _by_rarest_word(clues: Collection[Words]) -> dict[str, list[Words]]:
    counts = Counter(word for words in clues for word in words)
    filed = defaultdict(list)
    for words in filter(None, clues):
        filed[min(words, key=lambda word: (counts[word], -len(word), word))].append(words)
    return dict(filed)


def _within(filed: dict[str, list[Words]], held: Words) -> Sequence[Words]:
    candidates: Iterable[Words] = (words for word in held for words in filed.get(word, ()))
    return [words for words in candidates if words <= held]
