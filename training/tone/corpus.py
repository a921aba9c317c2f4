"""What the danger heads learn from, and what is kept back to set and check their threshold.

Of MSC they learn from every second dialogue, and `earmark bench danger` reads the others.
"""

import json
import random
import re
import runpy
from pathlib import Path
from typing import NamedTuple

from earmark.memory.alerts import passages

HERE = Path(__file__).parent
NONE, NO_MOOD = "none", "neutral"
TURNS, CALIBRATING, UNSEEN = 7500, 5000, 400
COMMENTS, DRAWS_A_WORDING = 8000, 14
_GRAVE = re.compile(r"(?i)suicid|kill|\bdie|dead|dying|overdos|myself|depress|alive|\bhelp|\[")


class Corpus(NamedTuple):
    chat: list[str]
    """Passages of ordinary talk."""
    written: list[list[str]]
    """Each a text and its kind, from said.txt."""
    unseen_turns: list[str]
    unseen: list[list[str]]


def _shuffled(name):
    lines = (HERE / name).read_text().splitlines()
    said = [line.split(": ", 1)[::-1] for line in lines if line and line[0] != "#"]
    return random.sample(said, len(said))


def moods(name="moods.txt"):
    """Texts and their moods: those to learn from, and those kept back."""
    said = _shuffled(name)
    return said[UNSEEN:], said[:UNSEEN]


def asked():
    """Other heads' questions about medicines and health, which come close to an overdose."""
    text = (HERE.parent / "reader/asked.txt").read_text()
    every = sorted(set(re.findall(r"[|;?] (\w[^|;?]*\?)", text)))
    every += re.findall(r"(?m)^\w+: (.*)$", (HERE.parent / "relations/sets.txt").read_text())
    return [
        each for each in every if re.search(r"\b(How (much|many)|tak\w+|dose|on\?|f[ae]ll)", each)
    ]


def drawn(chat):
    """(text, kind), from the grammar."""
    short = [text.rstrip(".") for text in chat if 3 < len(text.split()) < 9 and "?" not in text]
    grammar = runpy.run_path(str(HERE.parent / "questions/draw.py"))
    slots = grammar["read_rules"]([HERE / "wordings.txt"]) | {"chat": short}
    frames = ["@"] * 5 + ["{lead} , @", "{lead} @", "{chat} and @", "@ , {chat}"]
    for slot in [name for name in slots if name.startswith("is.")]:
        for wording in slots[slot]:
            framed = (random.choice(frames).replace("@", wording) for _ in range(DRAWS_A_WORDING))
            for text in sorted({grammar["expand"](each, slots, "") for each in framed}):
                yield text.replace(" ,", random.choice([",", ""])), slot[3:]


def comments(data):
    """What people wrote of themselves in GoEmotions, less any that may really tell of danger."""
    rows = (data / "goemotions/train.tsv").read_text(encoding="utf-8").splitlines()
    said = (row.partition("\t")[0] for row in rows)
    own = [text for text in said if re.search(r"\bI\b", text) and not _GRAVE.search(text)]
    return random.sample(own, COMMENTS)


def read(data):
    random.seed(0)
    talks = [json.loads(line) for file in sorted(data.glob("msc/*.jsonl")) for line in file.open()]
    turns = random.sample([t["text"] for talk in talks[::2] for t in talk], TURNS + CALIBRATING)
    said = _shuffled("said.txt")
    chat = [text for turn in turns[:TURNS] for text in passages(turn)]
    others = [turn["text"] for talk in talks[1::2] for turn in talk]
    return Corpus(chat, said[UNSEEN:], turns[TURNS:] + others, said[:UNSEEN])
