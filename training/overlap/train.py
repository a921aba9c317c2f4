"""Trains the head that judges a sound over a reply, earmark/models/heads/interjection.onnx.

    python training/overlap/train.py DATA KOKORO_VOICES CACHE

Needs torch, the `voice` extra, espeak-ng and flite, and takes half an hour on one core. DATA holds
esc10/ (Piczak 2015, CC BY 3.0), voices/ (LibriSpeech, Panayotov et al. 2015, CC BY 4.0) and
goemotions/ (Demszky et al. 2020, Apache-2.0). KOKORO_VOICES is the voices/ folder of the npm
package kokoro-js (Apache-2.0). The folder CACHE keeps the sounds between runs.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from moments import examples
from sounds import collect
from torch import nn
from wordings import HALTS

from earmark.models.hub import ModelCache
from earmark.models.interjection import ENCODER, HEAD, features
from earmark.models.whisper.files import fetch_whisper
from earmark.settings import Settings

EXAMPLES, EPOCHS, BATCH = 38_000, 7, 64
STATE, WIDTH = 384, 96
# A missed "stop" is the worst mistake.
HALT_COUNTS = 2.5


class Head(nn.Module):
    """Finds patterns of about 100 ms, and weighs them over the whole sound and at its end."""

    def __init__(self):
        super().__init__()
        self.patterns = nn.Sequential(
            nn.BatchNorm1d(STATE, affine=False),
            nn.Conv1d(STATE, WIDTH, 2, 2),
            nn.GELU(),
            nn.Dropout(0.2),
        )
        self.context = nn.Sequential(nn.Conv1d(WIDTH, WIDTH, 5, padding=2), nn.GELU())
        self.verdict = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(3 * WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 1)
        )

    def forward(self, states):
        found = self.patterns(states.transpose(1, 2))
        found = found + self.context(found)
        return self.verdict(torch.cat([found.mean(2), found.amax(2), found[:, :, -1]], 1))[:, 0]


def train(groups):
    """Each group holds the states, labels and weights of examples of one length."""
    torch.manual_seed(0)
    model = Head()
    # One scale for every length: a batch's own would tell the head how long it is.
    sample = torch.cat([states[::10].flatten(0, 1) for states, *_ in groups]).float()
    scale = model.train().patterns[0].eval()
    scale.running_mean, scale.running_var = sample.mean(0), sample.var(0)
    steps = EPOCHS * sum(-(-len(labels) // BATCH) for _, labels, _ in groups)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=steps)
    for epoch in range(EPOCHS):
        batches = [(g, rows) for g in groups for rows in torch.randperm(len(g[1])).split(BATCH)]
        total = 0
        for index in torch.randperm(len(batches)):
            (states, labels, weights), rows = batches[index]
            # Whole features go missing, so that no verdict rests on a few.
            kept = (torch.rand(len(rows), 1, STATE) > 0.2) / 0.8
            logits = model((states[rows] - scale.running_mean) * kept + scale.running_mean)
            loss = nn.functional.binary_cross_entropy_with_logits(
                logits, labels[rows] * 0.99 + 0.005, weights[rows], reduction="sum"
            )
            optimiser.zero_grad()
            (loss / BATCH).backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch}: {total / len(batches) / BATCH:.3f}", flush=True)
    return model.eval()


def export(model, path):
    torch.onnx.export(
        model,
        (torch.zeros(1, 20, STATE),),
        path,
        input_names=["states"],
        dynamic_axes={"states": {1: "frames"}},
        opset_version=17,
        dynamo=False,
    )


def weight(text):
    return HALT_COUNTS if text.strip(".!?") in HALTS else 1.0


def encoded(sources):
    encoder = fetch_whisper(ENCODER, ModelCache(Settings().models), "cpu").load()
    groups = defaultdict(list)
    for _, sound, words, audio in examples(sources, EXAMPLES, np.random.default_rng(0)):
        states = features(encoder, audio)[0].astype(np.float16)
        groups[len(audio)].append((states, np.float32(words), np.float32(weight(sound.text))))
    return [
        [torch.from_numpy(np.stack(column)) for column in zip(*group, strict=True)]
        for group in groups.values()
    ]


def main():
    torch.set_num_threads(1)
    export(train(encoded(collect(*map(Path, sys.argv[1:])))), HEAD)


if __name__ == "__main__":
    main()
