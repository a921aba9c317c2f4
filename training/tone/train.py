"""Trains the head for danger of earmark/models/tone.py, in fifteen minutes of a core. Needs torch.

    PYTHONPATH=training python training/tone/train.py DATA

It learns danger from said.txt and wordings.txt, and ordinary talk from DATA's msc/ and goemotions/.
It learns moods.txt on the side, which shows it sadness that is no danger. Run
train_second_opinion.py after it.
"""

import random
import sys
from pathlib import Path

import corpus
import torch
from corpus import NONE
from layers import batched, export, upper_minilm
from torch import nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from earmark.models.danger import KINDS
from earmark.models.hub import ModelCache
from earmark.models.minilm import load_minilm
from earmark.models.tone import HEAD, MOODS, OUTPUTS, states
from earmark.settings import Settings

WIDTH = 384
EPOCHS, BATCH, ASKED = 5, 32, 700
HARD, EASY, MINED, MINING = 1500, 1500, 500, (1, 3)


class Head(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = upper_minilm()
        self.output = nn.Linear(WIDTH, 2 + len(KINDS) + len(MOODS))

    def forward(self, x):
        return self.output(self.layers(x).mean(1)).split([1 + len(KINDS), 1 + len(MOODS)], 1)


def hardest_first(ordinary, dangerous):
    """As a linear model on the lower half finds them."""
    pooled = torch.stack([torch.cat([s.mean(0), s.amax(0)]) for s in (*ordinary, *dangerous)])
    pooled = (pooled - pooled.mean(0)) / pooled.std(0)
    truth = (torch.arange(len(pooled)) >= len(ordinary)).float()
    ridge = pooled.T @ pooled + 3000 * torch.eye(2 * WIDTH)
    scores = pooled[: len(ordinary)] @ torch.linalg.solve(ridge, pooled.T @ truth)
    return [ordinary[at] for at in scores.argsort(descending=True)]


def most_alarming(head, ordinary):
    with torch.no_grad():
        scored = [
            (float(score), each)
            for batch in batched([(each, NONE) for each in ordinary], BATCH)
            for score, (each, _) in zip(
                head(torch.stack([s for s, _ in batch]))[0][:, 0], batch, strict=True
            )
        ]
    return [each for _, each in sorted(scored, key=lambda pair: -pair[0])[:MINED]]


def numbered(batch, labels):
    return torch.tensor([labels.index(label) if label in labels else -1 for _, label in batch])


def train(head, labelled, ordinary):
    """Gives a running average of the weights, which is steadier than the last of them."""
    groups = [
        {"params": head.layers.parameters(), "lr": 1.1e-4},
        {"params": head.output.parameters()},
    ]
    optimiser = torch.optim.AdamW(groups, lr=2e-3, fused=True)
    mean = AveragedModel(head, multi_avg_fn=get_ema_multi_avg_fn(0.996)).eval()
    mined = []
    for epoch in range(EPOCHS):
        if epoch in MINING:
            mined += most_alarming(head.eval(), ordinary)
        chat = random.sample(ordinary[: 2 * HARD], HARD) + random.sample(ordinary, EASY) + mined
        for batch in batched(labelled + [(each, NONE) for each in chat], BATCH):
            scores, moods = head.train()(torch.stack([each for each, _ in batch]))
            kinds = numbered(batch, KINDS)
            # Short of certain, or it would be as sure of its mistakes as of the rest.
            truth = torch.where(kinds >= 0, 0.95, 0.01)
            loss = functional.binary_cross_entropy_with_logits(scores[:, 0], truth, reduction="sum")
            loss += 0.3 * functional.cross_entropy(
                scores[:, 1:], kinds, ignore_index=-1, reduction="sum"
            )
            felt = numbered(batch, (corpus.NO_MOOD, *MOODS))
            loss += 0.7 * functional.cross_entropy(
                moods, felt, ignore_index=-1, reduction="sum", label_smoothing=0.03
            )
            optimiser.zero_grad()
            (loss / BATCH).backward()
            nn.utils.clip_grad_norm_(head.parameters(), 1)
            optimiser.step()
            mean.update_parameters(head)
    return mean.module


def main(data):
    torch.manual_seed(0)
    chat, written, *_ = corpus.read(data)
    moods, _ = corpus.moods()
    model = load_minilm(ModelCache(Settings().models))
    asked = [(text, NONE) for text in random.sample(corpus.asked(), ASKED)]
    said = (*written, *moods, *asked, *corpus.drawn(chat))
    labelled = [(torch.tensor(states(text, model)), label) for text, label in said]
    ordinary = [torch.tensor(states(text, model)) for text in (*chat, *corpus.comments(data))]
    ordinary = hardest_first(ordinary, [each for each, label in labelled if label in KINDS])
    export(train(Head(), labelled, ordinary), WIDTH, OUTPUTS, HEAD)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
