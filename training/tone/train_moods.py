"""Trains the head for moods of earmark/models/tone.py, in five minutes of one core. Needs torch.

PYTHONPATH=training python training/tone/train_moods.py
"""

import random
from collections import Counter

import corpus
import torch
from layers import batched, export, upper_minilm
from torch import nn
from torch.nn import functional

from earmark.models.hub import ModelCache
from earmark.models.minilm import load_minilm
from earmark.models.tone import MOOD_HEAD, MOODS, Tone, states
from earmark.settings import Settings

WIDTH, EPOCHS, BATCH = 384, 3, 24
LABELS = (corpus.NO_MOOD, *MOODS)


class Head(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = upper_minilm()
        self.output = nn.Linear(WIDTH, len(LABELS))

    def forward(self, x):
        return self.output(self.layers(x).mean(1))


def train(rows):
    head, batches = Head(), [batch for _ in range(EPOCHS) for batch in batched(rows, BATCH)]
    groups = [{"params": part.parameters()} for part in (head.layers, head.output)]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [2e-4, 3e-3], len(batches), pct_start=0.08, anneal_strategy="linear"
    )
    for batch in batches:
        scores = head(torch.stack([each for each, _ in batch]))
        truth = torch.tensor([LABELS.index(label) for _, label in batch])
        optimiser.zero_grad()
        functional.cross_entropy(scores, truth, label_smoothing=0.03).backward()
        nn.utils.clip_grad_norm_(head.parameters(), 1)
        optimiser.step()
        schedule.step()
    return head


def score(tone, kept_back):
    """Plain sympathy, which "low" gets, fits any bad mood."""
    counts = Counter()
    for text, mood in kept_back:
        said, felt = tone.mood(text) or corpus.NO_MOOD, mood != corpus.NO_MOOD
        fits = said == mood or (said == "low" and felt and mood != "glad")
        counts[felt, "fits" if fits else "passed over" if said == corpus.NO_MOOD else "jars"] += 1
    print("Kept back, with a mood or without:", sorted(counts.items()))


def main():
    random.seed(0)
    torch.manual_seed(0)
    (moods, kept_back), (talk, talk_kept_back) = corpus.moods(), corpus.moods("moods_in_talk.txt")
    model = load_minilm(ModelCache(Settings().models))
    rows = [(torch.tensor(states(text, model)), label) for text, label in (*moods, *talk)]
    export(train(rows), WIDTH, ["moods"], MOOD_HEAD)
    score(Tone(model), kept_back)
    score(Tone(model), talk_kept_back)


if __name__ == "__main__":
    main()
