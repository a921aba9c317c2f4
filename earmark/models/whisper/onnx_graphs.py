"""Writes a Transformers checkpoint of Whisper as two ONNX graphs with 8-bit weights, with no torch.

The encoder takes a window of any length. The decoder takes tokens with their positions and a mask,
so that one call can extend several alternatives of a transcript, which share their beginnings.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors import safe_open

from earmark.models.arrays import TINY, Floats

# Without VNNI, x86 adds products of bytes in 16 bits, which weights of 8 bits would overflow.
_WEIGHT_LEVELS = 63
_MICROSOFT = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}


def write_graphs(source: Path, into: Path) -> None:
    config = json.loads((source / "config.json").read_text())
    with safe_open(source / "model.safetensors", "numpy") as weights:
        onnx.save(_encoder(_Graph(weights), config), into / "encoder.onnx")
        onnx.save(_decoder(_Graph(weights), config), into / "decoder.onnx")


def _encoder(graph: "_Graph", config: dict[str, Any]) -> onnx.ModelProto:
    """Gives the states, then each decoder layer's keys and values for them."""
    x = graph.input("mel", np.float32, 3)
    for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
        weights = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
        x = graph.op("Gelu", graph.op("Conv", x, *weights, pads=[1, 1], strides=[stride]))
    length = graph.op("Shape", x, start=2)
    positions = graph.op("Slice", graph.weight("encoder.embed_positions.weight"), [0], length)
    x = graph.op("Add", graph.op("Transpose", x, perm=[0, 2, 1]), positions)
    for layer in range(config["encoder_layers"]):
        name = f"encoder.layers.{layer}"
        normal = graph.norm(x, f"{name}.self_attn_layer_norm")
        qkv = graph.linear(normal, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        mixed = graph.op("MultiHeadAttention", *qkv, num_heads=config["encoder_attention_heads"])
        x = graph.op("Add", x, *graph.linear(mixed, f"{name}.self_attn.out_proj"))
        x = graph.feed_forward(x, name)
    x = graph.norm(x, "encoder.layer_norm")
    graph.output("states", x)
    for layer in range(config["decoder_layers"]):
        names = (f"decoder.layers.{layer}.encoder_attn.{part}_proj" for part in "kv")
        for part, value in zip("kv", graph.linear(x, *names), strict=True):
            split = graph.heads(value, config["decoder_attention_heads"])
            graph.output(f"audio_{part}{layer}", split)
    return graph.model()


def _decoder(graph: "_Graph", config: dict[str, Any]) -> onnx.ModelProto:
    """Gives the next token's log probabilities after each `wanted` token, then the grown cache."""
    heads = config["decoder_attention_heads"]
    tokens, positions, wanted = (
        graph.input(name, np.int64, 1) for name in ("tokens", "positions", "wanted")
    )
    mask, audio_bias, token_bias = (
        graph.input(name, np.float32, rank)
        for name, rank in (("mask", 2), ("audio_bias", 1), ("token_bias", 1))
    )
    embeddings = graph.weight("decoder.embed_tokens.weight")
    rows, scales = _quantised(embeddings, 127)
    x = graph.op("Cast", graph.op("Gather", rows, tokens), to=onnx.TensorProto.FLOAT)
    x = graph.op("Mul", x, graph.op("Gather", scales[:, None], tokens))
    placed = graph.op("Gather", graph.weight("decoder.embed_positions.weight"), positions)
    x = graph.op("Add", x, placed)
    scale = np.array((config["d_model"] // heads) ** -0.5, np.float32)

    def attend(x: str, name: str, query: str, keys: str, values: str, bias: str) -> str:
        query = graph.heads(graph.op("Mul", query, scale), heads)
        scores = graph.op("MatMul", query, graph.op("Transpose", keys, perm=[0, 2, 1]))
        mixed = graph.op("MatMul", graph.op("Softmax", graph.op("Add", scores, bias)), values)
        joined = graph.op("Reshape", graph.op("Transpose", mixed, perm=[1, 0, 2]), [0, -1])
        return graph.op("Add", x, *graph.linear(joined, f"{name}.out_proj"))

    grown = {}
    for layer in range(config["decoder_layers"]):
        name = f"decoder.layers.{layer}"
        normal = graph.norm(x, f"{name}.self_attn_layer_norm")
        query, *new = graph.linear(normal, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        for part, value in zip("kv", new, strict=True):
            past = graph.input(f"text_{part}{layer}", np.float32, 3)
            grown[part, layer] = graph.op("Concat", past, graph.heads(value, heads), axis=1)
        x = attend(x, f"{name}.self_attn", query, grown["k", layer], grown["v", layer], mask)
        normal = graph.norm(x, f"{name}.encoder_attn_layer_norm")
        (query,) = graph.linear(normal, f"{name}.encoder_attn.q_proj")
        keys, values = (graph.input(f"audio_{part}{layer}", np.float32, 3) for part in "kv")
        x = graph.feed_forward(
            attend(x, f"{name}.encoder_attn", query, keys, values, audio_bias), name
        )
    x = graph.norm(graph.op("Gather", x, wanted), "decoder.layer_norm")
    logits = graph.op("Add", graph.product(x, embeddings), token_bias)
    graph.output("next", graph.op("LogSoftmax", logits))
    for (part, layer), value in grown.items():
        graph.output(f"grown_{part}{layer}", value)
    return graph.model()


def _quantised(rows: Floats, levels: int) -> tuple[NDArray[np.int8], Floats]:
    scales = (np.abs(rows).max(axis=1) / levels + TINY).astype(np.float32)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class _Graph:
    """A graph under construction. A value is its name."""

    def __init__(self, weights: Any) -> None:
        self._weights = weights
        self._graph = helper.make_graph([], "whisper", [], [])

    def weight(self, name: str) -> Floats:
        return np.asarray(self._weights.get_tensor(f"model.{name}"), np.float32)

    def input(self, name: str, kind: type, rank: int) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._graph.input.append(helper.make_tensor_value_info(name, element, [None] * rank))
        return name

    def output(self, name: str, value: str) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))

    def op(self, kind: str, *inputs: str | NDArray[Any] | list[int], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"{kind}{len(self._graph.node)}"
        domain = "com.microsoft" if kind in _MICROSOFT else ""
        self._graph.node.append(
            helper.make_node(kind, names, [result], domain=domain, **attributes)
        )
        return result

    def norm(self, x: str, name: str) -> str:
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", x, gain, bias)

    def product(self, x: str, matrix: Floats, *bias: Floats) -> str:
        rows, scales = _quantised(matrix, _WEIGHT_LEVELS)
        return self.op("DynamicQuantizeMatMul", x, rows.T, scales, "", *bias)

    def linear(self, x: str, *names: str) -> list[str]:
        # Whisper's key projections have no bias.
        biases = ([] if "k_proj" in name else [self.weight(f"{name}.bias")] for name in names)
        return [
            self.product(x, self.weight(f"{name}.weight"), *bias)
            for name, bias in zip(names, biases, strict=True)
        ]

    def feed_forward(self, x: str, name: str) -> str:
        (wide,) = self.linear(self.norm(x, f"{name}.final_layer_norm"), f"{name}.fc1")
        return self.op("Add", x, *self.linear(self.op("Gelu", wide), f"{name}.fc2"))

    def heads(self, x: str, count: int) -> str:
        """(positions, width) as (heads, positions, a head's width), which is 64 in every size."""
        return self.op("Transpose", self.op("Reshape", x, [-1, count, 64]), perm=[1, 0, 2])

    def model(self) -> onnx.ModelProto:
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(self._graph, opset_imports=versions, ir_version=8)

    def _constant(self, value: NDArray[Any] | list[int]) -> str:
        name = f"constant{len(self._graph.initializer)}"
        array = np.array(value, np.int64) if isinstance(value, list) else value
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name
