"""Tunes a head for earmark/models/pair_head.py."""

import torch
from layers import batched, export, upper_minilm
from torch import nn
from torch.nn import functional

WIDTH, BATCH = 384, 32


class Head(nn.Module):
    def __init__(self, marks, outputs):
        super().__init__()
        self.layers = upper_minilm()
        self.marks = nn.Linear(marks, WIDTH, bias=False)
        self.flags = nn.Sequential(nn.Linear(marks, 32), nn.ReLU())
        self.output = nn.Linear(WIDTH + 32, outputs)
        nn.init.zeros_(self.marks.weight)

    def forward(self, states):
        x = self.layers(states[..., :WIDTH] + self.marks(states[..., WIDTH:]))
        return self.output(torch.cat([x.mean(1), self.flags(states[:, 0, WIDTH:])], 1))


def tune(rows, epochs, path):
    """A row is its states, then a label for each output: 1, 0, or None where it is not known."""
    width, outputs = rows[0][0].shape[1], len(rows[0]) - 1
    head = Head(width - WIDTH, outputs)
    batches = [batch for _ in range(epochs) for batch in batched(rows, BATCH)]
    new = [value for name, value in head.named_parameters() if not name.startswith("layers")]
    optimiser = torch.optim.AdamW(
        [{"params": head.layers.parameters()}, {"params": new}], fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [2e-4, 3e-3], len(batches), pct_start=0.08, anneal_strategy="linear"
    )
    for batch in batches:
        odds = head(torch.stack([torch.from_numpy(row[0]).float() for row in batch]))
        truth = torch.tensor(
            [[-1.0 if each is None else each for each in row[1:]] for row in batch]
        )
        # Short of certain, since some of the labels are wrong.
        loss = functional.binary_cross_entropy_with_logits(
            odds[truth >= 0], 0.01 + 0.98 * truth[truth >= 0], reduction="sum"
        )
        optimiser.zero_grad()
        (loss / BATCH).backward()
        nn.utils.clip_grad_norm_(head.parameters(), 1)
        optimiser.step()
        schedule.step()
    export(head, width, ["odds"], path)
