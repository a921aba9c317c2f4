"""Says held-out dialogues to a fresh memory, and scores the facts that it stores."""

import json
import tempfile
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from rich.console import Console
from rich.table import Table

from earmark.bench.facts import scoring
from earmark.bench.facts.dialogues import Dialogue
from earmark.bench.facts.scoring import Drawn
from earmark.memory import MemoryBank
from earmark.memory.assemble import load_text_models, open_core
from earmark.settings import Settings

_MONDAY = datetime(2025, 3, 3, 10, tzinfo=UTC)
_SAMPLED = {"MSC": 200, "PriMock57": 100}
_SHOWN_BEFORE = 2


async def run(
    settings: Settings,
    sets: dict[str, list[Dialogue]],
    verdicts: Path,
    unjudged: Path | None,
    console: Console,
) -> None:
    with tempfile.TemporaryDirectory() as data:
        # Feelings take half of the time, and change no fact.
        mine = settings.model_copy(update={"data": Path(data), "emotion": False})
        async with open_core(mine, load_text_models(settings)) as core:
            bank = MemoryBank(core)
            drawn = {
                name: [fact for dialogue in dialogues for fact in await _draw(bank, dialogue)]
                for name, dialogues in sets.items()
            }
    matches = Table("A fact keeps a note if it holds", "MSC notes kept", "Facts that keep a note")
    for name, strictly in (("more than half of its words", True), ("half of its words", False)):
        shares = scoring.agreement(sets["MSC"], drawn["MSC"], strictly)
        matches.add_row(name, *(f"{share:.3f}" for share in shares))
    console.print(matches)
    judged = scoring.read_verdicts(verdicts)
    samples = {name: scoring.sample(facts, _SAMPLED[name]) for name, facts in drawn.items()}
    table = Table("", "Turns", "Facts", "Sampled", "Judged", "True, standalone, right person")
    for name, facts in samples.items():
        good = [judged[fact.key] for fact in facts if fact.key in judged]
        counts = (sum(len(d.lines) for d in sets[name]), len(drawn[name]), len(facts), len(good))
        table.add_row(name, *map(str, counts), f"{sum(good) / len(good):.1%}" if good else "")
    console.print(table)
    waiting = [fact for facts in samples.values() for fact in facts if fact.key not in judged]
    if waiting:
        console.print(f"{len(waiting)} sampled facts have no verdict. --unjudged writes them out.")
    if unjudged:
        _write(unjudged, waiting)


async def _draw(bank: MemoryBank, dialogue: Dialogue) -> list[Drawn]:
    """A consultation's doctor asks the questions, and so takes the assistant's part."""
    turns = [
        {"id": f"t{number}", "text": line.text, "at": _MONDAY + timedelta(seconds=10 * number)}
        | ({"role": "assistant"} if line.speaker == "doctor" else {"speaker": line.speaker})
        | {"session": "talk"}
        for number, line in enumerate(dialogue.lines)
    ]
    await bank.remember_many(dialogue.name, turns, wait=True)
    facts = await bank.memories(dialogue.name, "all")
    return [Drawn(dialogue, int(fact.turn_ids[0][1:]), fact.text) for fact in facts]


def _write(path: Path, facts: Sequence[Drawn]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for fact in facts:
            lines = fact.dialogue.lines[max(0, fact.line - _SHOWN_BEFORE) : fact.line + 1]
            said = [f"{line.speaker}: {line.text}" for line in lines]
            print(json.dumps({"key": fact.key, "fact": fact.text, "said": said}), file=file)
