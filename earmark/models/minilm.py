"""all-MiniLM-L6-v2 in two halves. The parser reads the lower and the embedder both, and as most
texts go to each of them, the lower runs only once.
"""

from collections.abc import Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from earmark.models.arrays import Floats
from earmark.models.encoder import load_tokenizer
from earmark.models.hub import ModelCache, download
from earmark.models.recent import Recent
from earmark.models.runtime import open_session

REPO = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256

_WEIGHTS = "onnx/model_quantized.onnx"
# The shipped heads were trained on this layer of this model, so it is not a setting.
_MIDDLE = "/encoder/layer.2/output/LayerNorm/Add_1_output_0"
_CACHED_TOKENS = 8_000


class MiniLM:
    """Safe to share between threads. Each half gives (tokens, width) for ids with both ends."""

    def __init__(self, cache: ModelCache) -> None:
        folder = cache.ensure(f"{REPO}-halves", _build)
        self.tokenizer = load_tokenizer(folder, MAX_TOKENS)
        self._lower = open_session(folder / "lower.onnx")
        self._upper = open_session(folder / "upper.onnx")
        self._recent: Recent[Floats] = Recent(_CACHED_TOKENS, len)

    def lower(self, ids: Sequence[int]) -> Floats:
        return self._recent.get(" ".join(map(str, ids)), lambda: self._run_lower(ids))

    def last(self, ids: Sequence[int]) -> Floats:
        feed = {_MIDDLE: self.lower(ids)[None], "attention_mask": np.ones((1, len(ids)), np.int64)}
        states: Floats = self._upper.run(None, feed)[0][0]
        return states

    def _run_lower(self, ids: Sequence[int]) -> Floats:
        batch = np.array([ids], np.int64)
        feed = {
            "input_ids": batch,
            "attention_mask": np.ones_like(batch),
            "token_type_ids": np.zeros_like(batch),
        }
        states: Floats = self._lower.run(None, feed)[0][0]
        states.flags.writeable = False
        return states


_LOADED: WeakKeyDictionary[ModelCache, MiniLM] = WeakKeyDictionary()


def load_minilm(cache: ModelCache) -> MiniLM:
    """All that is loaded through one `cache` shares one copy."""
    if cache not in _LOADED:
        _LOADED[cache] = MiniLM(cache)
    return _LOADED[cache]


def _build(folder: Path) -> None:
    import onnx
    from onnx.utils import Extractor

    download(REPO, [_WEIGHTS, "tokenizer.json"], folder)
    model = onnx.load(folder / _WEIGHTS)
    if all(value.name != _MIDDLE for value in model.graph.value_info):
        middle = onnx.helper.make_tensor_value_info(_MIDDLE, onnx.TensorProto.FLOAT, None)
        model.graph.value_info.append(middle)
    cut, inputs = Extractor(model), [node.name for node in model.graph.input]
    onnx.save(cut.extract_model(inputs, [_MIDDLE]), folder / "lower.onnx")
    upper = cut.extract_model([_MIDDLE, "attention_mask"], [model.graph.output[0].name])
    onnx.save(upper, folder / "upper.onnx")
    (folder / _WEIGHTS).unlink()
