"""Says a memory back to whoever asks: "my sister" becomes "your sister", or "Ana's sister"."""

import re
from datetime import date

from earmark.language import grammar, lexicon
from earmark.language.dates import find_dates
from earmark.language.repairs import repaired
from earmark.memory.query import Hit, Query
from earmark.memory.store import speakers
from earmark.models.syntax import Syntax, Word
from earmark.text import sentence_case

_TO_YOU = {
    **dict.fromkeys(["i", "me", "we", "us"], "you"),
    **dict.fromkeys(["my", "our"], "your"),
    **dict.fromkeys(["mine", "ours"], "yours"),
    "myself": "yourself",
    "ourselves": "yourselves",
}
_TO_THEY = {"my": "their", "our": "their", "mine": "theirs", "ours": "theirs", "me": "them"}
_TO_THEY |= {
    "i": "they",
    "we": "they",
    "us": "them",
    "myself": "themself",
    "ourselves": "themselves",
}
_PLURAL = {"am": "are", "'m": "'re", "was": "were"}
_TAKE_NOTE = re.compile(
    r"^(please,? )?(remember|note|keep in mind|do(n['’]t| not) forget)( that|[,:])? "
    r"(?=(i|we|my|our|the)\b)",
    re.IGNORECASE,
)
_BEFORE_DATE = ("on", "for", "until", "by", "since", "from", "to", "of", "before", "after", "till")


def reword(text: str, hit: Hit, query: Query, syntax: Syntax) -> str:
    """`text`, which is part of the memory, as a sentence that is still true today."""
    said_on, today = hit.memory.said_at.date(), query.at.date()
    if hit.memory.kind == "episode":
        text = _edited(text, repaired(syntax.parse(text), syntax), {}) or text
        text = _TAKE_NOTE.sub("", text)
    text, as_of = _with_fixed_dates(text, said_on, today)
    words = syntax.parse(text)
    own = hit.speaker == query.speaker
    name = "you" if own else _name(hit)
    if hit.speaker == speakers.ASSISTANT:
        return f'I said: "{_sentence(text)}"'
    outdated = hit.memory.status == "superseded"
    bids_me = words[1:] and words[0].tag == "VB" and words[1].lower == "me"
    if bids_me or any(word.lower in lexicon.SECOND_PERSON for word in words):
        # Who "you" was cannot be told, so the words stay as they were.
        quoted = _sentence(f'{name} said: "{_sentence(text)}"')
        return f"{quoted} That has changed since." if outdated else quoted
    edits = _as_listener(words) if own else _as_other(words, name)
    if outdated and (past := _used_to(words)):
        edits, outdated = edits | past, False
    told = _edited(text, words, edits)
    if outdated:
        return _sentence(f"{name} once told me that {_inside(told, words)}, but that has changed")
    if as_of:
        return _sentence(f"as of {_day(said_on, today)}, {_inside(told, words)}")
    if not own and not any(word.lower in lexicon.FIRST_PERSON for word in words):
        return _sentence(f"{name} said that {_inside(told, words)}")
    return _sentence(told)


def _name(hit: Hit) -> str:
    if hit.speaker == speakers.UNKNOWN:
        return "someone"  # It may be the asker, whispering.
    return "someone else" if hit.memory.speaker == hit.speaker else hit.memory.speaker


def _pronouns(words: list[Word]) -> list[Word]:
    """Not the US, a gold mine or Elizabeth I."""
    return [
        word
        for word in words
        if word.lower in _TO_YOU
        and word.text != "US"
        and (word.pos not in ("NOUN", "PROPN", "NUM") or word.lower in lexicon.OWN)
    ]


def _agreeing(words: list[Word], subject: Word) -> list[Word]:
    """The verbs whose form follows this subject."""
    verb = subject.head
    if verb is None or not subject.dep.startswith("nsubj"):
        return [word for word in words[subject.index + 1 :][:1] if word.lower in _PLURAL]
    verbs = [verb]
    for joined in verbs:
        verbs += [v for v in joined.having("conj") if not v.child("nsubj", "nsubjpass", "expl")]
    return [verb.child("aux", "auxpass") or verb for verb in verbs]


