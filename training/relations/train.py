"""Trains the head of earmark/models/relations.py, in about 25 minutes of one core. Needs torch.

    PYTHONPATH=training python training/relations/train.py DATA

DATA holds msc/ and personal_attributes/.
"""

import json
import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import torch
from layers import batched, export, upper_minilm
from torch import nn
from torch.nn import functional

from earmark.models.hub import ModelCache
from earmark.models.relations import HEAD, NONE, OUTPUTS, Relations
from earmark.models.word_states import WIDTH, WordStates
from earmark.settings import Settings
from examples import examples, kept_back

BATCH, POINTER, FARTHEST = 24, 96, 48


class Head(nn.Module):
    def __init__(self, labels):
        super().__init__()
        self.layers = upper_minilm()
        self.case = nn.Linear(2, WIDTH - 2, bias=False)
        self.labels = nn.ModuleDict({k: nn.Linear(WIDTH - 2, len(v)) for k, v in labels.items()})
        self.ended = nn.Linear(WIDTH - 2, 1)
        self.pointing = nn.Linear(WIDTH - 2, 2 * POINTER + 1)
        self.distance = nn.Embedding(2 * FARTHEST + 1, 1)
        nn.init.zeros_(self.case.weight)
        nn.init.zeros_(self.distance.weight)

    def forward(self, states):
        x = self.layers(states[..., :-2] + self.case(states[..., -2:]))
        asking, offering, itself = self.pointing(x).split([POINTER, POINTER, 1], -1)
        places = torch.arange(x.shape[1])
        apart = places[None] - places[:, None]
        pointers = asking @ offering.transpose(1, 2) / POINTER**0.5 + itself * (apart == 0)
        pointers = pointers + 4 * self.distance(apart.clamp(-FARTHEST, FARTHEST) + FARTHEST)[..., 0]
        kinds, roles = self.labels["kinds"](x), self.labels["roles"](x)
        return kinds, roles, self.ended(x)[..., 0], pointers, self.labels["sets"](x.mean(1))


def loss(head, batch, labels):
    kinds, roles, ended, pointers, sets = head(torch.stack([states for states, _ in batch]).float())
    rows = [each for _, each in batch]

    def wrong(logits, truth, name):
        numbers = torch.tensor([labels[name].index(each) if each else -1 for each in truth])
        return functional.cross_entropy(
            logits.flatten(0, -2), numbers, ignore_index=-1, reduction="sum"
        )

    total = wrong(kinds, [kind for row in rows for kind in row.kinds], "kinds")
    total += wrong(roles, [role for row in rows for role in row.roles], "roles")
    total += wrong(sets, [row.asks_for for row in rows], "sets")
    over = torch.tensor([[-1.0 if each is None else each for each in row.ended] for row in rows])
    total += functional.binary_cross_entropy_with_logits(
        ended[over >= 0], over[over >= 0].float(), reduction="sum"
    )
    right = torch.zeros_like(pointers, dtype=torch.bool)
    for number, row in enumerate(rows):
        for at, places in enumerate(row.pointers):
            if places:
                right[number, at, places] = True
    chances = pointers.log_softmax(-1).masked_fill(~right, -1e4).logsumexp(-1)
    return (total - chances[right.any(-1)].sum()) / BATCH


def train(rows, labels):
    head, batches = Head(labels), batched(rows, BATCH)
    new = [value for name, value in head.named_parameters() if not name.startswith("layers")]
    optimiser = torch.optim.AdamW(
        [{"params": head.layers.parameters()}, {"params": new}], fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [3e-4, 3e-3], len(batches), pct_start=0.08, anneal_strategy="linear"
    )
    for batch in batches:
        optimiser.zero_grad()
        loss(head, batch, labels).backward()
        nn.utils.clip_grad_norm_(head.parameters(), 2)
        optimiser.step()
        schedule.step()
    return head


def score(model, data):
    """On the lines that were kept back."""
    right = defaultdict(list)
    for name, rows in kept_back(data).items():
        for row in rows:
            if row.asks_for:
                right[name].append((model.set_asked_for(row.words) or NONE) == row.asks_for)
            for tag, kind, role, ended, places in zip(
                model.tags(row.words), *row[1:5], strict=True
            ):
                for truth, said in ((kind, tag.kind.best), (role, tag.role.best)):
                    if truth and (said or truth != NONE):
                        right[f"{name}, labels"].append(said == truth)
                if ended is not None:
                    right[f"{name}, endings"].append(tag.holds != ended)
                if places:
                    right[f"{name}, pointers"].append(tag.pointer.argmax() in places)
    for name, each in right.items():
        print(f"{name}: {fmean(each):.1%} of {len(each)}")


def main(data):
    random.seed(0)
    torch.manual_seed(0)
    states = WordStates(ModelCache(Settings().models))
    rows = [(torch.tensor(states(each.words)).half(), each) for each in examples(data)]
    seen = {
        "kinds": {kind for _, row in rows for kind in row.kinds},
        "roles": {role for _, row in rows for role in row.roles},
        "sets": {row.asks_for for _, row in rows},
    }
    labels = {name: [NONE, *sorted(each - {NONE, None})] for name, each in seen.items()}
    export(train(rows, labels), WIDTH, OUTPUTS, HEAD, {"labels": json.dumps(labels)})
    score(Relations(states), data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
