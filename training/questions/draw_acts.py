"""Draws run-on speech with a label for each word, from what people wrote and from acts.txt.

People's own punctuation says which of their sentences ask, and the question word says for what.
"""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, get_args

from draw import HERE, Slots, expand, read_rules, tagged

from earmark.bench.abstention.cases import read_cases, retold
from earmark.language.acts import ASKING, Errand
from earmark.language.lexicon import AUXILIARIES, FUNCTION_WORDS, OPENERS, WH

_AUXILIARY = "|".join(word for word in AUXILIARIES if word[0] != "'")
_OPENING = rf"(?:(?:{'|'.join(OPENERS)}|wow|cool|nice|lol|haha|no)\b[ ,]*)*"
_WH = rf"(?:(?:in|at|to|for|from|with|on|since) )?(?:{'|'.join(WH)})"
_QUESTION = re.compile(rf"(?i)(^|.*, )({_OPENING})((?:{_WH}|{_AUXILIARY})(?:n't)?\b.*)\?")
# People often leave the mark off, so a sentence that opens like this teaches nothing.
_DOUBTFUL = re.compile(
    rf"(?i)(^|, ){_OPENING}({_WH}(?! (i|we|a|an)\b)|({_AUXILIARY}) (you|i|they|it|there|your)"
    r"|tell me|hi|hello|hey|thanks?|bye|good (morning|night|evening))\b"
    rf"|\b(what|how) about\b|\b(do|are|did|have) you\b|\bi (wonder|was wondering|forg[eo]t wh)"
)
_WANTS = {
    "job": r"what (do|does|did) \w+( \w+)? do( for (a living|work))?( now)?$",
    "how_are_you": r"how (are|have) you( doing| been)?( today| tonight| this \w+)?$",
    "who_are_you": r"what('s| is) your name$",
    "own_name": r"what('s| is) my name$",
    "agenda": r"(do|have) i (have|got) any(thing)? (plan|going on)|am i doing anything"
    r"|what (are my plans|am i doing (to|this|next))",
    "advice": r"(what|where|which|how)( \w+)? (should|shall) (i|we)\b|do i have any (tips|advice)",
    "topic": r"(what|how) about",
    "time": r"when|(what|which) (time|day|date|month|year)\b|how long ago",
    "amount": r"how (much|many|long|old|often|far|tall|big|high|fast|heavy)\b",
    "reason": r"why|how come",
    "name": r"what.* (names?|called|named)\b",
    "place": r"where|(what|which) (city|town|country|street|state)\b",
    "person": r"who",
    "thing": r"what|which|how",
}
_UNLIKE_THE_REST = re.compile(r"(?i)\b(can|could|would|will) you\b|you (know|remember)|\bthink\b")
MAX_WORDS = 60


class Part(NamedTuple):
    """A sentence, with its frame marked as in acts.txt, and without its closing mark."""

    text: str
    label: str
    mark: str = ""
    """The mark that it cannot be told without."""


class Example(NamedTuple):
    words: list[str]
    labels: list[str]
    starts: list[bool]
    frames: list[bool]


def written(data: Path, held_out: bool) -> dict[str, list[str]]:
    """The turns of each source. Every tenth dialogue or comment is held out."""

    def lines(*files: Path) -> list[str]:
        every = [line for file in files for line in file.read_text().splitlines()]
        return [line for at, line in enumerate(every) if (at % 10 == 0) == held_out]

    talks = {
        "MSC": lines(*sorted(data.glob("msc/*.jsonl"))),
        "PriMock57": lines(data / "primock/consultations.jsonl"),
    }
    found = {k: [t["text"] for line in v for t in json.loads(line)] for k, v in talks.items()}
    comments = lines(*sorted(data.glob("goemotions/*.tsv")))
    return found | {"GoEmotions": [line.split("\t")[0] for line in comments]}


def punctuated(turn: str) -> list[str]:
    plain = re.sub(r"[<>(){}\[\]|*\"“”]", "", turn.replace("’", "'"))
    said = (each.strip(" ,") for each in re.findall(r"[^.?!]+[.?!]", plain))
    return [each for each in said if 1 < len(each.split()) <= 30]


