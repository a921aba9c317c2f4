"""Makes a Llama's activations fit in 8 bits, by SmoothQuant (Xiao et al. 2023).

A few channels run hundreds of times larger than the rest, and would round those away. So each
channel is divided by a factor, and the weights that read it are multiplied by the same. The
factors come from one text, which passes through each layer as that is converted.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from earmark.models.arrays import TINY, Floats, softmax

SAMPLE = (
    "system\nYou are a companion talking aloud. <profile>Name: Ana. Lives in Leeds.</profile>",
    "user\nWell, I saw my sister on Friday at 4:30, and it rained. I'm a bit tired, to be honest.",
    "assistant\nThat sounds like a long day! How is she? Perhaps a quiet evening would help.",
)


@dataclass
class Block:
    """One layer's weights. Each matrix has a row for each output."""

    attention_norm: Floats
    query_key_value: Floats
    mix: Floats
    feed_norm: Floats
    gate: Floats
    up: Floats
    down: Floats


class Smoother:
    def __init__(self, embedded: Floats, config: dict[str, Any]) -> None:
        """`embedded` has a row for each token of the sample."""
        self._states = embedded
        self._config = config

    def smooth(self, block: Block) -> None:
        """In place. Call it for each layer in order."""
        seen = self.before(block.attention_norm, block.query_key_value)
        self._states = self._states + self._attend(seen @ block.query_key_value.T) @ block.mix.T
        seen = self.before(block.feed_norm, block.gate, block.up)
        gate = seen @ block.gate.T
        wide = gate * (1 + np.tanh(gate / 2)) / 2 * (seen @ block.up.T)
        self._states = self._states + wide @ block.down.T
        factors = _factors(wide, block.down)
        block.up /= factors[:, None]
        block.down *= factors

    def before(self, norm: Floats, *readers: Floats) -> Floats:
        """Smooths the matrices that follow a norm, in place. Gives what they now read."""
        power = np.square(self._states).mean(axis=1, keepdims=True) + self._config["rms_norm_eps"]
        plain: Floats = self._states / np.sqrt(power)
        factors = _factors(plain * norm, *readers)
        norm /= factors
        for matrix in readers:
            matrix *= factors
        return plain * norm

    def _attend(self, parts: Floats) -> Floats:
        heads, shared = self._config["num_attention_heads"], self._config["num_key_value_heads"]
        split = parts.reshape(len(parts), heads + 2 * shared, -1).transpose(1, 0, 2)
        query, *others = np.split(split, [heads, heads + shared])
        key, value = (each.repeat(heads // shared, axis=0) for each in others)
        scores = self._turned(query) @ self._turned(key).transpose(0, 2, 1) / key.shape[2] ** 0.5
        weights = softmax(np.where(np.tri(len(parts), dtype=bool), scores, -np.inf))
        mixed: Floats = (weights @ value).transpose(1, 0, 2).reshape(len(parts), -1)
        return mixed

    def _turned(self, heads: Floats) -> Floats:
        """Rotary positions."""
        first, second = np.split(heads, 2, axis=2)
        speeds = self._config["rope_theta"] ** -np.linspace(0, 1, first.shape[2], endpoint=False)
        turned = (first + 1j * second) * np.exp(1j * np.outer(np.arange(first.shape[1]), speeds))
        return np.concatenate([turned.real, turned.imag], axis=2).astype(np.float32)


def _factors(inputs: Floats, *readers: Floats) -> Floats:
    """They share the difficulty evenly between the inputs and the weights."""
    # Each token is scaled by itself when the model runs, so only its channels' proportions count.
    sizes = np.abs(inputs) / (np.abs(inputs).mean(axis=1, keepdims=True) + TINY)
    weights = np.max([np.maximum(m.max(axis=0), -m.min(axis=0)) for m in readers], axis=0)
    largest = sizes.max(axis=0)
    factors: Floats = np.sqrt(np.maximum(largest, np.median(largest)) / (weights + TINY))
    return factors
