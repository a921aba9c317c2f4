"""Finds where other text repeats a fact, and blanks stretches of text."""

import re
from collections.abc import Iterable, Iterator

from earmark.language.quotations import Span
from earmark.memory.left.facts.claims import Claim, key_of
from earmark.models.words import split_words

MARKER = "[erased]"

# A sentence also ends before "and I" or "but your", so that one erased clause spares the next.
_SENTENCE = re.compile(
    r"(?:(?! (?:and|but) (?:I|my|we|you|your)\b)[^.!?。！？\n]|\.(?=\w)|(?<=\b(?:Dr|Mr|Ms|St))\.)+",
    re.IGNORECASE,
)
_CORE = re.compile(r"[^\s.,;:!?](?:.*[^\s.,;:!?])?", re.DOTALL)
_CONNECTIVES = {
    "and",
    "but",
    "so",
    "also",
    "oh",
    "well",
    "um",
    "uh",
    "okay",
    "ok",
    "yeah",
    "erased",
}


def sentence_spans(text: str) -> Iterator[Span]:
    for match in _SENTENCE.finditer(text):
        if said := match.group().strip():
            start = match.start() + match.group().index(said)
            yield start, start + len(said)


def sentences(text: str) -> Iterator[tuple[Span, set[str]]]:
    """Each sentence's place, and its words in the forms that claims hold."""
    for span in sentence_spans(text):
        pieces = split_words(text[slice(*span)])
        yield span, {key for piece in pieces for key in (piece.text.lower(), key_of(piece.text))}


def gist(claim: Claim) -> frozenset[str]:
    """The words that a paraphrase would keep: "Oslo" in "I moved to Oslo"."""
    return claim.things or claim.words


def restating(text: str, words: frozenset[str]) -> list[Span]:
    """The sentences that hold all of `words`."""
    return [span for span, held in sentences(text) if words and words <= held]


def occurrences(text: str, words: frozenset[str], but: set[str]) -> list[Span]:
    forms = ((p, {p.text.lower(), key_of(p.text)} - but) for p in split_words(text))
    return [(piece.start, piece.end) for piece, held in forms if words & held]


def verbatim(text: str, quote: str) -> list[Span]:
    """Where `quote` stands in `text`, whatever became of its case and punctuation."""
    words = re.findall(r"\w+", quote)
    pattern = r"(?<![a-z0-9])" + r"\W*".join(map(re.escape, words)) + r"(?![a-z0-9])"
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)] if words else []


def without(spans: Iterable[Span], spared: Iterable[Span]) -> list[Span]:
    """The parts of `spans` outside `spared`, merged and in order."""
    places = {at for start, end in spans for at in range(start, end)}
    places -= {at for start, end in spared for at in range(start, end)}
    starts = sorted(at for at in places if at - 1 not in places)
    ends = sorted(at + 1 for at in places if at + 1 not in places)
    return list(zip(starts, ends, strict=True))


def cuts(text: str, spans: Iterable[Span]) -> list[Span]:
    """`spans` merged, in order, and without the spaces and stray punctuation at their edges."""
    merged = without(spans, [])
    if merged == [(0, len(text))]:
        return merged
    cores = (_CORE.search(text, start, end) for start, end in merged)
    return [core.span() for core in cores if core]


def blank(text: str, spans: Iterable[Span]) -> str:
    """`text` with a marker for each span. Only the marker, if nothing else of substance is left."""
    found = cuts(text, spans)
    for start, end in reversed(found):
        text = text[:start] + MARKER + text[end:]
    return MARKER if found and not has_substance(text) else text


def has_substance(text: str) -> bool:
    return not set(re.findall(r"\w+", text.lower())) <= _CONNECTIVES


def after_blanking(kept: Iterable[Span], removed: list[Span]) -> list[Span]:
    """Where `kept` stands once the `cuts` in `removed` have become markers."""

    def moved(at: int) -> int:
        return at + sum(len(MARKER) - (end - start) for start, end in removed if end <= at)

    return [(moved(start), moved(end)) for start, end in without(kept, removed)]
