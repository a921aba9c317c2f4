"""Reads a query: whom and when it is about, what kind of answer it wants, and its words."""

import re
from dataclasses import dataclass

from earmark.language import dates
from earmark.language.dates import Period
from earmark.language.phonetics import sound
from earmark.memory.left.search.features import features, term
from earmark.memory.left.search.languages import language
from earmark.memory.left.search.routing import Route
from earmark.memory.left.search.words import ContentWord, content_words, normalized
from earmark.memory.query import Query
from earmark.memory.store import speakers
from earmark.memory.store.index.entry import Trait, digest
from earmark.models.arrays import Floats
from earmark.models.embedder import Embedder

# A recall's time is bounded however long the turn was, and a turn tends to end on its point.
_MAX_CHARACTERS = 400
_MAX_WORDS = 32
_NAMING = "call name"


@dataclass(frozen=True)
class ParsedQuery:
    owner: int
    vector: Floats
    terms: list[int]
    states: Floats
    """A row for each of `terms`."""
    entities: list[frozenset[int]]
    """For each of `terms`, the entities that it names."""
    alias_terms: list[int]
    speakers: list[str]
    """The ids of those whom it is about, in the order named."""
    name_terms: list[int]
    """The words by which it names speakers."""
    period: Period | None
    wants: Trait
    introducing: list[int]
    """The words of "my sister is called Maya", if the query asks something else about her."""
    wants_list: bool
    order: int
    """1 if it wants the latest of several, -1 if the first."""
    earlier: bool
    to_assistant: bool
    route: Route


def read(query: Query, route: Route, embedder: Embedder) -> ParsedQuery:
    code, today = query.profile.language, query.at.date()
    owner, phrases = digest(query.profile.user), language(code)
    asked = normalized(query.text)[-_MAX_CHARACTERS:]
    named = _named_speakers(asked, query)
    text = _in_first_person(asked, [match for match, _ in named]) if code == "en" else asked
    period = dates.query_range(asked, today)
    times = [(time.start, time.end) for time in dates.find_dates(text, today)] if period else []
    times += [match.span() for match in phrases.wants_latest.finditer(text)]
    words = _telling_words(text, code, times)
    found = features(embedder, text, words)
    about = list(dict.fromkeys(speaker for _, speaker in named))
    if phrases.first_person.search(asked) and query.speaker not in about:
        about.append(query.speaker)
    terms = [term(owner, word.stem) for word in words]
    aliases = content_words(normalized(". ".join(route.aliases)), code)
    names = content_words(". ".join(match[1] for match, _ in named), code)
    standing_for = {
        word.stem: frozenset(entities)
        for mention, entities in route.mentions.items()
        for word in content_words(normalized(mention), code)
    }
    wants = Trait.DATED if phrases.wants_time.search(asked) else Trait(0)
    introducing = []
    if aliases and phrases.wants_detail.search(asked):
        introducing = [*standing_for, *(word.stem for word in aliases), *_NAMING.split()]
    return ParsedQuery(
        owner=owner,
        vector=found.vector,
        terms=terms or [1],
        states=found.states if words else found.vector[None],
        entities=[standing_for.get(word.stem, frozenset()) for word in words] or [frozenset()],
        alias_terms=sorted({term(owner, word.stem) for word in aliases} - set(terms)),
        speakers=about,
        name_terms=[term(owner, word.stem) for word in names],
        period=period,
        wants=wants or (Trait.NAMED if phrases.wants_name.search(asked) else Trait(0)),
        introducing=[term(owner, stem) for stem in introducing],
        wants_list=bool(phrases.wants_list.search(asked)),
        order=bool(phrases.wants_latest.search(asked)) - bool(phrases.wants_first.search(asked)),
        earlier=bool(phrases.earlier.search(asked)),
        to_assistant=bool(phrases.to_assistant.search(asked)),
        route=route,
    )


def _named_speakers(text: str, query: Query) -> list[tuple[re.Match[str], str]]:
    """Each mention of a speaker by their name or their first name, with the speaker's id."""
    known = {
        id: normalized(name)
        for id, name in query.profile.names.items()
        if name != id and id != speakers.ASSISTANT
    }
    ids = {name.split()[0].lower(): id for id, name in known.items() if name.split()}
    ids |= {name.lower(): id for id, name in known.items()}
    if not ids:
        return []
    # A recogniser, or a friend, may spell a name otherwise.
    by_sound = {sound(name): id for name, id in ids.items()}
    capitalised = (word.lower() for word in re.findall(r"\w+", text)[1:] if word.istitle())
    ids = {word: by_sound[sound(word)] for word in capitalised if sound(word) in by_sound} | ids
    names = "|".join(map(re.escape, sorted(ids, key=len, reverse=True)))
    mentions = re.finditer(rf"(?<![a-zà-ỹ])({names})(['’]s)?(?![a-zà-ỹ])", text, re.IGNORECASE)
    # In text that has capitals, "will" and "mark" are not Will and Mark.
    cased = text != text.lower()
    common = language(query.profile.language).function_words
    return [
        (match, id)
        for match in mentions
        if (id := ids.get(match[1].lower()))
        and not (match[1].islower() and (match[1] in common or (cased and known[id].istitle())))
    ]


def _in_first_person(text: str, mentions: list[re.Match[str]]) -> str:
    """People say "my dog", not "Dana's dog", so the query is brought closer to what they said."""
    for mention in reversed(mentions):
        text = text[: mention.start()] + ("my" if mention[2] else "I") + text[mention.end() :]
    return text


def _telling_words(text: str, code: str, times: list[tuple[int, int]]) -> list[ContentWord]:
    """Distinct content words, less those that name a time: time is matched by the calendar."""
    words = content_words(text, code)
    timeless = [w for w in words if not any(start <= w.start < end for start, end in times)]
    return list({word.stem: word for word in timeless or words}.values())[-_MAX_WORDS:]
