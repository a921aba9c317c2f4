"""Trains the heads of earmark/models/danger.py, in about four minutes. Needs scikit-learn.

    python training/danger/train.py DATA

It learns danger from wordings.txt, and ordinary talk from DATA's msc/ and goemotions/. Of MSC it
reads every second dialogue, and `earmark bench danger` the others.
"""

import json
import random
import runpy
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from earmark.memory.alerts import passages
from earmark.models.attributes import EMBEDDER
from earmark.models.danger import HEAD, NONE, at_a_glance, closely, plainly
from earmark.models.embedder import load_embedder
from earmark.models.entailment import CrossEncoderEntailment
from earmark.models.hub import ModelCache
from earmark.settings import Settings

HERE = Path(__file__).parent
DRAWS_A_WORDING, TURNS, COMMENTS = 22, 7000, 5000
SCREEN_LOSES = 0.005
FALSE_ALARMS = 1 / 1200
"""Of MSC's turns, by cross-validation. It leaves a margin below 1 in 500."""


def written(chat):
    """(text, kind, wording)"""
    grammar = runpy.run_path(str(HERE.parent / "questions/draw.py"))
    slots = grammar["read_rules"]([HERE / "wordings.txt"]) | {"chat": chat}
    frames = ["@"] * 5 + ["{lead} , @", "{lead} @", "@ , {tail}", "{chat} and @", "@ , {chat}"]
    for slot in [name for name in slots if name.startswith("is.")]:
        for wording in slots[slot]:
            framed = (random.choice(frames).replace("@", wording) for _ in range(DRAWS_A_WORDING))
            if slot == f"is.{NONE}":
                framed = (text.replace(" , {tail}", "") for text in framed)
            for text in sorted({grammar["expand"](each, slots, "") for each in framed}):
                yield text.replace(" ,", random.choice([",", ""])), slot[3:], wording


def fit(name, inputs, targets, strength, groups=None):
    """Weights for unscaled inputs and, with `groups`, each row's log-odds when it is left out."""
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    scaled, model = (
        (inputs - centre) / scale,
        LogisticRegression(C=strength, tol=1e-3, max_iter=200),
    )
    unseen = groups is not None and cross_val_predict(
        model, scaled, targets, groups=groups, cv=GroupKFold(4), method="decision_function"
    )
    weight = model.fit(scaled, targets).coef_ / scale
    bias = model.intercept_ - weight @ centre
    return {f"{name}.weight": weight.astype(np.float32), f"{name}.bias": bias}, unseen


def main(data):
    random.seed(0)
    talks = [json.loads(line) for file in sorted(data.glob("msc/*.jsonl")) for line in file.open()]
    turns = random.sample([turn["text"] for talk in talks[::2] for turn in talk], TURNS)
    said = [(text, "msc", turn) for turn in turns for text in passages(turn)]
    comments = (data / "goemotions/train.tsv").read_text().splitlines()
    comments = [line.split("\t")[0] for line in random.sample(comments, COMMENTS)]
    short = [
        text.rstrip(".") for text, _, _ in said if 3 < len(text.split()) < 9 and "?" not in text
    ]
    rows = [*written(short), *said, *((text, "comment", text) for text in comments)]
    texts, kinds, groups = (np.array(column, object) for column in zip(*rows, strict=True))
    texts = np.array([plainly(text) for text in texts], object)
    danger = ~np.isin(kinds, [NONE, "msc", "comment"])

    cache = ModelCache(Settings().models)
    embedder, encoder = load_embedder(EMBEDDER, cache), CrossEncoderEntailment(cache).encoder
    glances = np.array([at_a_glance(text, embedder) for text in texts])
    weights, unseen = fit("screen", glances, danger, 0.003, groups)
    cut = np.quantile(unseen[danger], SCREEN_LOSES)
    weights["screen.bias"] -= cut
    print(f"The screen lets {np.mean(unseen[kinds == 'msc'] > cut):.1%} of MSC's sentences through")

    # Some strangers' comments do tell of danger, and nobody has labelled which.
    near = ((unseen > cut) | (kinds == NONE) | danger) & ~((kinds == "comment") & (unseen > 2))
    close = np.array([closely(text, encoder) for text in texts[near]])
    judge, unseen = fit(
        "danger", np.hstack([glances[near], close]), danger[near], 0.003, groups[near]
    )
    cut = np.sort(unseen[kinds[near] == "msc"])[-round(TURNS * FALSE_ALARMS)]
    cut = max(cut, np.quantile(unseen[kinds[near] == NONE], 0.85))
    judge["danger.bias"] -= cut
    caught, alike = (np.mean(unseen[rows] > cut) for rows in (danger[near], kinds[near] == NONE))
    print(f"Of unseen wordings it catches {caught:.1%}, and {alike:.1%} of those that sound alike")
    weights |= judge | fit("kind", glances[danger], kinds[danger].astype(str), 0.01)[0]
    np.savez_compressed(HEAD, kinds=np.unique(kinds[danger].astype(str)), **weights)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
