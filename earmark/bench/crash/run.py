"""The kills, and the comparison with a server that got the same turns and was left in peace."""

import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark.bench.crash import eraser
from earmark.bench.crash.eraser import Erasure
from earmark.bench.crash.victim import started
from earmark.bench.crash.writer import Writer, client
from earmark.clients.progress import meter
from earmark.memory.assemble import TextModels, load_text_models
from earmark.memory.types import MAX_TURNS
from earmark.settings import Settings

_WRITERS = 4
# A life is measured in turns, so that a slow machine is put through the same as a fast one.
_MOST_TURNS_IN_A_LIFE = 10
_JITTER_S = 0.03
_EVERY_NTH_KILL_AT_START = 10
_EVERY_NTH_KILL_IN_ERASURE = 5


@dataclass(frozen=True)
class Outcome:
    load: dict[str, int]
    faults: dict[str, int]


@dataclass(frozen=True)
class State:
    """What a server holds for one writer once its work is done."""

    turns: Counter[tuple[str, str]]
    derived: Counter[tuple[Any, ...]]
    pending: int
    found: set[str]
    """Those of the last turns before each kill that a search for their words finds."""


def run(settings: Settings, kills: int, seed: int) -> Outcome:
    models, chance = load_text_models(settings), random.Random(seed)
    writers = [Writer(f"writer{n}", random.Random(chance.random())) for n in range(_WRITERS)]
    with tempfile.TemporaryDirectory() as folder, meter("crash") as progress:
        # Whatever is configured, it writes to its own folder and nowhere else.
        local = dict.fromkeys(("llm_model", "retention_days", "database_url", "qdrant_url"))
        killed, spared = (
            settings.model_copy(update={"data": Path(folder) / name, **local})
            for name in ("killed", "spared")
        )
        start_s, erasures = 0.0, Counter[str]()
        for number in range(1, kills + 1):
            progress("killing", number / kills)
            if number % _EVERY_NTH_KILL_IN_ERASURE == 2:
                erasure = Erasure.numbered(number, chance)
                erasures.update(_kill_during(erasure, killed, models, writers, chance))
            elif number % _EVERY_NTH_KILL_AT_START:
                start_s = _kill_under_load(killed, models, writers, chance)
            else:
                with started(killed, models):
                    time.sleep(chance.uniform(0, start_s))
        with started(killed, models) as server:
            server.wait_until_ready()
            for writer in writers:
                with client(server.url, writer.user) as http:
                    writer.post(http, wait=True)
            after = [_state(server.url, writer) for writer in writers]
        with started(spared, models) as server:
            server.wait_until_ready()
            expected: list[Any] = []
            for writer in writers:
                progress("repeating without kills", len(expected) / len(writers))
                _send_all(server.url, writer)
                expected.append(_state(server.url, writer))
    outcome = compare(kills, writers, after, expected)
    outcome.load.update({name: erasures[name] for name in eraser.LOAD})
    outcome.faults.update({name: erasures[name] for name in eraser.FAULTS})
    return outcome


def _kill_during(
    erasure: Erasure,
    settings: Settings,
    models: TextModels,
    writers: list[Writer],
    chance: random.Random,
) -> Counter[str]:
    with ThreadPoolExecutor(len(writers) + 1) as pool, started(settings, models) as server:
        server.wait_until_ready()
        erasure.tell(server.url)
        writing = [pool.submit(writer.write_until_killed, server.url) for writer in writers]
        erasing = pool.submit(erasure.erase_until_killed, server.url)
        erasure.wait_until_under_way(settings.data, erasing, chance)
    for ended in (*writing, erasing):
        ended.result()
    erasure.note_kill(settings.data)
    with started(settings, models) as server:
        server.wait_until_ready()
        return erasure.check(server.url, settings.data)


def _kill_under_load(
    settings: Settings, models: TextModels, writers: list[Writer], chance: random.Random
) -> float:
    """Gives the time that the server took to start."""
    began = time.monotonic()
    # The threads end before the next fork.
    with ThreadPoolExecutor(len(writers)) as pool, started(settings, models) as server:
        server.wait_until_ready()
        start_s = time.monotonic() - began
        enough = _acknowledged(writers) + chance.randint(1, _MOST_TURNS_IN_A_LIFE)
        writing = [pool.submit(writer.write_until_killed, server.url) for writer in writers]
        while _acknowledged(writers) < enough and not any(job.done() for job in writing):
            time.sleep(_JITTER_S / 3)
        time.sleep(chance.uniform(0, _JITTER_S))
    for ended in writing:
        ended.result()
    return start_s


def _acknowledged(writers: list[Writer]) -> int:
    return sum(len(writer.acknowledged) for writer in writers)


def _send_all(url: str, writer: Writer) -> None:
    with client(url, writer.user) as http:
        for start in range(0, len(writer.acknowledged), MAX_TURNS):
            http.post(
                "/turns?wait=true", json={"turns": writer.acknowledged[start : start + MAX_TURNS]}
            )


def _state(url: str, writer: Writer) -> State:
    with client(url, writer.user) as http:
        export = http.get("/export").json()
        found = {
            id
            for id, turn in writer.last_before_kills.items()
            for memory in http.post("/recall", json={"query": turn["text"]}).json()["memories"]
            if id in memory["turn_ids"]
        }
    columns = {
        "facts": ("text", "status"),
        "fact_sources": ("relation",),
        "links": ("text",),
        "feelings": ("quote",),
    }
    turn_ids = {turn["key"]: turn["id"] for turn in export["turns"]}
    derived = Counter(
        (table, turn_ids[row["turn"]], *(row[name] for name in names))
        for table, names in columns.items()
        for row in export[table]
    )
    turns = Counter((turn["id"], turn["text"]) for turn in export["turns"])
    return State(turns, derived, len(export["jobs"]), found)


def compare(
    kills: int, writers: list[Writer], after: list[State], expected: list[State]
) -> Outcome:
    faults: dict[str, int] = Counter()
    for writer, state, reference in zip(writers, after, expected, strict=True):
        sent = Counter((turn["id"], turn["text"]) for turn in writer.acknowledged)
        faults["Acknowledged turns lost"] += (sent - state.turns).total()
        faults["Turns doubled"] += (state.turns - sent).total()
        faults["Jobs left unfinished"] += state.pending
        faults["Facts, links and feelings missing"] += (reference.derived - state.derived).total()
        faults["Facts, links and feelings extra"] += (state.derived - reference.derived).total()
        faults["Last turns before a kill missing from the index"] += len(
            reference.found - state.found
        )
    load = {
        "Kills": kills,
        "Turns acknowledged": _acknowledged(writers),
        "Turns sent again after a kill": sum(writer.resent for writer in writers),
        "Facts, links and feelings compared": sum(state.derived.total() for state in expected),
        "Last turns before a kill searched for": sum(len(state.found) for state in expected),
    }
    return Outcome(load, dict(faults))