def _wants(question: str) -> str:
    text = re.sub(r"^(in|at|to|for|from|with|on|since) ", "", question.lower())
    return next((label for label, opens in _WANTS.items() if re.match(opens, text)), "yesno")


def _as_own(question: str) -> str:
    """People ask each other about "you", and a memory about "I" or somebody else."""
    own = re.sub(
        r"(?i)\byour\b", "my", re.sub(r"(?i)\b(to|for|with|about) you\b", r"\1 me", question)
    )
    own = re.sub(r"(?i)\bare you\b", "am I", re.sub(r"(?i)\bwere you\b", "was I", own))
    own = re.sub(r"(?i)\byou\b", "I", own)
    return retold(f"{own}?", random.choice([None, None, "my sister", "Maya", "Theo"]))[:-1]


def _parts(sentence: str) -> list[Part]:
    if not sentence.endswith("?"):
        return [] if _DOUBTFUL.search(sentence) else [Part(sentence[:-1], "statement")]
    match = _QUESTION.fullmatch(sentence)
    if match is None:
        short = len(sentence.split()) < 4
        return [Part(sentence[:-1], "topic" if short else "yesno", "?")]
    before, opening, asked = match.groups()
    if _UNLIKE_THE_REST.search(asked) or len(asked.split()) < 3 or _DOUBTFUL.search(before):
        return []
    if _wants(asked) not in ("how_are_you", "who_are_you") and random.random() < 0.7:
        asked = _as_own(asked)
    if re.fullmatch(_OPENING, before, re.IGNORECASE):
        before, opening = "", before + opening
    label = _wants(asked)
    if label == "topic":
        asked = re.sub(r"^(\w+ \w+)", r"<frame \1>", asked)
    stated = [Part(before.strip(" ,"), "statement")] * bool(before.strip(" ,"))
    return [*stated, Part(f"<frame {opening}> {asked}", label)]


def _wrapped(part: Part, slots: Slots) -> Part:
    text = part.text
    if part.label in ASKING and "<frame" not in text[8:] and not part.mark:
        direct = re.match(r"(?i)(<frame > )?(wh\w+|how)\b", text)
        if direct and random.random() < 0.15:
            # "Where is my key" may become "where my key is".
            moved = re.sub(r"(?i)\b(is|are|was|am|have|has) (I|(my|the) \w+)\b", r"\2 \1", text)
            moved = re.sub(r"(?i)\b(do|does|did) (I|my|the|Maya|Theo)\b", r"\2", moved)
            text = f"<frame {expand('{asks} [,]', slots, '')}> {random.choice([text, moved])}"
        elif random.random() < 0.08:
            text += expand(" {clause}", slots, "")
        elif random.random() < 0.08:
            text += f" <frame {expand('[,] {trail}', slots, '')}>"
    while random.random() < 0.2 and part.label != "statement":
        text = f"<frame {expand('{opener} [,]', slots, '')}> {text}"
    if random.random() < 0.1 and part.label == "statement":
        text = f"{expand('{opener} [,]', slots, '')} {text}"
    return part._replace(text=text)


def _run_on(parts: list[Part]) -> Example:
    """Only the last has a closing mark, since text is cut at those before the head reads it."""
    found, commas = Example([], [], [], []), random.random() < 0.5
    for number, part in enumerate(parts):
        if part is parts[-1]:
            usual = "?" if part.label in ASKING else random.choice(".!")
            mark = part.mark or random.choice(["", "", ".", usual])
        else:
            mark = "," * (commas and random.random() < 0.7)
        pairs = [pair for pair in tagged_core(part.text) if commas or pair[0] != ","]
        pairs += [(mark, True)] * bool(mark)
        goes_on = number and part.label == parts[number - 1].label == "statement"
        for at, (word, frame) in enumerate(pairs):
            for column, value in zip(
                found, (word, part.label, at == 0 and not goes_on, frame), strict=True
            ):
                column.append(value)
    return found


def tagged_core(text: str) -> list[tuple[str, bool]]:
    """Each word, and whether it is part of the frame."""
    return [(word, part == "lead") for word, part in tagged(text.replace("<frame ", "<lead "))]


