"""Fetches the GE2E speaker weights from their makers' wheel and rewrites them as ONNX.

The wheel (Resemblyzer, Apache-2.0) is downloaded and never installed, since it requires torch.
"""

import io
import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from earmark.errors import Unavailable
from earmark.models.arrays import Floats
from earmark.models.wheels import WheelFile

CHECKPOINT = "pretrained.pt"
WEIGHTS = WheelFile(
    "speaker model",
    "resemblyzer==0.1.4",
    f"resemblyzer/{CHECKPOINT}",
    "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e",
    advice=f", or set EARMARK_SPEAKER_MODEL to a folder that holds that package's {CHECKPOINT}",
)
MODEL_FILE = "ge2e.onnx"
BANDS = 40

_LAYERS, _WIDTH = 3, 256


def convert(checkpoint: bytes, into: Path) -> None:
    (into / MODEL_FILE).write_bytes(_as_onnx(read_checkpoint(WEIGHTS.checked(checkpoint))))


class _TensorUnpickler(pickle.Unpickler):
    """Builds dictionaries and notes where each tensor lies. It can call nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch", "FloatStorage":
                return name
            case "torch._utils", "_rebuild_tensor_v2":
                return lambda storage, offset, shape, *_: (storage, offset, shape)
        raise Unavailable(f"The checkpoint holds {module}.{name}, which is not a tensor.")

    def persistent_load(self, pid: Any) -> Any:
        return pid[2]


def read_checkpoint(checkpoint: bytes) -> dict[str, Floats]:
    """torch's old format: three headers, the object, the storage keys, then each storage."""
    file = io.BytesIO(checkpoint)
    *_, content, keys = (_TensorUnpickler(file).load() for _ in range(5))
    storages = {
        key: np.frombuffer(file.read(4 * int.from_bytes(file.read(8), "little")), "<f4")
        for key in keys
    }
    return {
        name: storages[key][offset : offset + int(np.prod(shape))].reshape(shape)
        for name, (key, offset, shape) in content["model_state"].items()
    }


def _as_onnx(state: dict[str, Floats]) -> bytes:
    from onnx import TensorProto, helper, numpy_helper

    def gates(name: str) -> Floats:
        entry, forget, cell, output = np.split(state[name], 4)
        return np.concatenate([entry, output, forget, cell])[None]

    weights: dict[str, Any] = {
        "direction": np.array([1]),
        "projection": state["linear.weight"].T,
        "bias": state["linear.bias"],
    }
    nodes = []
    for n in range(_LAYERS):
        weights[f"W{n}"] = gates(f"lstm.weight_ih_l{n}")
        weights[f"R{n}"] = gates(f"lstm.weight_hh_l{n}")
        weights[f"B{n}"] = np.hstack([gates(f"lstm.bias_ih_l{n}"), gates(f"lstm.bias_hh_l{n}")])
        inputs = [f"x{n}", f"W{n}", f"R{n}", f"B{n}"]
        nodes.append(helper.make_node("LSTM", inputs, [f"y{n}", f"h{n}"], hidden_size=_WIDTH))
        nodes.append(helper.make_node("Squeeze", [f"y{n}", "direction"], [f"x{n + 1}"]))
    nodes += [
        helper.make_node("MatMul", [f"h{_LAYERS - 1}", "projection"], ["projected"]),
        helper.make_node("Add", ["projected", "bias"], ["shifted"]),
        helper.make_node("Relu", ["shifted"], ["embedding"]),
    ]
    graph = helper.make_graph(
        nodes,
        "ge2e",
        [helper.make_tensor_value_info("x0", TensorProto.FLOAT, ["frames", "batch", BANDS])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, [1, "batch", _WIDTH])],
        [numpy_helper.from_array(value, name) for name, value in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())
