"""Short questions about stored facts, spoken by synthetic voices over the socket."""

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import soxr
from rich.console import Console
from rich.table import Table

from earmark.bench.cases import case_lines
from earmark.bench.live import clips
from earmark.bench.live.caller import Caller
from earmark.clients.endpoint import Endpoint, user_path
from earmark.errors import Unavailable
from earmark.language.numbers import in_digits
from earmark.memory.conversations import new_id
from earmark.models.audio import RATE
from earmark.models.hub import ModelCache
from earmark.models.voice import Voice, load_voice
from earmark.settings import Settings
from earmark.text import bare_words

VOICES = [f"en_US-{name}-medium" for name in ("ljspeech", "john", "kristin", "norman")]


@dataclass(frozen=True)
class Question:
    text: str
    answer: str | None
    """Words that a right answer holds. None if memory cannot know."""

    def verdict(self, reply: str) -> str:
        if reply.startswith("Sorry, I didn't catch"):
            return "asked again"
        if not reply or reply.startswith(("I don't know", "Got it", "I can't do that")):
            return "no answer"
        right = self.answer and in_digits(self.answer).lower() in in_digits(reply).lower()
        return "right" if right else "wrong"


def read(path: Path) -> tuple[list[str], list[Question]]:
    statements, questions = [], []
    for _, line in case_lines(path):
        if line.startswith("- "):
            questions.append(Question(line[2:], None))
        else:
            statement, *asked = line.split(" | ")
            statements.append(statement)
            questions += [Question(*each.split(" = ")) for each in asked]
    return statements, questions


async def run(
    settings: Settings, endpoint: Endpoint, rounds: int, tuning: bool, console: Console
) -> None:
    statements, questions = read(
        Path(__file__).with_name(f"{'tuning' if tuning else 'held_out'}.txt")
    )
    voices = [_voice(name, settings) for name in VOICES]
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    transcripts = []
    for shift in range(rounds):
        user = new_id("bench")
        told = {"turns": [{"text": text} for text in statements]}
        await endpoint.request("POST", user_path(user, "/turns?wait=true"), json=told)
        for question in questions if shift == 0 else ():
            asked = {"question": question.text}
            typed = await endpoint.request("POST", user_path(user, "/ask"), json=asked)
            tally[_row(question, "typed")][question.verdict(typed["answer"])] += 1
        for number, question in enumerate(questions, shift):
            heard, reply = await _ask(endpoint, user, voices[number % len(voices)], question.text)
            verdict = question.verdict(reply)
            tally[_row(question, "spoken")][verdict] += 1
            transcripts.append((question.text, heard))
            if verdict == "wrong" or (question.answer and verdict != "right"):
                exact = bare_words(heard) == bare_words(question.text)
                console.print(
                    f"{question.text} -> {'' if exact else heard} -> {reply}", markup=False
                )
    verdicts = ["right", "wrong", "no answer", "asked again"]
    table = Table("questions", "asked", *verdicts, title="Short questions, percent")
    for row, counts in sorted(tally.items()):
        shares = (f"{100 * counts[verdict] / counts.total():.1f}" for verdict in verdicts)
        table.add_row(row, str(counts.total()), *shares)
    table.caption = f"Word error rate of the live pass: {clips.word_error_rate(transcripts):.1f}"
    console.print(table)


def _row(question: Question, how: str) -> str:
    return f"{'answerable' if question.answer else 'unanswerable'}, {how}"


def _voice(name: str, settings: Settings) -> Voice:
    if voice := load_voice(name, ModelCache(settings.models)):
        return voice
    raise Unavailable("The questions are spoken by Piper: pip install '.[voice]'")


async def _ask(endpoint: Endpoint, user: str, voice: Voice, text: str) -> tuple[str, str]:
    """What was heard, and the reply. Piper says a sentence a little differently each time."""
    speech = soxr.resample(await asyncio.to_thread(voice.speak, text), voice.rate, RATE)
    caller = Caller(endpoint, user, real_time=False, detection="semantic_vad", modality="text")
    turns = await caller.call([clips.silence(0.5), speech, clips.silence(1)])
    return " ".join(turn.text for turn in turns), turns[-1].reply if turns else ""
