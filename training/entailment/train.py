"""Tunes the adapter of earmark/models/entailment.py, in 15 minutes of two cores. Needs torch.

    PYTHONPATH=training python training/entailment/train.py DATA

It learns whether later words outdate earlier ones, and what a memory answers to a yes-or-no
question. Turns of Multi-Session Chat (Xu et al. 2022) in DATA's msc/, between which next to nothing
changes, teach it to leave ordinary talk alone.
"""

import random
import sys
import zlib
from itertools import combinations
from pathlib import Path

import numpy as np
import torch
from layers import DENSE, UPPER, Layer, LowRank, batched, checkpoint
from torch import nn

from earmark.bench.abstention.cases import as_speech
from earmark.bench.facts.dialogues import read_msc
from earmark.language import grammar
from earmark.models.encoder import Encoder
from earmark.models.entailment import ADAPTER, MAX_TOKENS, REPO, as_question, as_statement
from earmark.models.hub import ModelCache
from earmark.settings import Settings

HERE = Path(__file__).parent
# Which of the model's contradiction, entailment and neutral each label allows.
NO, YES, OPEN, STANDS = (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 1, 1)
BATCH, RATE, EPOCHS, KEPT_BACK_EVERY = 24, 1e-3, 2, 12
SPOKEN_SHARE, LONGEST = 0.06, 25


def lines(name):
    return [line.split(" | ") for line in (HERE / name).read_text().splitlines()[1:]]


def changes(name):
    """Like every source: a key that keeps related rows together, two texts and a label."""
    for label, earlier, later in lines(name):
        yield earlier, later, as_statement(earlier), NO if label in ("ended", "replace") else STANDS


def verdicts():
    for said, *questions in lines("verdicts.txt"):
        for label, question in (each.split(": ", 1) for each in questions):
            yield said, said, as_question(question), {"no": NO, "yes": YES, "open": OPEN}[label]


def share_a_word(*texts):
    first, second = (set(grammar.content_stems(grammar.spoken_words(text))) for text in texts)
    return bool(first & second)


def lives():
    for life in (HERE / "../facts/lives.txt").read_text().split("\n= ")[1:]:
        name, *told = life.strip().splitlines()
        current = {}
        for number, text, *marked in (line.split(" | ") for line in told):
            ended = [n.strip() for part in marked for n in part.split(",")]
            yield from (
                (name, text, as_statement(current.pop(n)), NO) for n in ended if n in current
            )
            near = [old for old in current.values() if share_a_word(old, text)]
            if near and (ended or random.random() < 0.2):
                yield name, text, as_statement(random.choice(near)), STANDS
            current[number] = text


def ordinary(msc):
    for dialogue in (each for each in read_msc(msc) if not each.held_out):
        first = dialogue.lines[0].speaker
        said = [line.text for line in dialogue.lines if line.speaker == first]
        short = [text for text in said if len(text.split()) <= LONGEST and "?" not in text]
        pairs = [pair for pair in combinations(short, 2) if share_a_word(*pair)]
        for earlier, later in random.sample(pairs, min(1, len(pairs))):
            yield dialogue.name, later, as_statement(earlier), STANDS


class Judge(nn.Module):
    def __init__(self, weights):
        super().__init__()
        self.layers = nn.Sequential(*(Layer(weights, number, 1e-5) for number in UPPER))
        self.layers.requires_grad_(False)
        for layer in self.layers:
            for own in DENSE:
                setattr(layer, own, LowRank(getattr(layer, own)))
        self.weights = weights

    def forward(self, batch):
        x = self.layers(torch.stack([row[0] for row in batch]).float())[:, 0]
        return self.dense("out_proj", self.dense("dense", x).tanh()).log_softmax(1)

    def dense(self, name, x):
        return (
            x @ self.weights[f"classifier.{name}.weight"].T
            + self.weights[f"classifier.{name}.bias"]
        )

    def adapter(self):
        return {
            f"{layer.name}.{name}.{part}": matrix.weight.T.detach().half().contiguous().numpy()
            for layer in self.layers
            for own, name in DENSE.items()
            for part, matrix in getattr(layer, own).named_children()
            if part != "dense"
        }


def row(lower, premise, hypothesis, label):
    if random.random() < SPOKEN_SHARE:
        premise, hypothesis = as_speech(premise), as_speech(hypothesis) + hypothesis[-1]
    return torch.tensor(lower.states(lower.tokenizer.encode(premise, hypothesis))).half(), label


def train(judge, rows):
    batches = [batch for _ in range(EPOCHS) for batch in batched(rows, BATCH)]
    optimiser = torch.optim.AdamW([p for p in judge.parameters() if p.requires_grad], RATE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, RATE, len(batches), pct_start=0.06, anneal_strategy="linear"
    )
    for batch in batches:
        allowed = torch.tensor([label for _, label in batch]).bool()
        loss = -judge(batch).masked_fill(~allowed, -1e4).logsumexp(1).sum()
        optimiser.zero_grad()
        (loss / BATCH).backward()
        nn.utils.clip_grad_norm_(judge.parameters(), 1)
        optimiser.step()
        schedule.step()


@torch.no_grad()
def score(judge, name, rows):
    batches = batched(rows, BATCH)
    chances = torch.cat([judge(batch).exp() for batch in batches])
    labels = [label for batch in batches for _, label in batch]
    for at, (word, wanted) in enumerate((("no", NO), ("yes", YES))[: 1 + (YES in labels)]):
        truth = torch.tensor([label == wanted for label in labels])
        for cut in (0.5, 0.7, 0.9):
            said = chances[:, at] > cut
            print(
                f"{name}, {word} over {cut}: {(said & truth).sum()} of {truth.sum()} found,"
                f" {(said & ~truth).sum()} of {(~truth).sum()} wrongly",
                flush=True,
            )


def main(data):
    random.seed(0)
    torch.manual_seed(0)
    lower = Encoder(REPO, ModelCache(Settings().models), max_tokens=MAX_TOKENS, layers=UPPER[0])
    sources = {
        "Turns": changes("changes.txt"),
        "Facts": changes("../facts/pairs.txt"),
        "Lives": lives(),
        "Ordinary talk": ordinary(data / "msc"),
        "Questions": verdicts(),
    }
    learnt, kept_back = [], {name: [] for name in sources}
    for name, source in sources.items():
        for key, *pair in source:
            kept = zlib.crc32(key.encode()) % KEPT_BACK_EVERY == 0
            (kept_back[name] if kept else learnt).append(row(lower, *pair))
    judge = Judge(checkpoint(REPO))
    train(judge, learnt)
    for name, rows in kept_back.items():
        score(judge, name, rows)
    np.savez_compressed(ADAPTER, **judge.adapter())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
