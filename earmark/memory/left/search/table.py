"""A pool of memories as arrays, so that scoring takes a few passes and no loop over words."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.memory.left.search.features import ASKED, LEADS
from earmark.memory.left.search.pool import Pool
from earmark.memory.store.index.entry import Entry, Trait

Array = NDArray[Any]

# Words multiplied at a time: few enough that BLAS does not wake its pool of spinning threads.
_BLOCK = 16
# Words unpacked at a time, so that they stay in the processor's cache.
_CHUNK = 16 * _BLOCK


class Table:
    """A row for each memory, and a column for each of their words."""

    def __init__(self, pool: Pool) -> None:
        columns = dict(zip(Entry._fields, zip(*pool.entries, strict=True), strict=True))
        size = len(pool.entries)
        self.speaker = np.array(columns["speaker"])
        self.session = np.array(columns["session"])
        self.traits = np.array(columns["traits"])
        self._tags = np.frombuffer(b"".join(columns["tags"]), np.int64)
        counts = [len(tags) // self._tags.itemsize for tags in columns["tags"]]
        self._tagged = np.repeat(np.arange(size), counts)
        self.said_day = np.array(columns["said_day"])
        self.event_day = np.array([day or 0 for day in columns["event_day"]])
        halves = np.frombuffer(b"".join(columns["vector"]), np.float16)
        self.vectors = halves.astype(np.float32).reshape(size, -1)
        self.terms = np.frombuffer(b"".join(columns["terms"]), np.uint32)
        marks = np.frombuffer(b"".join(columns["marks"]), np.uint8)
        self.asked, self.leads = marks & ASKED > 0, marks & LEADS > 0
        self._signs = np.frombuffer(b"".join(columns["signs"]), np.uint8).reshape(len(marks), -1)
        self._starts = np.cumsum([0, *map(len, columns["marks"])])[:-1]

    def has(self, trait: Trait) -> Array:
        having: Array = self.traits & trait.value > 0
        return having

    def linked_to(self, entities: Collection[int]) -> Array:
        linked = np.zeros(len(self.speaker), bool)
        if entities:
            linked[self._tagged[np.equal.outer(self._tags, list(entities)).any(axis=1)]] = True
        return linked

    def best(self, by_word: Array) -> Array:
        """Each memory's largest value among its words."""
        return np.maximum.reduceat(by_word, self._starts, axis=-1)

    def word_similarity(self, states: Array) -> Array:
        """Cosines, estimated from the signs of the memories' words and clipped at zero."""
        words, width = len(self._signs), states.shape[1]
        padded = np.pad(self._signs, ((0, -words % _BLOCK), (0, 0)))
        columns = np.ascontiguousarray(states.T, np.float32)
        chunks = (
            np.unpackbits(padded[first : first + _CHUNK], axis=1, count=width).astype(np.float32)
            for first in range(0, len(padded), _CHUNK)
        )
        positive = np.concatenate([bits.reshape(-1, _BLOCK, width) @ columns for bits in chunks])
        agreement = 2 * positive.reshape(len(padded), -1)[:words].T - states.sum(axis=1)[:, None]
        scale = np.abs(states).sum(axis=1)[:, None] + 1e-9
        similarity: Array = np.maximum(agreement / scale, 0)
        return similarity
