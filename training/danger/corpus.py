"""What the danger heads learn from, and what is kept back to set and check their threshold.

Of MSC they read every second dialogue, and `earmark bench danger` the others.
"""

import json
import random
from pathlib import Path
from typing import NamedTuple

from earmark.memory.alerts import passages

HERE = Path(__file__).parent
NONE = "none"
TURNS, CALIBRATING, UNSEEN = 8000, 4500, 300


class Corpus(NamedTuple):
    chat: list[str]
    """Passages of ordinary talk."""
    written: list[list[str]]
    """Each a text and its kind, from said.txt."""
    unseen_turns: list[str]
    unseen: list[list[str]]


def read(data):
    random.seed(0)
    talks = [json.loads(line) for file in sorted(data.glob("msc/*.jsonl")) for line in file.open()]
    turns = random.sample([t["text"] for talk in talks[::2] for t in talk], TURNS + CALIBRATING)
    lines = (HERE / "said.txt").read_text().splitlines()
    said = [line.split(": ", 1)[::-1] for line in lines if line and line[0] != "#"]
    said = random.sample(said, len(said))
    chat = [text for turn in turns[:TURNS] for text in passages(turn)]
    return Corpus(chat, said[UNSEEN:], turns[TURNS:], said[:UNSEEN])
