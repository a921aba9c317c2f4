"""Trains the planner's head and its gate, earmark/models/heads/questions.*. Needs torch.

    python training/questions/train.py GOEMOTIONS_TRAIN_TSV

The labelled questions come from the grammar in this folder. GoEmotions (Demszky et al. 2020,
Apache-2.0) adds real topics, real statements, and real questions that need no plan.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import onnx
import torch
from draw import Example, examples, read_slots
from torch import nn
from torch.nn import functional

from earmark.language.plans.planner import ORDINARY, features, terms
from earmark.models.hub import ModelCache
from earmark.models.question_head import HEAD, OUTPUTS
from earmark.models.word_states import WIDTH, WordStates
from earmark.models.words import stem
from earmark.settings import Settings

NARROW, MEMORY, BATCH, EPOCHS, RATE = 112, 96, 64, 4, 4e-3
UNSCORED = -100
GATE_MISSES, GATE_TERM_SEEN = 0.002, 8


class Head(nn.Module):
    """A recurrent layer over the words. The plan is read from the words around the topic."""

    def __init__(self, width: int, sizes: dict[str, int]) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout(0.2), nn.Linear(width, NARROW), nn.ReLU())
        self.both_ways = nn.GRU(NARROW, MEMORY, batch_first=True, bidirectional=True)
        self.placed = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * MEMORY + NARROW, 160), nn.ReLU())
        self.part, self.want, self.operation = (
            nn.Linear(160, sizes[name]) for name in ("part", "want", "operation")
        )

    def forward(self, words: torch.Tensor):
        alone = self.narrow(words)
        placed = self.placed(torch.cat([self.both_ways(alone)[0], alone], -1))
        pooled = placed.amax(1)
        return self.want(pooled), self.operation(pooled), self.part(placed)


def batches(rows: list[tuple]) -> list[list[tuple]]:
    """Of questions of one length, so that nothing is padded."""
    by_length = defaultdict(list)
    for row in random.sample(rows, len(rows)):
        by_length[len(row[0])].append(row)
    found = [g[at : at + BATCH] for g in by_length.values() for at in range(0, len(g), BATCH)]
    return random.sample(found, len(found))


def train(rows: list[tuple], sizes: dict[str, int]) -> Head:
    head = Head(rows[0][0].shape[1], sizes)
    steps = [batch for _ in range(EPOCHS) for batch in batches(rows)]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, len(steps), pct_start=0.08)
    for step, batch in enumerate(steps):
        words, *targets = (torch.from_numpy(np.array(each)) for each in zip(*batch, strict=True))
        words = words.float()
        # A word that keeps only its classes teaches the head to trust the vocabulary.
        words[..., :WIDTH] *= torch.rand(*words.shape[:2], 1) > 0.05
        losses = [
            functional.cross_entropy(
                logits.flatten(0, -2), target.flatten(), reduction="sum", label_smoothing=0.02
            )
            for logits, target in zip(head(words), targets, strict=True)
        ]
        optimiser.zero_grad()
        ((losses[0] + losses[1] + losses[2] / 4) / BATCH).backward()
        nn.utils.clip_grad_norm_(head.parameters(), 2)
        optimiser.step()
        schedule.step()
        if step % 400 == 0:
            print(step, "of", len(steps), [f"{x.item() / len(batch):.2f}" for x in losses])
    return head.eval()


def train_gate(drawn: list[Example]) -> dict[str, float]:
    """Weights whose sum is above zero for all but `GATE_MISSES` of the planned questions."""
    bags = [terms([stem(word) for word in each.words]) for each in drawn]
    seen = Counter(term for bag in bags for term in bag)
    known = {t: n for n, t in enumerate(sorted(t for t in seen if seen[t] >= GATE_TERM_SEEN))}
    held = [(row, known[term]) for row, bag in enumerate(bags) for term in bag if term in known]
    rows, columns = torch.tensor(held).T
    planned = torch.tensor([each.want != ORDINARY for each in drawn])
    weights = torch.zeros(len(known), requires_grad=True)
    optimiser = torch.optim.Adam([weights], 0.1, weight_decay=1e-4)

    def sums(kept: float) -> torch.Tensor:
        each = weights[columns] * (torch.rand(len(columns)) < kept)
        return torch.zeros(len(drawn)).index_add(0, rows, each)

    for _ in range(150):
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(sums(0.85), planned.float()).backward()
        optimiser.step()
    least = sums(1)[planned].quantile(GATE_MISSES).item()
    print(f"The gate passes {(sums(1)[~planned] > least).float().mean():.0%} of the ordinary")
    gate = dict(zip(known, weights.tolist(), strict=True))
    gate[""] -= least
    return {term: round(weight, 2) for term, weight in gate.items() if abs(weight) >= 0.02}


def export(head: Head, width: int, notes: dict[str, object], path: Path) -> None:
    torch.onnx.export(
        head,
        (torch.zeros(1, 9, width),),
        path,
        input_names=["words"],
        output_names=list(OUTPUTS),
        dynamic_axes={"words": {1: "length"}, "part": {1: "length"}},
        opset_version=17,
        dynamo=False,
    )
    exported = onnx.load(path)
    onnx.helper.set_model_props(exported, {name: json.dumps(each) for name, each in notes.items()})
    onnx.save(exported, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goemotions", type=Path)
    parser.add_argument("--output", type=Path, default=HEAD)
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    drawn = list(examples(read_slots(arguments.goemotions)))
    labels = {
        "want": sorted({each.want for each in drawn}),
        "operation": sorted({each.operation for each in drawn if each.operation}),
        "part": sorted({part for each in drawn for part in each.parts}),
    }
    print(len(drawn), "questions:", Counter(each.want for each in drawn))
    states = WordStates(ModelCache(Settings().models))
    rows = [
        (
            features(each.words, [stem(word) for word in each.words], states).astype(np.float16),
            labels["want"].index(each.want),
            labels["operation"].index(each.operation) if each.operation else UNSCORED,
            [labels["part"].index(part) if each.operation else UNSCORED for part in each.parts],
        )
        for each in drawn
    ]
    head = train(rows, {name: len(each) for name, each in labels.items()})
    export(head, rows[0][0].shape[1], labels | {"gate": train_gate(drawn)}, arguments.output)


if __name__ == "__main__":
    main()
