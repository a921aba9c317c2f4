"""Runs a BERT, RoBERTa or XLM-R checkpoint without torch, converted once to int8 ONNX."""

import hashlib
import json
import mmap
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Encoding, Tokenizer

from earmark.errors import Unavailable
from earmark.models.arrays import Floats
from earmark.models.hub import ModelCache, download
from earmark.models.runtime import open_session

_WEIGHTS = "model.safetensors"
_DESCRIPTION = ("config.json", "tokenizer.json")


class Encoder:
    """A checkpoint's token states. Safe to share between threads.

    `head` holds the weights outside the encoder under their names in the checkpoint, such as
    `classifier.dense.weight` or `qa_outputs.bias`, and `config` is its config.json. With `layers`,
    only the lowest so many are kept. An `adapter` holds tuned changes to the weights. The top
    `adaptable` layers take one with each call instead, so that one copy serves with it and without.
    """

    def __init__(
        self,
        name: str,
        cache: ModelCache,
        *,
        max_tokens: int = 256,
        layers: int | None = None,
        adapter: Path | None = None,
        adaptable: int = 0,
    ) -> None:
        folder = _converted(name, cache, layers, adapter, adaptable)
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_text())
        self.head: dict[str, Floats] = load_file(folder / "head.safetensors")
        self._positions = np.load(folder / "positions.npy")[:max_tokens].copy()
        self._types = np.load(folder / "types.npy")
        self._words = _Rows(folder / "words.npy")
        self.tokenizer = load_tokenizer(folder, len(self._positions))
        self._session = open_session(folder / "encoder.onnx")
        self._unadapted = {
            each.name: np.zeros([1 if size == "rank" else size for size in each.shape], np.float32)
            for each in self._session.get_inputs()[1:]
        }

    def states(self, encoding: Encoding, adapter: Mapping[str, Floats] | None = None) -> Floats:
        """The last layer for an output of `tokenizer.encode`, as (tokens, width)."""
        types = self._types.take(encoding.type_ids, axis=0, mode="clip")
        embedded = self._words.read(encoding.ids) + self._positions[: len(encoding)] + types
        feed = {"embedded": embedded[None], **(adapter or self._unadapted)}
        states: Floats = self._session.run(None, feed)[0][0]
        return states

    def linear(self, layer: str, inputs: Floats) -> Floats:
        """Apply one of the head's dense layers, such as `qa_outputs`."""
        return inputs @ self.head[f"{layer}.weight"].T + self.head[f"{layer}.bias"]


class _Rows:
    """A table that stays on disk."""

    def __init__(self, path: Path) -> None:
        table = np.load(path, mmap_mode="r")
        self._start, self._size, self._type = table.offset, table.strides[0], table.dtype
        with path.open("rb") as file:
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def read(self, rows: Sequence[int]) -> Floats:
        starts = (self._start + self._size * row for row in rows)
        found = b"".join(self._map[start : start + self._size] for start in starts)
        if sys.platform != "win32":
            # Or nearly all of the table would soon count as resident memory.
            self._map.madvise(mmap.MADV_DONTNEED)
        return np.frombuffer(found, self._type).astype(np.float32).reshape(len(rows), -1)


def load_tokenizer(folder: Path, max_tokens: int) -> Tokenizer:
    """The folder's tokenizer, cutting at `max_tokens` and never padding."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer


def fingerprint(file: Path) -> str:
    """Tells apart two sets of weights that were put at the same path."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def _converted(
    name: str, cache: ModelCache, layers: int | None, adapter: Path | None, adaptable: int
) -> Path:
    def write(source: Path, into: Path) -> None:
        from earmark.models.encoder_graph import convert

        convert(source, into, layers, adapter, adaptable)
        for file in _DESCRIPTION:
            shutil.copyfile(source / file, into / file)

    kind = f"{layers}-layers" if layers else "encoder"
    kind += f"-{fingerprint(adapter)}" if adapter else ""
    kind += f"-{adaptable}-adaptable" if adaptable else ""
    local = Path(name).expanduser()
    if local.is_dir():
        missing = [file for file in (_WEIGHTS, *_DESCRIPTION) if not (local / file).is_file()]
        if missing:
            raise Unavailable(f"The model folder {local} has no {', '.join(missing)}.")
        key = f"{local.name}-{fingerprint(local / _WEIGHTS)}-{kind}"
        return cache.ensure(key, lambda staging: write(local, staging))

    def build(staging: Path) -> None:
        source = staging / "source"
        download(name, (*_DESCRIPTION, _WEIGHTS), source)
        write(source, staging)
        shutil.rmtree(source)

    return cache.ensure(f"{name}-{kind}", build)
