"""A text as search compares it: its meaning as a whole, and each content word in its context."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.memory.left.search.words import ContentWord
from earmark.models.arrays import Floats, unit
from earmark.models.embedder import MAX_TOKENS, Embedder

ASKED, LEADS = 1, 2
"""Bits of a word's mark in the index."""


@dataclass(frozen=True)
class Features:
    vector: Floats
    states: Floats
    """A unit vector for each word."""


def features(embedder: Embedder, text: str, words: Sequence[ContentWord]) -> Features:
    """A text longer than the embedder's window is read window by window."""
    windows, spans, offset = [], [], 0
    while True:
        window = embedder.encode(text[offset:])
        windows.append(window)
        spans.append(np.array(window.spans, np.int64).reshape(-1, 2) + offset)
        read = int(spans[-1].max())
        if len(window.spans) < MAX_TOKENS or not offset < read < len(text):
            break
        offset = read
    vector = unit(np.sum([len(w.states) * w.vector for w in windows], axis=0))
    tokens = np.concatenate([window.states[1:-1] for window in windows])
    starts, ends = np.concatenate([span[1:-1] for span in spans]).T
    # The tokens that overlap a word are consecutive, so running totals give each word's sum.
    totals = np.concatenate([np.zeros((1, len(vector)), np.float32), tokens.cumsum(axis=0)])
    first = np.searchsorted(ends, [word.start for word in words], side="right")
    last = np.searchsorted(starts, [word.end for word in words], side="left")
    return Features(vector, unit(totals[last] - totals[first]))


def term(owner: int, stem: str) -> int:
    """Differs between users, so that one user's search never walks through another's words."""
    return zlib.crc32(f"{owner} {stem}".encode())
