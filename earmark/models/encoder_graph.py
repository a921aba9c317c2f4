"""Turns a BERT, RoBERTa or XLM-R checkpoint into an int8 ONNX graph, without torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file, save_file

from earmark.errors import Unavailable
from earmark.models.arrays import Floats

_MICROSOFT = "com.microsoft"
_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")
_ACTIVATIONS = {
    "gelu": ("Gelu", _MICROSOFT),
    "gelu_new": ("FastGelu", _MICROSOFT),
    "relu": ("Relu", ""),
}
# Seven bits, since eight overflow on processors without VNNI.
_LARGEST = 63
_TINY = 1e-12


def convert(
    source: Path, into: Path, layers: int | None, adapter: Path | None, adaptable: int
) -> None:
    """Writes encoder.onnx, the three tables whose rows sum to its input, and head.safetensors."""
    config = json.loads((source / "config.json").read_text())
    family = config.get("model_type")
    absolute = config.get("position_embedding_type", "absolute") == "absolute"
    if family not in _FAMILIES or config["hidden_act"] not in _ACTIVATIONS or not absolute:
        raise Unavailable(f"Earmark runs plain {', '.join(_FAMILIES)} encoders, not {family}.")
    stored = load_file(source / "model.safetensors")
    weights = {_plain_name(k): v.astype(np.float32, copy=False) for k, v in stored.items()}
    if adapter:
        _adapt(weights, adapter)
    # RoBERTa and its kin count positions from after the padding id.
    first = 0 if family == "bert" else config["pad_token_id"] + 1
    np.save(into / "words.npy", weights["embeddings.word_embeddings.weight"].astype(np.float16))
    np.save(into / "positions.npy", weights["embeddings.position_embeddings.weight"][first:])
    np.save(into / "types.npy", weights["embeddings.token_type_embeddings.weight"])
    head = {k: v for k, v in weights.items() if not k.startswith(("embeddings.", "encoder."))}
    save_file(head, into / "head.safetensors")

    graph = _Graph(weights, config["layer_norm_eps"], config["num_attention_heads"])
    states = graph.norm("embedded", "embeddings")
    depth = layers or config["num_hidden_layers"]
    for number in range(depth):
        graph.adaptable = number >= depth - adaptable
        states = graph.layer(states, f"encoder.layer.{number}", config["hidden_act"])
    shape: list[int | str] = [1, "tokens", config["hidden_size"]]
    inputs = [helper.make_tensor_value_info("embedded", TensorProto.FLOAT, shape), *graph.inputs]
    outputs = [helper.make_tensor_value_info(states, TensorProto.FLOAT, shape)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)],
        ir_version=8,
    )
    onnx.save(model, into / "encoder.onnx")


def _adapt(weights: dict[str, Floats], adapter: Path) -> None:
    """A matrix gains the product of its "up" and "down" (LoRA). Anything else is replaced."""
    with np.load(adapter) as file:
        tuned = {name: file[name].astype(np.float32) for name in file}
    for name, value in tuned.items():
        layer, _, part = name.rpartition(".")
        if part == "up":
            weights[f"{layer}.weight"] = weights[f"{layer}.weight"] + value @ tuned[f"{layer}.down"]
        elif part != "down":
            weights[name] = value


def _plain_name(key: str) -> str:
    key = key.removeprefix("bert.").removeprefix("roberta.")
    return key.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: dict[str, Floats], epsilon: float, heads: int) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.adaptable = False
        self._weights = weights
        self._epsilon = epsilon
        self._heads = heads

    def layer(self, states: str, at: str, activation: str) -> str:
        parts = self._dense(
            states, *(f"{at}.attention.self.{p}" for p in ("query", "key", "value"))
        )
        mixed = self._node("MultiHeadAttention", _MICROSOFT, parts, num_heads=self._heads)
        attended = self._node(
            "Add", "", [states, *self._dense(mixed, f"{at}.attention.output.dense")]
        )
        states = self.norm(attended, f"{at}.attention.output")
        wide = self._node(
            *_ACTIVATIONS[activation], self._dense(states, f"{at}.intermediate.dense")
        )
        fed = self._node("Add", "", [states, *self._dense(wide, f"{at}.output.dense")])
        return self.norm(fed, f"{at}.output")

    def norm(self, states: str, at: str) -> str:
        scale, bias = (self._weights[f"{at}.LayerNorm.{part}"] for part in ("weight", "bias"))
        inputs = [states, self._constant(scale), self._constant(bias)]
        return self._node("LayerNormalization", "", inputs, epsilon=self._epsilon)

    def _dense(self, states: str, *layers: str) -> list[str]:
        """Each token is scaled apart, or one with a huge value would round the others away."""
        sizes = self._node("Abs", "", [states])
        largest = self._node("ReduceMax", "", [sizes], axes=[-1])
        largest = self._node("Add", "", [largest, self._constant(np.array(_TINY, np.float32))])
        scaled, results = self._node("Div", "", [states, largest]), []
        for at in layers:
            weight = self._weights[f"{at}.weight"].T
            step = (np.abs(weight).max(axis=0) / _LARGEST + _TINY).astype(np.float32)
            rounded = np.round(weight / step).astype(np.int8)
            inputs = [scaled, self._constant(rounded), self._constant(step)]
            product = self._node("DynamicQuantizeMatMul", _MICROSOFT, inputs)
            product = self._node("Mul", "", [product, largest])
            bias = self._constant(self._weights[f"{at}.bias"])
            if self.adaptable:
                product = self._node("Add", "", [product, self._low_rank(states, at)])
            results.append(self._node("Add", "", [product, bias]))
        return results

    def _low_rank(self, states: str, at: str) -> str:
        """What an adapter adds, whose two matrices are given with each run."""
        wide, narrow = self._weights[f"{at}.weight"].shape
        shapes: dict[str, list[int | str]] = {"down": [narrow, "rank"], "up": ["rank", wide]}
        for part, shape in shapes.items():
            name = f"{at}.{part}"
            self.inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
            states = self._node("MatMul", "", [states, name])
        return states

    def _node(self, operator: str, domain: str, inputs: list[str], **attributes: Any) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(
            helper.make_node(operator, inputs, [name], None, None, domain, None, **attributes)
        )
        return name

    def _constant(self, value: NDArray[np.generic]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name
