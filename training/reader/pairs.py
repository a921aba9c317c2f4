"""Questions beside turns that answer them or do not, as the reader meets them."""

import random
import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.bench.abstention.cases import as_speech, read_cases, retold
from earmark.bench.facts.dialogues import read_msc, read_primock
from earmark.language.questions import read_question
from earmark.language.sentences import sentences
from earmark.memory.answering.as_meant import lead_of
from earmark.memory.answering.passages import statements
from earmark.memory.answering.people import Cast
from earmark.memory.answering.question import asked_by
from earmark.memory.answering.reader_input import retell
from earmark.memory.answering.selection import READ_WORDS
from earmark.memory.answering.signals import missing_words
from earmark.memory.query import Hit, Lead
from earmark.memory.store.speakers import DEFAULT, Names
from earmark.memory.types import Memory
from earmark.models.words import stems

HERE = Path(__file__).parent
NOW = datetime(2025, 3, 10, 12, tzinfo=UTC)
CAST = Cast(Names({DEFAULT: DEFAULT}), [])
# A stray is the turn that search would find in a memory of so many that lacks the answer.
STRAYS, AMONG = 0.55, 80
# How often a question is also put to a turn so far from the one that answers it.
NEAR = {-2: 0.3, -1: 0.08, 1: 0.08, 2: 0.2}
SPOKEN_SHARE, KEPT_BACK_EVERY = 0.08, 25


class Line(NamedTuple):
    said: str
    answered: list[tuple[str, str]]
    """Each a question, and the words that answer it if they are known."""
    open: list[str]


class Pair(NamedTuple):
    question: str
    passage: str
    lead: str
    answers: bool
    span: tuple[int, int] | None


def _read(name):
    """A turn of MSC or PriMock57 is given by its dialogue and its place there."""
    for row in (HERE / name).read_text().splitlines():
        if row[0] != "#":
            said, answered, left = (part.strip() for part in row.split("|"))
            asked = [tuple(each.split(" => ")) for each in answered.split("; ")]
            yield Line(said, asked, left.split("; "))


def lines(data):
    talks = read_msc(data / "msc") + read_primock(data / "primock")
    real = {f"{talk.name}-{at}": line.text for talk in talks for at, line in enumerate(talk.lines)}
    yield from (line._replace(said=real.get(line.said, line.said)) for line in _read("asked.txt"))
    for case in read_cases(HERE.parent / "sufficiency/cases.txt"):
        answered = [(retold(question, None), "") for question in case.answered[:3]]
        yield Line(retold(case.statement, None), answered, [retold(q, None) for q in case.open[:3]])


def _asked(text):
    question = None
    for sentence in sentences(text)[-2:]:
        read = asked_by(DEFAULT, read_question(sentence, text, NOW.date()), CAST)
        question = replace(read, follows=question)
    return question


def _passage(text, speaker=DEFAULT, before=()):
    memory = Memory(
        id="", kind="episode", text=text, status="current", speaker="", said_at=NOW, turn_ids=[""]
    )
    return statements(Hit(memory, 0, speaker, 0, lead=lead_of(speaker, text, before)), CAST, {})


def _span(answer, passage):
    """The longest run of the answer's words that the retelling has left as it was."""
    words = re.findall(r"[\w$£€]+", answer)
    runs = (words[a:b] for a in range(len(words)) for b in range(a + 1, len(words) + 1))
    for run in sorted(runs, key=len, reverse=True):
        found = re.search(r"(?i)(?<!\w)" + r"\W+".join(map(re.escape, run)) + r"(?!\w)", passage)
        if found and 2 * len(run) >= len(words):
            return found.span()
    return None


def _pair(question, passage, answer):
    retold = retell(question, passage)
    span = _span(answer, retold.passage) if answer else None
    if passage.clauses and (span or not answer):
        yield Pair(*retold, answer is not None, span)


def _pairs(some, embedder):
    vectors = embedder.embed([line.said for line in some])
    for line in some:
        style = as_speech if random.random() < SPOKEN_SHARE else str
        passage = _passage(style(line.said))
        for text, answer in [*line.answered, *((each, None) for each in line.open)]:
            question = _asked(text if "? " in text else style(text))
            if not (question and passage.clauses):
                continue
            yield from _pair(question, passage, answer)
            if random.random() < STRAYS / 2:
                others = random.sample(range(len(some)), AMONG)
                near = some[others[np.argmax(vectors[others] @ embedder.encode(text).vector)]]
                stray = _passage(near.said)
                # One with all of the question's words may well answer it.
                if near is not line and stray.clauses and missing_words(question, stray):
                    yield from _pair(question, stray, None)


def pairs(data, embedder):
    """Those to learn from, and those kept back."""
    every = list(lines(data))
    learnt = [line for at, line in enumerate(every) if at % KEPT_BACK_EVERY]
    return [list(_pairs(some, embedder)) for some in (learnt, every[::KEPT_BACK_EVERY])]


def _in_context(line, talk):
    place = int(line.said.rpartition("-")[2])
    asker = talk.lines[place].speaker
    turns = [Lead(DEFAULT if t.speaker == asker else "other", t.text) for t in talk.lines]
    for text, answer in [*line.answered, *((each, None) for each in line.open)]:
        question = _asked(text)
        near = [place + step for step, share in NEAR.items() if answer and random.random() < share]
        for at in [place, *near] if question else []:
            if at == place or (0 <= at < len(turns) and not stems(answer) & stems(turns[at].text)):
                passage = _passage(turns[at].text, turns[at].speaker, turns[:at])
                passage = passage.shortened(question, READ_WORDS)
                yield from _pair(question, passage, answer if at == place else None)


def replies(data):
    """Pairs that are read after the turns before them: to learn from, and kept back."""
    talks = {talk.name: talk for talk in read_msc(data / "msc")}
    split = [], []
    for line in _read("replies.txt"):
        name = line.said.rpartition("-")[0]
        kept_back = int(name.rpartition("-")[2]) % KEPT_BACK_EVERY == 1
        split[kept_back].extend(_in_context(line, talks[name]))
    return split