def _as_listener(words: list[Word]) -> dict[Word, str]:
    edits = {word: _TO_YOU[word.lower] for word in _pronouns(words)}
    for subject in [word for word in edits if word.lower == "i"]:
        edits |= {v: _PLURAL[v.lower] for v in _agreeing(words, subject) if v.lower in _PLURAL}
    return edits | {
        w: _PLURAL[w.lower] for w in words if w.lower in ("am", "'m") and w.pos != "NOUN"
    }


def _as_other(words: list[Word], name: str) -> dict[Word, str]:
    """The name the first time, and "they" after that."""
    pronouns = _pronouns(words)
    edits = {word: _TO_THEY[word.lower] for word in pronouns}
    for subject in [word for word in pronouns[1:] if word.lower == "i"]:
        edits |= {v: _PLURAL[v.lower] for v in _agreeing(words, subject) if v.lower in _PLURAL}
    for first in pronouns[:1]:
        edits[first] = f"{name}'s" if first.lower in ("my", "our", "mine", "ours") else name
        for verb in _agreeing(words, first) if first.lower in lexicon.SELF else []:
            space = " " if verb.text[0] in "'’" else ""
            if verb.tag == "VBP":
                edits[verb] = space + grammar.third_person(verb.text)
            elif verb.lower == "were":
                edits[verb] = "was"
    return edits


def _used_to(words: list[Word]) -> dict[Word, str]:
    """The edit that puts a plain present tense into the past, if that is what the sentence has."""
    roots = [word for word in words if word.head is None]
    if len(roots) != 1 or roots[0].child("aux", "auxpass", "neg", "conj", "advcl", "advmod"):
        return {}
    verb = roots[0]
    if verb.lower in lexicon.BE and verb.tag in ("VBP", "VBZ"):
        return {verb: " used to be"}
    if verb.tag == "VBP":
        return {verb: f"used to {verb.text}"}
    bases = [base for base in (verb.lower[:-1], "have") if grammar.third_person(base) == verb.lower]
    return (
        {verb: f"used to {bases[0]}"}
        if verb.tag == "VBZ" and bases and verb.lower[-3:] not in ("hes", "ies", "oes", "ses")
        else {}
    )


def _edited(text: str, words: list[Word], edits: dict[Word, str]) -> str:
    """From the words that were parsed, so that "um" goes too."""
    parts = []
    for before, word in zip([None, *words], words, strict=False):
        gap = " " if before and before.end < word.start else ""
        parts.append(gap + edits.get(word, text[word.start : word.end]))
    return " ".join("".join(parts).split()).replace(" ,", ",").replace(",,", ",").strip(" ,.")


def _with_fixed_dates(text: str, said_on: date, today: date) -> tuple[str, bool]:
    """With the day in place of "yesterday", and whether a looser "last week" is left in."""
    loose = False
    for mention in reversed(find_dates(text, said_on) if said_on != today else []):
        period, before = mention.period, text[: mention.start]
        if mention.relative and period.first == period.last:
            led = (before.lower().split() or [""])[-1] in _BEFORE_DATE
            day = f"{period.first:%A} {_day(period.first, today)}"
            text = f"{before}{'' if led else 'on '}{day}{text[mention.end :]}"
        elif not text.startswith(" of ", mention.end):  # "The weekend of 5 May" is fixed.
            loose |= mention.relative
    return text, loose


def _day(day: date, today: date) -> str:
    return f"{day.day} {day:%B}" + ("" if day.year == today.year else f" {day.year}")


def _inside(text: str, words: list[Word]) -> str:
    """Fit to follow other words."""
    keeps_capital = words[0].pos == "PROPN" or words[0].lower in _TO_YOU
    return text if keeps_capital else text[:1].lower() + text[1:]


def _sentence(text: str) -> str:
    return sentence_case(text) + ("" if text.endswith((".", "!", '"')) else ".")
