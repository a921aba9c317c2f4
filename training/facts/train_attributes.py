"""Trains the attribute head. Needs scikit-learn, and the parser's head in place.

    python training/facts/train_attributes.py GOEMOTIONS_TRAIN_TSV

The labelled sentences come from attributes.txt and attributes_said.txt. GoEmotions (Demszky et al.
2020, Apache-2.0) adds real first-person sentences to the class "other".
"""

import random
import re
import sys
from pathlib import Path

import numpy as np
from grammar import Grammar
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score

from earmark.models.attributes import EMBEDDER, HEAD, features
from earmark.models.embedder import load_embedder
from earmark.models.hub import ModelCache
from earmark.models.syntax import Parser
from earmark.settings import Settings

DRAWS_A_WORDING, REAL = 10, 1800
MIGHT_BE_LABELLED = (
    r"lov|lik|hate|enjoy|fan|stand|liv|work|job|mov|marri|old|[Ii]'?m|am |you|that|this|\bit\b"
)


def written():
    """(text, label, wording)"""
    grammar = Grammar("sentences.txt", "attributes.txt")
    for slot in [slot for slot in grammar.slots if slot.startswith("is_")]:
        for wording in grammar.slots[slot]:
            grammar.slots["this"] = [wording]
            random.seed(wording)  # So that a new wording leaves the others' sentences as they were.
            texts = sorted({grammar.draw("this") for _ in range(DRAWS_A_WORDING)})
            # A wording with no slots counts as much as half of one with many.
            for text in texts * max(1, DRAWS_A_WORDING // 2 // len(texts)):
                yield text[0].upper() + text[1:], slot.removeprefix("is_"), wording


def said():
    lines = (Path(__file__).parent / "attributes_said.txt").read_text().splitlines()[1:]
    return [(text, label, text) for label, text in (line.split(": ", 1) for line in lines)] * 2


def real(path):
    lines = (line.split("\t")[0].replace("’", "'") for line in path.read_text().splitlines())
    sentences = (re.split(r"[.!,]", line)[0] for line in lines if re.match(r"(I|My|We)\b", line))
    fitting = [
        s for s in sentences if 5 <= len(s.split()) <= 20 and not re.search(MIGHT_BE_LABELLED, s)
    ]
    return [(text.replace("[NAME]", "Sam"), "other", text) for text in fitting[:REAL]]


def main(goemotions):
    cache = ModelCache(Settings().models)
    embedder, parser = load_embedder(EMBEDDER, cache), Parser(cache)
    texts, labels, wordings = zip(*written(), *said(), *real(Path(goemotions)), strict=True)
    rows = {text: features(embedder.encode(text), parser.parse(text)) for text in set(texts)}
    inputs = csr_array(np.array([rows[text] for text in texts]))
    # Halfway to balanced: "other" has most of the examples, and most of what people say.
    weights = {label: (len(labels) / labels.count(label)) ** 0.5 / 4 for label in set(labels)}
    model = LogisticRegression(C=40, max_iter=300, class_weight=weights)
    unseen = cross_val_score(model, inputs, labels, groups=wordings, cv=GroupKFold(3))
    print(f"Accuracy on wordings left out of training: {unseen.mean():.3f}")
    model.fit(inputs, labels)
    small = model.coef_.astype(np.float16)
    np.savez_compressed(HEAD, labels=model.classes_, weights=small, bias=model.intercept_)


if __name__ == "__main__":
    main(*sys.argv[1:])
