"""The logistic heads that turn signals into a probability. training/sufficiency fits them."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from earmark.models.arrays import Floats

READ = Path(__file__).with_name("head.json")
SKIMMED = Path(__file__).parents[2] / "models" / "heads" / "sufficiency.npz"

_WEIGHTS: dict[str, float] = json.loads(READ.read_text())


def chance(signals: Mapping[str, float]) -> float:
    """With the span reader. Signals that are left out count as zero."""
    return _probability(_logit(_WEIGHTS, signals))


def chance_skimmed(signals: Mapping[str, float], skimmed: Floats) -> float:
    """From the signals that need no model, and the skimmer's vector."""
    weights, of_vector = _skimming_weights()
    return _probability(_logit(weights, signals) + float(of_vector @ skimmed))


def agreed(read: float, skimmed: float) -> float:
    """The mean of their log-odds, which errs less than either."""
    yes, no = math.sqrt(read * skimmed), math.sqrt((1 - read) * (1 - skimmed))
    return yes / (yes + no)


@cache
def _skimming_weights() -> tuple[dict[str, float], Floats]:
    with np.load(SKIMMED) as file:
        named = dict(zip(file["names"].tolist(), file["signals"].tolist(), strict=True))
        return named, file["vector"]


def _logit(weights: Mapping[str, float], signals: Mapping[str, float]) -> float:
    return weights["bias"] + sum(weights[name] * value for name, value in signals.items())


def _probability(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
