"""Trains the built-in sound tagger, earmark/models/heads/sounds.onnx. Needs torch and onnx.

    python training/sounds/train.py DATA SPEECH

DATA holds esc10/ (Piczak 2015, CC BY 3.0) and voices/ (LibriSpeech, Panayotov et al. 2015,
CC BY 4.0). ESC-10's folds 4 and 5 stay unseen, for `earmark bench hearing`.

SPEECH holds more recordings of speech alone, without which the tagger learns those few voices by
heart, and takes a tick for a consonant in any other. The shipped weights heard 13 minutes of
Kokoro, Flite, and Piper's bryce and cori. `earmark bench audio-memory` speaks with none of them.
"""

import argparse
import json
from pathlib import Path

import onnx
import torch
from mixtures import Mixtures
from torch import nn
from torch.nn import functional

from earmark.models.hearing.sound_features import BANDS, sound_features

OUTPUT = Path(__file__).parents[2] / "earmark/models/heads/sounds.onnx"
PAIRS, ALONE = 11, 10


def block(conv: nn.Module) -> nn.Module:
    norm = nn.BatchNorm2d if isinstance(conv, nn.Conv2d) else nn.BatchNorm1d
    return nn.Sequential(conv, norm(conv.out_channels), nn.ReLU(inplace=True))


class Tagger(nn.Module):
    """Gives class logits, and an embedding of the background that ignores the speech."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.patterns = nn.Sequential(
            block(nn.Conv2d(2, 16, (4, 5), (2, 2), (1, 2), bias=False)),
            block(nn.Conv2d(16, 32, 3, (1, 2), 1, bias=False)),
            nn.MaxPool2d((2, 1)),
            block(nn.Conv2d(32, 48, 3, (1, 2), 1, bias=False)),
        )
        self.events = nn.Sequential(
            block(nn.Conv1d(48 * BANDS // 8, 128, 1, bias=False)),
            block(nn.Conv1d(128, 128, 5, padding=2, bias=False)),
        )
        self.summary = nn.Sequential(
            nn.Dropout(0.15), nn.Linear(256 + 2 * BANDS, 192), nn.BatchNorm1d(192), nn.ReLU()
        )
        self.classify = nn.Linear(192, classes)
        self.embed = nn.Linear(192, 64)

    def forward(self, logs: torch.Tensor, floors: torch.Tensor):
        planes = torch.stack([logs, logs - floors[:, 1:]], 1)
        patterns = self.patterns(planes.contiguous(memory_format=torch.channels_last))
        events = self.events(patterns.transpose(2, 3).flatten(1, 2))
        summary = self.summary(torch.cat([events.mean(2), events.amax(2), floors.flatten(1)], 1))
        return self.classify(summary), functional.normalize(self.embed(summary))


def pairing_loss(embeddings: torch.Tensor) -> torch.Tensor:
    """Each view of a sound must find the other, which is what lets users teach new sounds."""
    views = torch.arange(2 * PAIRS)
    similarity = embeddings[views] @ embeddings.T - 9 * torch.eye(2 * PAIRS, len(embeddings))
    return functional.cross_entropy(similarity / 0.12, views ^ 1)


def train(mixtures: Mixtures, steps: int) -> Tagger:
    model = Tagger(len(mixtures.classes) + 2).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=steps, pct_start=0.1
    )
    for step in range(steps):
        mels, labels = mixtures.batch(PAIRS, ALONE)
        logits, embeddings = model(*map(torch.from_numpy, sound_features(mels)))
        naming = functional.cross_entropy(logits, torch.from_numpy(labels), label_smoothing=0.05)
        pairing = pairing_loss(embeddings)
        optimiser.zero_grad()
        (naming + 0.4 * pairing).backward()
        optimiser.step()
        schedule.step()
        if step % 200 == 0:
            print(f"step {step}: naming {naming:.2f}, pairing {pairing:.2f}", flush=True)
    return model.eval()


def export(model: Tagger, labels: list[str], path: Path) -> None:
    torch.onnx.export(
        model,
        (torch.zeros(1, 100, BANDS), torch.zeros(1, 2, BANDS)),
        path,
        input_names=["logs", "floors"],
        output_names=["logits", "embedding"],
        dynamic_axes={"logs": {1: "frames"}},
        opset_version=17,
        dynamo=False,
    )
    exported = onnx.load(path)
    onnx.helper.set_model_props(exported, {"labels": json.dumps(labels)})
    onnx.save(exported, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("speech", type=Path)
    parser.add_argument("--folds", default="123")
    parser.add_argument("--steps", type=int, default=7500)
    parser.add_argument("--output", type=Path, default=OUTPUT)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    mixtures = Mixtures(arguments.data, arguments.speech, arguments.folds, seed=0)
    model = train(mixtures, arguments.steps)
    export(model, [*mixtures.classes, "none", "other"], arguments.output)


if __name__ == "__main__":
    main()
