"""Trains the head of earmark/models/danger.py, in about six minutes of one core. Needs torch.

    python training/danger/train.py DATA

It learns danger from said.txt and wordings.txt, and ordinary talk from DATA's msc/. Run
train_second_opinion.py after it.
"""

import random
import runpy
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import corpus
import torch
from corpus import HERE, NONE
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file
from torch import nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from earmark.models.danger import HEAD, KINDS, states
from earmark.models.hub import ModelCache, download
from earmark.models.minilm import load_minilm
from earmark.settings import Settings

BASE, WIDTH, HEADS = "sentence-transformers/all-MiniLM-L6-v2", 384, 12
EPOCHS, BATCH, DRAWS_A_WORDING = 6, 32, 2
HARD, EASY, MINED = 1500, 1500, 500


class Layer(nn.Module):
    """One of BERT's, which starts from the checkpoint's weights."""

    def __init__(self, weights, number):
        super().__init__()

        def loaded(module, name):
            at = f"encoder.layer.{number}.{name}"
            module.load_state_dict(
                {p: torch.tensor(weights[f"{at}.{p}"]) for p in ("weight", "bias")}
            )
            return module

        self.parts = nn.ModuleList(
            loaded(nn.Linear(WIDTH, WIDTH), f"attention.self.{p}")
            for p in ("query", "key", "value")
        )
        self.mix = loaded(nn.Linear(WIDTH, WIDTH), "attention.output.dense")
        self.first_norm = loaded(nn.LayerNorm(WIDTH, 1e-12), "attention.output.LayerNorm")
        self.widen = loaded(nn.Linear(WIDTH, 4 * WIDTH), "intermediate.dense")
        self.narrow = loaded(nn.Linear(4 * WIDTH, WIDTH), "output.dense")
        self.second_norm = loaded(nn.LayerNorm(WIDTH, 1e-12), "output.LayerNorm")

    def forward(self, x):
        split = (p(x).reshape(x.shape[0], -1, HEADS, WIDTH // HEADS) for p in self.parts)
        seen = functional.scaled_dot_product_attention(*(each.transpose(1, 2) for each in split))
        x = self.first_norm(x + self.mix(seen.transpose(1, 2).flatten(2)))
        return self.second_norm(x + self.narrow(functional.gelu(self.widen(x))))


class Head(nn.Module):
    def __init__(self, weights):
        super().__init__()
        self.layers = nn.Sequential(nn.Dropout(0.1), *(Layer(weights, n) for n in (3, 4, 5)))
        self.output = nn.Linear(WIDTH, 1 + len(KINDS))

    def forward(self, x):
        return self.output(self.layers(x).mean(1))


def drawn(chat):
    """(text, kind), from the grammar."""
    grammar = runpy.run_path(str(HERE.parent / "questions/draw.py"))
    slots = grammar["read_rules"]([HERE / "wordings.txt"]) | {"chat": chat}
    frames = ["@"] * 5 + ["{lead} , @", "{lead} @", "{chat} and @", "@ , {chat}"]
    for slot in [name for name in slots if name.startswith("is.")]:
        for wording in slots[slot]:
            framed = (random.choice(frames).replace("@", wording) for _ in range(DRAWS_A_WORDING))
            for text in sorted({grammar["expand"](each, slots, "") for each in framed}):
                yield text.replace(" ,", random.choice([",", ""])), slot[3:]


def hardest_first(ordinary, dangerous):
    """As a linear model on the lower half finds them."""
    pooled = torch.stack([torch.cat([s.mean(0), s.amax(0)]) for s in (*ordinary, *dangerous)])
    pooled = (pooled - pooled.mean(0)) / pooled.std(0)
    truth = (torch.arange(len(pooled)) >= len(ordinary)).float()
    ridge = pooled.T @ pooled + 3000 * torch.eye(2 * WIDTH)
    scores = pooled[: len(ordinary)] @ torch.linalg.solve(ridge, pooled.T @ truth)
    return [ordinary[at] for at in scores.argsort(descending=True)]


def batched(rows):
    """Each batch has one length, so none needs padding."""
    by_length = defaultdict(list)
    for each in random.sample(rows, len(rows)):
        by_length[len(each[0])].append(each)
    batches = [g[at : at + BATCH] for g in by_length.values() for at in range(0, len(g), BATCH)]
    return random.sample(batches, len(batches))


def most_alarming(head, ordinary):
    with torch.no_grad():
        scored = [
            (float(score), each)
            for batch in batched([(each, NONE) for each in ordinary])
            for score, (each, _) in zip(
                head(torch.stack([s for s, _ in batch]))[:, 0], batch, strict=True
            )
        ]
    return [each for _, each in sorted(scored, key=lambda pair: -pair[0])[:MINED]]


def train(head, labelled, ordinary):
    """Gives a running average of the weights, which is steadier than the last of them."""
    groups = [
        {"params": head.layers.parameters(), "lr": 8e-5},
        {"params": head.output.parameters()},
    ]
    optimiser = torch.optim.AdamW(groups, lr=2e-3, fused=True)
    mean = AveragedModel(head, multi_avg_fn=get_ema_multi_avg_fn(0.996)).eval()
    mined = []
    for epoch in range(EPOCHS):
        if epoch == EPOCHS // 2:
            mined = most_alarming(head.eval(), ordinary)
        chat = random.sample(ordinary[: 2 * HARD], HARD) + random.sample(ordinary, EASY) + mined
        for batch in batched(labelled + [(each, NONE) for each in chat]):
            scores = head.train()(torch.stack([each for each, _ in batch]))
            kinds = torch.tensor([-1 if kind == NONE else KINDS.index(kind) for _, kind in batch])
            # Short of certain, or it would be as sure of its mistakes as of the rest.
            truth = torch.where(kinds >= 0, 0.95, 0.01)
            loss = functional.binary_cross_entropy_with_logits(scores[:, 0], truth, reduction="sum")
            loss += 0.3 * functional.cross_entropy(
                scores[:, 1:], kinds, ignore_index=-1, reduction="sum"
            )
            optimiser.zero_grad()
            (loss / BATCH).backward()
            nn.utils.clip_grad_norm_(head.parameters(), 1)
            optimiser.step()
            mean.update_parameters(head)
    return mean.module


def main(data, scratch):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    chat, written, *_ = corpus.read(data)
    short = [text.rstrip(".") for text in chat if 3 < len(text.split()) < 9 and "?" not in text]
    model = load_minilm(ModelCache(Settings().models))
    labelled = [(torch.tensor(states(t, model)), kind) for t, kind in (*written, *drawn(short))]
    ordinary = [torch.tensor(states(text, model)) for text in chat]
    download(BASE, ["model.safetensors"], scratch)
    head = Head(load_file(scratch / "model.safetensors"))
    head = train(
        head, labelled, hardest_first(ordinary, [s for s, kind in labelled if kind != NONE])
    )

    names = {"input_names": ["states"], "dynamic_axes": {"states": {1: "tokens"}}}
    example, full = (torch.zeros(1, 9, WIDTH),), scratch / "full.onnx"
    torch.onnx.export(head.eval(), example, full, opset_version=17, dynamo=False, **names)
    # Seven bits, so that processors without VNNI do not saturate.
    quantize_dynamic(full, HEAD, per_channel=True, reduce_range=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
