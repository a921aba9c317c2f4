"""The upper layers of a BERT or RoBERTa checkpoint in torch, to be tuned on the lower's states."""

import random
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from earmark.models.hub import download

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
UPPER, HEADS, RANK = (3, 4, 5), 12, 16
DENSE = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
}
NORMS = {"first_norm": "attention.output.LayerNorm", "second_norm": "output.LayerNorm"}


def checkpoint(repo):
    with TemporaryDirectory() as folder:
        download(repo, ["model.safetensors"], Path(folder))
        weights = load_file(Path(folder) / "model.safetensors")
        return {name.removeprefix("roberta."): value.clone() for name, value in weights.items()}


class Layer(nn.Module):
    def __init__(self, weights, number, epsilon=1e-12):
        super().__init__()
        self.name = f"encoder.layer.{number}"
        for own, name in (DENSE | NORMS).items():
            state = {part: weights[f"{self.name}.{name}.{part}"] for part in ("weight", "bias")}
            shape = state["weight"].shape
            module = nn.Linear(*shape[::-1]) if own in DENSE else nn.LayerNorm(shape, epsilon)
            module.load_state_dict(state)
            self.add_module(own, module)

    def forward(self, x):
        parts = (self.query(x), self.key(x), self.value(x))
        split = (each.reshape(x.shape[0], -1, HEADS, x.shape[2] // HEADS) for each in parts)
        seen = functional.scaled_dot_product_attention(*(each.transpose(1, 2) for each in split))
        x = self.first_norm(x + self.mix(seen.transpose(1, 2).flatten(2)))
        return self.second_norm(x + self.narrow(functional.gelu(self.widen(x))))


class LowRank(nn.Module):
    def __init__(self, dense):
        super().__init__()
        self.dense = dense
        dense.weight.requires_grad_(False)
        self.down = nn.Linear(dense.in_features, RANK, bias=False)
        self.up = nn.Linear(RANK, dense.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x):
        return self.dense(x) + self.up(self.down(x))


def upper_minilm():
    weights = checkpoint(MINILM)
    return nn.Sequential(nn.Dropout(0.1), *(Layer(weights, number) for number in UPPER))


def batched(rows, size):
    """Of rows that begin with their states. Each batch has one length, so none needs padding."""
    by_length = defaultdict(list)
    for each in random.sample(rows, len(rows)):
        by_length[len(each[0])].append(each)
    batches = [g[at : at + size] for g in by_length.values() for at in range(0, len(g), size)]
    return random.sample(batches, len(batches))


def export(head, width, outputs, path, notes=None):
    with TemporaryDirectory() as folder:
        full = Path(folder) / "full.onnx"
        torch.onnx.export(
            head.eval(),
            (torch.zeros(1, 9, width),),
            full,
            input_names=["states"],
            output_names=outputs,
            dynamic_axes={"states": {1: "length"}},
            opset_version=17,
            dynamo=False,
        )
        # Seven bits, so that processors without VNNI do not saturate.
        quantize_dynamic(full, path, per_channel=True, reduce_range=True)
    exported = onnx.load(path)
    onnx.helper.set_model_props(exported, notes or {})
    onnx.save(exported, path)
