"""Trains the head of earmark/models/borrowed.py, in ten minutes of one core. Needs torch.

PYTHONPATH=training python training/questions/train_borrowed.py DATA

DATA holds msc/, primock/ and goemotions/. With --score, it only measures the shipped head.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from draw import HERE
from draw_acts import facts_told, punctuated, written
from layers import batched, export, upper_minilm
from torch import nn
from torch.nn import functional

from earmark.models.borrowed import HEAD, Borrowed
from earmark.models.hub import ModelCache
from earmark.models.word_states import WIDTH, WordStates
from earmark.models.words import split_words
from earmark.settings import Settings

EXAMPLES, MAX_WORDS, BATCH = 32_000, 56, 24
_MARKED = re.compile(r"(.*?)([{\[])(.+?)[}\]](.*)")


class Example(NamedTuple):
    words: list[str]
    borrowed: list[bool]


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = upper_minilm()
        self.output = nn.Linear(WIDTH - 2, 1)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """A recogniser's capitals must make no difference."""
        return self.output(self.layers(states[..., :-2]))


def marked(name: str) -> list[tuple[str, ...]]:
    """For each line: what leads in, the bracket, the words in it, and what follows."""
    lines = (HERE / name).read_text().splitlines()[1:]
    return [found.groups() for found in map(_MARKED.fullmatch, lines) if found]


def rambling() -> list[str]:
    """The turns that teach relations, without their marks."""
    files = (HERE.parent / f"relations/{name}.txt" for name in ("rambling", "people", "pronouns"))
    lines = (line for file in files for line in file.read_text().splitlines()[1:])
    return [re.sub(r"<\S+ ([^>]*)>", r"\1", line) for line in lines]


def examples(data: Path) -> Iterator[Example]:
    """Other statements take the marked one's place, so that only its setting tells."""
    turns = [t for source in written(data, held_out=False).values() for t in source if '"' not in t]
    real = [each for turn in turns for each in punctuated(turn)]
    own = [each for each in real if re.fullmatch(r"(I|My|We)\b[^?]{12,70}", each)]
    facts = [f"{part.text}." for part in facts_told()]
    lines, chatty = marked("borrowed.txt"), rambling()

    def aside() -> str:
        return random.choice(random.choice([real, chatty, chatty]))

    def statements() -> str:
        said = [random.choice(random.choice([own, facts])) for _ in range(random.choice([1, 1, 2]))]
        return said[0][:-1] + random.choice([", ", " and "]) + said[1] if said[1:] else said[0]

    for _ in range(EXAMPLES):
        if random.random() < 0.1:
            parts = [(random.choice(turns), False)]
        elif random.random() < 0.38:
            # The written lines must not be told from real talk by their style alone.
            parts = [
                (random.choice([aside, aside, statements])(), False)
                for _ in range(random.randint(1, 3))
            ]
        else:
            lead, bracket, inside, rest = random.choice(lines)
            if random.random() < 0.5:
                inside = statements()[:-1] + inside[-1] * (not inside[-1].isalnum())
            parts = [(lead, False), (inside, bracket == "{"), (rest, False)]
            parts[:0] = [(aside(), False)] * (random.random() < 0.25)
            has_ended = bracket == "[" or bool(rest.strip())
            parts += [(aside(), False)] * (has_ended and random.random() < 0.3)
        lost = random.choices([",:;.?!", ",:", ":", ""], [0.25, 0.1, 0.1, 0.55])[0]
        said = [(w.text, mark) for text, mark in parts for w in split_words(text)]
        said = [(word, mark) for word, mark in said if word not in lost or not lost]
        if 0 < len(said) <= MAX_WORDS:
            yield Example(*map(list, zip(*said, strict=True)))


def train(rows: list[tuple[torch.Tensor, list[bool]]]) -> Head:
    head, batches = Head(), batched(rows, BATCH)
    groups = [{"params": part.parameters()} for part in (head.layers, head.output)]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [3e-4, 3e-3], len(batches), pct_start=0.08, anneal_strategy="linear"
    )
    for batch in batches:
        odds = head(torch.stack([states for states, _ in batch]).float())[..., 0]
        truth = torch.tensor([marks for _, marks in batch]).float()
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(odds, truth).backward()
        nn.utils.clip_grad_norm_(head.parameters(), 1)
        optimiser.step()
        schedule.step()
    return head


def score(data: Path, borrowed: Borrowed) -> None:
    counts = Counter()
    for lead, bracket, inside, rest in marked("borrowed_held_out.txt"):
        middle = len(lead) + len(inside) // 3
        spans = borrowed.spans(lead + inside + rest)
        counts[bracket, any(start <= middle < end for start, end in spans)] += 1
    for bracket, name in (("{", "borrowed"), ("[", "own but alike")):
        print(f"Held out, {name}: {counts[bracket, True]} marked, {counts[bracket, False]} not")
    for name, turns in written(data, held_out=True).items():
        share = sum(bool(borrowed.spans(turn)) for turn in turns) / len(turns)
        print(f"{name}: marked words in {share:.2%} of {len(turns)} turns")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--score", action="store_true")
    arguments = parser.parse_args()
    states = WordStates(ModelCache(Settings().models))
    if not arguments.score:
        random.seed(0)
        torch.manual_seed(0)
        torch.set_num_threads(1)
        drawn = examples(arguments.data)
        rows = [(torch.tensor(states(each.words)).half(), each.borrowed) for each in drawn]
        export(train(rows), WIDTH, ["odds"], HEAD)
    score(arguments.data, Borrowed(states))


if __name__ == "__main__":
    main()
