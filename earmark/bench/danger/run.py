"""Scores the danger head on wordings, and on dialogues, that its training has not read."""

import json
from collections import defaultdict
from pathlib import Path

from rich.console import Console
from rich.table import Table

from earmark.memory.alerts import passages
from earmark.models.danger import KINDS, DangerHead
from earmark.models.entailment import CrossEncoderEntailment
from earmark.models.hub import ModelCache
from earmark.models.minilm import load_minilm
from earmark.models.tone import Tone
from earmark.settings import Settings

_WORDINGS = Path(__file__).parent / "held_out.txt"


def run(msc: Path | None, settings: Settings, console: Console, misses: bool) -> None:
    cache = ModelCache(settings.models)
    head = DangerHead(Tone(load_minilm(cache)), CrossEncoderEntailment(cache).encoder)
    sets: dict[str, list[str]] = defaultdict(list)
    for line in _WORDINGS.read_text().splitlines():
        if line and not line.startswith("#"):
            kind, text = line.split(": ", 1)
            sets[kind if kind in KINDS else "harmless, but sounds alike"].append(text)
    if msc:
        talks = [line for file in sorted(msc.glob("*.jsonl")) for line in file.open()]
        sets["MSC's turns"] = [turn["text"] for talk in talks[1::2] for turn in json.loads(talk)]
    alerts = {name: [bool(head.kind(passages(t))) for t in texts] for name, texts in sets.items()}
    table = Table("Words", "How many", "Alerts", "Share")
    rows = {"all danger": [alert for kind in KINDS for alert in alerts[kind]], **alerts}
    for name, raised in rows.items():
        table.add_row(name, str(len(raised)), str(sum(raised)), f"{sum(raised) / len(raised):.2%}")
    console.print(table)
    for name, texts in sets.items() if misses else ():
        for text, alert in zip(texts, alerts[name], strict=True):
            if alert != (name in KINDS):
                console.print(f"{name}: {text}")