def _asked_of_memory() -> Iterator[str]:
    """The reader's questions, less those that may ask for a job, a list or an agenda."""
    for line in (HERE.parent / "reader/asked.txt").read_text().splitlines()[1:]:
        for question in re.findall(r"[|;?] (\w[^|;?]*\?)", line):
            if not re.search(r"(?i)\b(list|on|do|doing|planned)\b( \w+)?\?", question):
                yield question


def facts_told() -> list[Part]:
    """Those that teach updates. Many tell of an ending, in the words of a list's errand."""
    lines = [(HERE.parent / f"facts/{name}.txt").read_text() for name in ("lives", "pairs")]
    found = re.findall(r"(?m)(?<=\| )([A-Z][^|\n]+?)\.?(?= \||$)", "\n".join(lines))
    return [Part(text, "statement") for text in sorted(set(found))]


def examples(data: Path, count: int) -> Iterator[Example]:
    turns = [turn for source in written(data, held_out=False).values() for turn in source]
    read = [parts for turn in turns for each in punctuated(turn) if (parts := _parts(each))]
    cases = read_cases(HERE.parent / "sufficiency/cases.txt")
    asked = [parts for parts in read if parts[-1].label != "statement"]
    asked += [_parts(retold(q, None)) for case in cases for q in (*case.answered, *case.open)]
    asked += filter(None, map(_parts, _asked_of_memory()))
    stated = [parts for parts in read if parts[-1].label == "statement"]
    stated += [[Part(retold(case.statement, None), "statement")] for case in cases] * 10
    short = [p.text for (p,) in stated if re.fullmatch(r"(I|My|We|The)( [\w']+){2,8}", p.text)]
    text = " ".join(turns)
    things = re.findall(r"\b(?:the|my) ([a-z]{3,})(?: is| was| of|\.)", text)
    slots = read_rules([HERE / "acts.txt"]) | {
        "said": short,
        "thing": sorted(set(things) - FUNCTION_WORDS - {"name"}),
        "doing": re.findall(r"\b(?:need|want|have|going) to ([a-z]+(?: [a-z]+){1,3})\.", text),
    }
    wordings = [(w, name[4:]) for name in slots if name.startswith("act.") for w in slots[name]]
    lines = (HERE / "acts_said.txt").read_text().splitlines()[1:]
    said_so = [Part(*line.split(": ", 1)[::-1]) for line in lines]
    facts = facts_told()
    # A label with few wordings is still drawn often enough to be learnt.
    counts = Counter(label for _, label in wordings)
    shares = list(accumulate(counts[label] ** -0.3 for _, label in wordings))

    errands = [each for each in wordings if each[1] in get_args(Errand)]

    def drawn(wording: str, label: str) -> Part:
        said = expand(wording, slots, "").replace(" 's", "'s")
        return _wrapped(Part(said.removesuffix("?"), label, "?" * said.endswith("?")), slots)

    def draw() -> list[Part]:
        if random.random() < 0.16:
            return [_wrapped(random.choice(said_so), slots)]
        if random.random() < 0.12:
            return [_wrapped(random.choice(facts), slots)]
        source = random.choices([stated, asked, None], [0.33, 0.27, 0.4])[0]
        if source:
            return [_wrapped(part, slots) for part in random.choice(source)]
        return [drawn(*random.choices(wordings, cum_weights=shares)[0])]

    for _ in range(count):
        parts = draw()
        # What only its mark makes a question must stand alone, or any last clause would be one.
        while random.random() < 0.35 and not any(part.mark for part in parts):
            before = random.choice(stated) if random.random() < 0.5 else draw()
            joined = bool(parts) and parts[0].label in get_args(Errand) and random.random() < 0.6
            before = [drawn(*random.choice(errands))] if joined else before
            if joined or (parts and parts[0].label in ASKING and random.random() < 0.3):
                parts = [parts[0]._replace(text=f"<frame and> {parts[0].text}"), *parts[1:]]
            parts = [part for part in before if not part.mark] + parts
        if parts and 0 < len((example := _run_on(parts)).words) <= MAX_WORDS:
            yield example
