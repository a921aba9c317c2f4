"""Text to vectors: one for the whole text, and one for each of its tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from earmark.errors import Unavailable
from earmark.models import minilm
from earmark.models.arrays import Floats
from earmark.models.encoder import Encoder, fingerprint, load_tokenizer
from earmark.models.hub import ModelCache, download, list_files
from earmark.models.recent import Recent
from earmark.models.runtime import open_session

MAX_TOKENS = minilm.MAX_TOKENS
# The index reads a batch of turns before the background steps do, and this holds them till then.
# It comes to 25 MB for MiniLM.
_CACHED_TOKENS = 32_000
_ONNX_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "model.onnx")
_SAFETENSORS = "model.safetensors"


@dataclass(frozen=True)
class Embedding:
    """`vector` is shared through a cache, and read-only."""

    vector: Floats
    """The mean of `states`, at unit length."""
    states: Floats
    """(tokens, dimension), with the model's start and end tokens first and last."""
    spans: Sequence[tuple[int, int]]
    """Where each token stands in the text."""


class _Kept(NamedTuple):
    vector: Floats
    states: NDArray[np.float16]
    spans: Sequence[tuple[int, int]]


class Embedder(Protocol):
    """Safe to share between threads. A text's result never depends on the other texts."""

    @property
    def name(self) -> str:
        """Differs whenever the vectors do."""

    @property
    def dimension(self) -> int: ...

    def encode(self, text: str) -> Embedding: ...

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit vectors, as (texts, dimension)."""


class TransformerEmbedder:
    """A sentence-transformers model with mean pooling."""

    def __init__(self, name: str, tokenizer: Tokenizer, run: Callable[[Encoding], Floats]) -> None:
        self.name = name
        self._tokenizer = tokenizer
        self._run = run
        self._recent: Recent[_Kept] = Recent(_CACHED_TOKENS, lambda kept: len(kept.states))
        self.dimension = len(self.encode("warm up").vector)

    def encode(self, text: str) -> Embedding:
        kept = self._recent.get(text, lambda: self._compute(text))
        return Embedding(kept.vector, kept.states.astype(np.float32), kept.spans)

    def embed(self, texts: Sequence[str]) -> Floats:
        # One text a run: int8 scales are taken over the whole batch, and on a CPU padding costs
        # more than batching saves.
        vectors = [self.encode(text).vector for text in texts]
        return np.array(vectors, np.float32).reshape(len(texts), self.dimension)

    def _compute(self, text: str) -> _Kept:
        encoding = self._tokenizer.encode(text)
        states = self._run(encoding)
        vector = states.mean(axis=0)
        vector /= np.linalg.norm(vector)
        vector.flags.writeable = False
        return _Kept(vector, states.astype(np.float16), encoding.offsets)


def load_embedder(name: str, cache: ModelCache) -> Embedder:
    """The model with this hub name or in this folder, as ONNX or as safetensors."""
    if name == minilm.REPO:
        halves = minilm.load_minilm(cache)
        return TransformerEmbedder(name, halves.tokenizer, lambda e: halves.last(e.ids))
    folder = Path(name).expanduser()
    is_local = folder.is_dir()
    if not is_local:
        folder = cache.ensure(name, lambda staging: _fetch_onnx(name, staging))
    graph = next((folder / file for file in _ONNX_FILES if (folder / file).is_file()), None)
    if graph is not None:
        if not (folder / "tokenizer.json").is_file():
            raise Unavailable(f"The model folder {folder} has no tokenizer.json.")
        tokenizer = load_tokenizer(folder, MAX_TOKENS)
        identity = fingerprint(graph) if is_local else name
        return TransformerEmbedder(identity, tokenizer, _onnx_runner(graph))
    encoder = Encoder(name, cache, max_tokens=MAX_TOKENS)
    identity = fingerprint(folder / _SAFETENSORS) if is_local else name
    return TransformerEmbedder(identity, encoder.tokenizer, encoder.states)


def _fetch_onnx(repo: str, into: Path) -> None:
    """Download the model's ONNX graph. An empty folder records that it has none."""
    files = list_files(repo)
    if graph := next((file for file in _ONNX_FILES if file in files), None):
        download(repo, [graph, "tokenizer.json"], into)
    elif _SAFETENSORS not in files:
        raise Unavailable(f"{repo} has neither an ONNX graph nor {_SAFETENSORS}.")


def _onnx_runner(graph: Path) -> Callable[[Encoding], Floats]:
    session = open_session(graph)
    wanted = {node.name for node in session.get_inputs()}

    def run(encoding: Encoding) -> Floats:
        inputs = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        feed = {key: np.array([inputs[key]], np.int64) for key in wanted}
        states: Floats = session.run(None, feed)[0][0]
        return states

    return run
