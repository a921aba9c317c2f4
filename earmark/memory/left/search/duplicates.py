"""Five slots are few: none goes to what another already says, or to the query itself."""

from collections.abc import Iterable
from dataclasses import dataclass

from earmark.memory.left.search.candidates import Candidate
from earmark.memory.left.search.languages import language
from earmark.memory.left.search.words import content_words, normalized, sentences
from earmark.memory.query import Query
from earmark.memory.store.turns import StoredTurn

# A reply that takes this share of its words from one memory merely repeats it.
_ECHO = 0.6


@dataclass(frozen=True)
class _Gist:
    stems: frozenset[str]
    negated: bool
    tells: bool


def distinct(
    candidates: Iterable[Candidate], query: Query, *, keep_echoes: bool
) -> list[Candidate]:
    code = query.profile.language
    asked = _gist(query.text, code)
    kept: list[tuple[Candidate, _Gist]] = []
    for candidate in candidates:
        gist = _gist(candidate.source.text, code)
        if not gist.tells and gist.stems == asked.stems:
            continue
        if not any(_repeats(candidate, gist, *other, keep_echoes) for other in kept):
            kept.append((candidate, gist))
            if len(kept) == query.k:
                break
    return [candidate for candidate, _ in kept]


def _gist(text: str, code: str) -> _Gist:
    text = normalized(text)
    stems = frozenset(word.stem for word in content_words(text, code)) or frozenset([text])
    tells = not all(asked for _, _, asked in sentences(text, code))
    return _Gist(stems, bool(language(code).negation.search(text)), tells)


def _repeats(
    candidate: Candidate, gist: _Gist, kept: Candidate, said: _Gist, keep_echoes: bool
) -> bool:
    if candidate.turn == kept.turn:
        return True
    if not said.tells and gist.tells:
        return False
    if isinstance(candidate.source, StoredTurn) and candidate.source.role == "assistant":
        echoes = len(gist.stems & said.stems) >= _ECHO * len(gist.stems)
        if echoes and (not keep_echoes or gist.stems == said.stems):
            return True
    return (
        gist.stems <= said.stems
        and 2 * len(gist.stems) > len(said.stems)
        and gist.negated == said.negated
        and candidate.outdated == kept.outdated
        and candidate.source.speaker == kept.source.speaker
        # "I went running today", said on two days, is two runs.
        and _event_day(candidate) in (None, _event_day(kept))
    )


def _event_day(candidate: Candidate) -> int | None:
    if isinstance(candidate.source, StoredTurn):
        return candidate.scored.entry.event_day if candidate.scored else None
    return candidate.source.event_date.toordinal() if candidate.source.event_date else None
