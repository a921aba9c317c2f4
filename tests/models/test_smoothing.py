"""Smoothing changes how a layer's work is shared among its weights, and not what it computes."""

from copy import deepcopy

import numpy as np

from earmark.models.local_chat.smoothing import Block, Smoother

WIDTH, WIDE, LOUD = 32, 48, 5
CONFIG = {
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "rope_theta": 1e4,
    "rms_norm_eps": 1e-5,
}


def feed(block, states, rounded=lambda seen: seen):
    seen = rounded(states / np.sqrt(np.square(states).mean(1, keepdims=True)) * block.feed_norm)
    gate = seen @ block.gate.T
    return rounded(gate / (1 + np.exp(-gate)) * (seen @ block.up.T)) @ block.down.T


def in_eight_bits(seen):
    step = np.abs(seen).max(axis=1, keepdims=True) / 127
    return np.rint(seen / step) * step


def test_a_loud_channel_no_longer_rounds_the_others_away():
    rng = np.random.default_rng(0)
    shapes = [(2 * WIDTH, WIDTH), (WIDTH, WIDTH), (WIDE, WIDTH), (WIDE, WIDTH), (WIDTH, WIDE)]
    parts, mix, *fed = (rng.normal(0, 0.2, shape).astype(np.float32) for shape in shapes)
    before = Block(np.ones(WIDTH, np.float32), parts, mix, np.ones(WIDTH, np.float32), *fed)
    before.feed_norm[LOUD] = 300
    before.gate[:, LOUD] /= 300
    before.up[:, LOUD] /= 300
    sample, unseen = rng.normal(size=(2, 40, WIDTH)).astype(np.float32)
    after = deepcopy(before)
    Smoother(sample, CONFIG).smooth(after)

    exact = feed(before, unseen)
    np.testing.assert_allclose(feed(after, unseen), exact, atol=1e-3)
    errors = [np.abs(feed(b, unseen, in_eight_bits) - exact).mean() for b in (before, after)]
    assert errors[1] < errors[0] / 10
