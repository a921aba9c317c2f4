"""What a question wants, and of which time. Whom it is about depends on who is known."""

import re
from dataclasses import dataclass
from datetime import date
from typing import cast, get_args

from earmark.language import grammar, lexicon
from earmark.language.acts import Wants
from earmark.language.dates import Period, find_dates, query_range
from earmark.language.dates.expressions import guess_tense
from earmark.language.grammar import Words
from earmark.language.sentences import Sentence
from earmark.models.words import Piece, stem, stems

HISTORY = re.compile(
    r"\b(used? to|previous(ly)?|former(ly)?|originally|earlier|in the past|at first|back then"
    r"|before( that| this| then| now|$|(?= i | we | \w+ing| [A-Z])( \S+)*)"
    r"|(?<=my )old|(?<=our )old|(?<=[Ww]hat was the )old)(?!\w)"
)


@dataclass(frozen=True)
class Question:
    words: Words
    """Without the request around it, and without the words that ask for an earlier state."""
    wants: Wants
    period: Period | None
    date_words: Words
    past: bool
    earlier: Words
    """The words that ask what was true before, if any: "used to", "before Oslo"."""
    of_assistant: bool
    """It asks what the assistant said."""
    for_advice: bool
    """It seems to want a suggestion or general knowledge, and no memory."""


def read_question(sentence: Sentence, text: str, today: date) -> Question:
    """`sentence` is part of `text`. One that asks nothing, such as "sister's job", is a topic."""
    wants = cast(Wants, sentence.act) if sentence.act in get_args(Wants) else "topic"
    wants = "thing" if sentence.act == "advice" else wants
    words = sentence.point
    # "Where is it he lives?"
    if (
        grammar.lowered(words[1:3]) in (["is", "it"], ["was", "it"])
        and words[4:]
        and wants in ("job", "place")
    ):
        words = [words[0], *words[3:]]
    start, said = words[0].start, text[words[0].start : words[-1].end]
    dated = [(start + each.start, start + each.end) for each in find_dates(said, today)]
    lower = grammar.lowered(words)
    past = not lexicon.PAST_AUXILIARIES.isdisjoint(lower)
    earlier = _history_words(words, past)
    ahead = wants in ("agenda", "list") and guess_tense(said) != "past"
    return Question(
        words=_plainly([word for word in words if word not in earlier] or words, wants),
        wants=wants,
        period=query_range(said, today, "future" if ahead else None) if dated else None,
        date_words=[word for word in words if any(a <= word.start < b for a, b in dated)],
        past=past or bool(earlier),
        earlier=earlier,
        of_assistant="you" in lower[:5] and past,
        for_advice=sentence.act == "advice",
    )


def _plainly(words: Words, wants: Wants) -> Words:
    """As a reader would best take it: "what is my job" for "what do I do for a living"."""
    lower = grammar.lowered(words)
    what_is = [Piece(text, words[0].start, words[0].start) for text in ("what", "is")]
    if wants in ("thing", "name") and lexicon.WH.isdisjoint(lower):
        return [*what_is, *words]
    if wants == "place" and lexicon.WH.isdisjoint(lower):
        return [what_is[0]._replace(text="where"), what_is[1], *words]
    doing = [at for at, word in enumerate(lower) if stem(word) in ("do", "work")]
    if wants != "job" or lower[0] != "what" or not doing:
        return words
    first = 2 if doing[0] == 1 else 1
    verb = next((at for at in doing if at > first), first)
    who, end = list(words[first:verb]), words[-1].end
    if not set(grammar.content_stems(words[verb + 1 :])) <= stems("living work job"):
        return words
    if grammar.lowered(who) in (["i"], ["we"]):
        who = [who[0]._replace(text="my")]
    elif who and who[0].text.lower() not in lexicon.SUBJECTS:
        who.append(Piece("'s", end, end))
    return [*what_is, *who, Piece("job", end, end)] if who else words


def _history_words(words: Words, past: bool) -> list[Piece]:
    text = " ".join(word.text.lower() if word.text == "I" else word.text for word in words)
    match = HISTORY.search(text)
    if match is None or not (
        past or stem(match[0]) in stems("previous former") or "used" in match[0]
    ):
        return []
    first = len(text[: match.start()].split())
    return list(words[first : first + len(match[0].split())])
