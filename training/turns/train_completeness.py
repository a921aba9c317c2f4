"""Trains the head that tells a whole sentence from the beginning of one. Needs scikit-learn.

    python training/turns/train_completeness.py MSC_FOLDER PRIMOCK_JSONL

The sentences are from Multi-Session Chat (Xu et al. 2022) and PriMock57 (Papadopoulos Korfiatis et
al. 2022, CC BY 4.0). The labels are their own punctuation: each is given whole, and cut short.
"""

import json
import random
import re
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

from earmark.models.completeness import HEAD, features, spoken_words
from earmark.models.hub import ModelCache
from earmark.models.word_states import WordStates
from earmark.settings import Settings

OF_EACH_KIND = {"chat questions": 4500, "chat statements": 5500, "speech": 3000}
WITH_THE_SENTENCE_BEFORE = 0.3


def sentences(paths):
    """Each sentence, after the one before it in its turn."""
    for line in (line for path in paths for line in path.read_text().splitlines()):
        for turn in json.loads(line):
            parts = re.split(r"(?<=[.?!])\s+", turn["text"].strip())
            for before, sentence in zip(["", *parts], parts, strict=False):
                if re.search(r"\w[.?!]$", sentence) and 0 < len(spoken_words(sentence)) <= 18:
                    yield before, sentence


def examples(chosen):
    for before, sentence in chosen:
        lead = spoken_words(before) if random.random() < WITH_THE_SENTENCE_BEFORE else []
        words = spoken_words(sentence)
        yield lead + words, 1
        if len(words) > 1:
            yield lead + words[: random.randrange(1, len(words))], 0


def main(msc, primock):
    random.seed(0)
    chat = list(sentences(sorted(Path(msc).glob("*.jsonl"))))
    kinds = {
        "chat questions": [each for each in chat if each[1].endswith("?")],
        "chat statements": [each for each in chat if not each[1].endswith("?")],
        "speech": list(dict.fromkeys(sentences([Path(primock)]))),
    }
    chosen = [
        each for kind, count in OF_EACH_KIND.items() for each in random.sample(kinds[kind], count)
    ]
    random.shuffle(chosen)
    words, labels = zip(*examples(chosen), strict=True)
    states = WordStates(ModelCache(Settings().models))
    inputs, aside = np.array([features(states, each) for each in words]), len(words) // 10
    model = MLPClassifier((96,), alpha=0.3, early_stopping=True, n_iter_no_change=4, random_state=0)
    model.fit(inputs[aside:], labels[aside:])
    auc = roc_auc_score(labels[:aside], model.predict_proba(inputs[:aside])[:, 1])
    print(f"Set aside: accuracy {model.score(inputs[:aside], labels[:aside]):.3f}, AUC {auc:.3f}")
    (first, last), (first_bias, last_bias) = model.coefs_, model.intercepts_
    head = {"first": first, "first_bias": first_bias, "last": last[:, 0], "last_bias": last_bias[0]}
    np.savez_compressed(HEAD, **{name: value.astype(np.float16) for name, value in head.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
