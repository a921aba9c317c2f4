"""Tunes the adapter of earmark/models/reader.py, in about an hour of one core. Needs torch.

    PYTHONPATH=training python training/reader/train.py DATA

DATA holds msc/ and primock/.
"""

import random
import sys
from pathlib import Path

import numpy as np
import torch
from layers import DENSE, NORMS, UPPER, Layer, LowRank, batched, checkpoint
from pairs import pairs, replies
from torch import nn
from torch.nn import functional

from earmark.models import minilm
from earmark.models.embedder import load_embedder
from earmark.models.encoder import Encoder
from earmark.models.hub import ModelCache
from earmark.models.reader import ADAPTER, MAX_TOKENS, REPO, SCALE
from earmark.settings import Settings

BATCH, RATE = 24, 1.2e-3
# The share of the single turns that it reads again beside the replies, so as not to forget them.
REHEARSED = 0.4


class Reader(nn.Module):
    def __init__(self, weights):
        super().__init__()
        self.layers = nn.Sequential(*(Layer(weights, number, 1e-5) for number in UPPER))
        for layer in self.layers:
            for own in DENSE:
                setattr(layer, own, LowRank(getattr(layer, own)))
        self.qa_outputs = nn.Linear(*weights["qa_outputs.weight"].shape[::-1])
        self.qa_outputs.load_state_dict({p: weights[f"qa_outputs.{p}"] for p in ("weight", "bias")})

    def forward(self, batch):
        """The log-odds of an answer, and each token's logits for its start and its end."""
        logits = self.qa_outputs(self.layers(torch.stack([row[0] for row in batch]).float()))
        inside = logits.masked_fill(~torch.stack([row[1] for row in batch])[..., None], -1e4)
        return SCALE * (inside.logsumexp(1) - logits[:, 0]).sum(1), inside

    def adapter(self):
        tuned = {f"qa_outputs.{part}": value for part, value in self.qa_outputs.named_parameters()}
        for layer in self.layers:
            for own, name in DENSE.items():
                each = getattr(layer, own)
                parts = {"down": each.down.weight, "up": each.up.weight, "bias": each.dense.bias}
                tuned |= {f"{layer.name}.{name}.{part}": value for part, value in parts.items()}
            for own, name in NORMS.items():
                parts = getattr(layer, own).named_parameters()
                tuned |= {f"{layer.name}.{name}.{part}": value for part, value in parts}
        return {name: value.detach().half().numpy() for name, value in tuned.items()}


def row(pair, lower):
    passage = f"{pair.lead} {pair.passage}".lstrip()
    skipped = len(passage) - len(pair.passage)
    encoding = lower.tokenizer.encode(pair.question, passage)
    first, last = pair.span or (0, 0)
    ends = [encoding.char_to_token(skipped + at, 1) for at in (first, last - 1) if pair.span]
    pieces = zip(encoding.sequence_ids, encoding.offsets, strict=True)
    return (
        torch.tensor(lower.states(encoding)).half(),
        torch.tensor([part == 1 and start >= skipped for part, (start, _) in pieces]),
        float(pair.answers),
        [-1, -1] if None in ends or not ends else ends,
    )


def train(reader, rows, epochs):
    batches = [batch for _ in range(epochs) for batch in batched(rows, BATCH)]
    groups = [
        {"params": [p for p in reader.parameters() if p.requires_grad and (p.ndim > 1) == matrix]}
        for matrix in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [RATE, RATE / 4], len(batches), pct_start=0.06, anneal_strategy="linear"
    )
    for batch in batches:
        odds, inside = reader(batch)
        truth, ends = (torch.tensor([each[at] for each in batch]) for at in (2, 3))
        loss = functional.binary_cross_entropy_with_logits(odds, truth, reduction="sum")
        loss += 0.2 * functional.cross_entropy(inside, ends, ignore_index=-1, reduction="sum")
        optimiser.zero_grad()
        (loss / BATCH).backward()
        nn.utils.clip_grad_norm_(reader.parameters(), 1)
        optimiser.step()
        schedule.step()


@torch.no_grad()
def score(reader, rows):
    batches = batched(rows, BATCH)
    odds = torch.cat([reader(batch)[0] for batch in batches])
    truth = torch.tensor([each[2] for batch in batches for each in batch]).bool()
    cut = odds[~truth].quantile(0.95)
    found = (odds[truth] > cut).float().mean()
    print(
        f"Of {len(rows)} pairs kept back, {found:.1%} answered where 95% are declined ({cut:.2f})"
    )


def main(data):
    random.seed(0)
    torch.manual_seed(0)
    cache = ModelCache(Settings().models)
    lower = Encoder(REPO, cache, max_tokens=MAX_TOKENS, layers=UPPER[0])
    alone, alone_kept, in_context, context_kept = (
        [row(pair, lower) for pair in some]
        for some in (*pairs(data, load_embedder(minilm.REPO, cache)), *replies(data))
    )
    reader = Reader(checkpoint(REPO))
    rehearsed = random.sample(alone, int(REHEARSED * len(alone)))
    for rows, epochs in ((alone, 2), (in_context + rehearsed, 1)):
        train(reader, rows, epochs)
        score(reader, alone_kept)
        score(reader, context_kept)
    np.savez_compressed(ADAPTER, **reader.adapter())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
