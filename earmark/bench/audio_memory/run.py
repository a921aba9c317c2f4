"""Builds each round's histories, and puts its questions to the VoxMem adapter."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import cycle
from pathlib import Path
from time import thread_time

from rich.console import Console
from rich.progress import track

from earmark.bench.audio_memory import script
from earmark.bench.audio_memory.grading import is_right
from earmark.bench.audio_memory.script import Conversation, Item
from earmark.bench.audio_memory.studio import Studio, Take
from earmark.bench.hearing.data import Data
from earmark.bench.voxmem.adapter import ABSTENTION, USER, Adapter
from earmark.bench.voxmem.messages import Message
from earmark.language.analysis import ConversationSoFar
from earmark.memory.assemble import MemoryCore
from earmark.memory.query import Timings
from earmark.memory.requests import RecallRequest
from earmark.models.hub import ModelCache
from earmark.settings import Settings

EARMARK, TRANSCRIPTS, ABSTAINS = "Earmark", "Transcripts only", "Always abstains"
SECONDS_PER_1K = 20
"""Whisper's encoder gives 50 tokens a second."""


@dataclass(frozen=True)
class Result:
    system: str
    length: int
    item: Item
    answerable: bool
    answer: str

    @property
    def right(self) -> bool:
        return is_right(self.item, self.answer) if self.answerable else self.answer == ABSTENTION


@dataclass(frozen=True)
class Ordinary:
    """What the planner did with a question that needs no plan."""

    cpu_ms: float
    taken_over: bool


def run(
    settings: Settings,
    data: Path,
    seeds: Sequence[int],
    lengths: Sequence[int],
    wordings: str,
    filler: int,
) -> tuple[list[Result], list[Ordinary]]:
    sounds = Data(data).sounds()
    studio = Studio(ModelCache(settings.models), settings.models / "audio-memory-takes", sounds)
    results: list[Result] = []
    ordinary: list[Ordinary] = []
    with closing(Adapter(settings)) as adapter:
        steps = [(seed, length) for seed in seeds for length in lengths]
        for seed, length in track(steps, "Listening", console=Console(stderr=True)):
            planned, items = script.plan_round(seed, sorted(sounds), wordings)
            history = filled(planned, script.filler(sorted(sounds), filler), length, studio)
            for system in [EARMARK, TRANSCRIPTS] if length == lengths[0] else [EARMARK]:
                for answerable in (True, False):
                    told = messages([c for c in history if answerable or not c.evidence], studio)
                    for item in items:
                        asked = [*told, _spoken(item.question, script.ASKED_AT, studio)]
                        answer = adapter.answer(asked, listens=system == EARMARK)
                        results.append(Result(system, length, item, answerable, answer))
                    if adapter.core and (system, length, answerable) == (
                        EARMARK,
                        lengths[-1],
                        True,
                    ):
                        ordinary += _ordinary(adapter.core)
    baseline = [result for result in results if result.system == TRANSCRIPTS]
    results += [Result(ABSTAINS, r.length, r.item, r.answerable, ABSTENTION) for r in baseline]
    return results, ordinary


def _ordinary(core: MemoryCore) -> Iterator[Ordinary]:
    for question in script.WORDINGS["ordinary"]:
        query = core.recaller.query(USER, RecallRequest(query=question))
        hits, began = core.search.search(query, Timings()), thread_time()
        analysis = core.recaller.analyser.analyse(question, ConversationSoFar(query.at.date()))
        finding = core.recaller.finder.find([], analysis.plan, query, hits)
        yield Ordinary((thread_time() - began) * 1000, finding is not None)


def filled(
    planned: list[Conversation], filler: Iterator[Conversation], length: int, studio: Studio
) -> list[Conversation]:
    """In order of time. A longer history holds all of a shorter one."""
    history = list(planned)
    seconds = sum(studio.seconds(take) for each in history for take in each.takes)
    while seconds < length * SECONDS_PER_1K:
        history.append(next(filler))
        seconds += sum(map(studio.seconds, history[-1].takes))
    return sorted(history, key=lambda conversation: conversation.at)


def messages(history: Sequence[Conversation], studio: Studio) -> list[Message]:
    replies = cycle(script.MATERIAL["replies"])
    return [
        message
        for conversation in history
        for place, take in enumerate(conversation.takes)
        for message in (
            _spoken(take, None if place else conversation.at, studio),
            {"role": "assistant", "content": next(replies)},
        )
    ]


def _spoken(take: Take, began: datetime | None, studio: Studio) -> Message:
    stamp = (
        [{"type": "text", "text": f"Session timestamp: {began:%Y-%m-%d %H:%M}"}] if began else []
    )
    audio = {"type": "audio", "audio": str(studio.record(take))}
    return {"role": "user", "content": [*stamp, audio]}
