"""Trains the heads of earmark/models/kinds.py, in about four minutes. Needs scikit-learn.

    python training/graph/train_kinds.py DATA

It learns from kinds.txt, and from two sets in DATA that people wrote: personal_attributes/ for
more members of each kind, and msc/ for mentions of no kind.
"""

import csv
import json
import random
import re
import runpy
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from earmark.memory.left.graph.memberships import signs_of_ending
from earmark.memory.left.graph.mentions import mentions
from earmark.memory.store.speakers import Names
from earmark.models.attributes import EMBEDDER
from earmark.models.embedder import load_embedder
from earmark.models.hub import ModelCache
from earmark.models.kinds import HEAD, NONE, features
from earmark.models.syntax import Parser
from earmark.settings import Settings

HERE = Path(__file__).parent
DRAWS, CHAT, HIDDEN = 15_000, 6000, 96
RELATIONS = {
    "have_pet": "pet",
    "has_hobby": "hobby",
    "favorite_hobby": "hobby",
    "like_food": "food",
    "favorite_food": "food",
    "like_drink": "drink",
    "like_music": "music",
    "favorite_music": "music",
    "favorite_music_artist": "music",
    "have_vehicle": "vehicle",
    "favorite_movie": "film",
}
UNKNOWN = "?"
"""A mention in people's own words. It is of no kind, unless a first model is sure that it is."""


def drawn(chat):
    """(text, [(start, end, label)], the label of every other mention)"""
    grammar = runpy.run_path(str(HERE.parent / "questions/draw.py"))
    slots = grammar["read_rules"]([HERE / "kinds.txt"]) | {"chat": [f"<? {c}>" for c in chat]}
    slots["noun"] = re.findall(r"\b(?:the|my) ([a-z]{4,}) (?:is|was|of)\b", " ".join(chat))
    members = set(re.findall(r"\w+", (HERE / "kinds.txt").read_text().lower()))
    slots["noun"] = sorted(set(slots["noun"]) - members)
    for _ in range(DRAWS):
        marked = " ".join(grammar["expand"]("{turn}", slots, "").split())
        marked = re.sub(r" ([,.'])", r"\1", marked) + "."
        if random.random() < 0.12:
            marked = re.sub(r"[,.]", "", marked.lower())
        text, spans = "", []
        for at, piece in enumerate(re.split(r"<(\S+ [^>]*)>", marked)):
            label, _, words = piece.partition(" ") if at % 2 else ("", "", piece)
            spans += [(len(text), len(text) + len(words), label)] * bool(label)
            text += words
        yield text[0].upper() + text[1:], spans, NONE


def labelled_by_people(file):
    for row in csv.DictReader(file.open(encoding="utf-8")):
        kind, text = RELATIONS.get(row["ground_reln"]), row["ground_sentence"]
        if kind and (start := text.find(row["ground_tail"])) >= 0:
            # Their hobbies take in sports and instruments, which are kinds of their own here.
            label = UNKNOWN + kind if kind == "hobby" else kind
            yield text, [(start, start + len(row["ground_tail"]), label)], UNKNOWN


def main(data):
    random.seed(0)
    talks = (json.loads(line) for f in data.glob("msc/*.jsonl") for line in f.open())
    said = (s for talk in talks for turn in talk for s in re.findall(r"[^.?!]+\.", turn["text"]))
    own = sorted(
        {s.strip(" .") for s in said if re.fullmatch(r" ?(I|My|We|The)[\w' ,]{15,90}\.", s)}
    )
    random.shuffle(own)
    examples = [*drawn(own[CHAT:]), *labelled_by_people(data / "personal_attributes/triples.csv")]
    examples += [(f"{text}.", [], UNKNOWN) for text in own[:CHAT]]

    cache = ModelCache(Settings().models)
    embedder, parser = load_embedder(EMBEDDER, cache), Parser(cache)
    rows, labels = [], []
    for text, spans, otherwise in examples:
        for noun in (mention.head for mention in mentions(parser.parse(text), "", Names())):
            labels.append(next((name for a, b, name in spans if a <= noun.start < b), otherwise))
            rows.append(features(embedder.encode(text), noun, signs_of_ending(noun)))
    inputs, labels = np.array(rows, np.float32), np.array(labels, object)
    ended = np.array([label[0] == "-" for label in labels])
    unknown = np.array([label[0] == UNKNOWN for label in labels])
    kinds = np.array([label.lstrip("-?") or NONE for label in labels])

    model = LogisticRegression(C=10, max_iter=200, tol=1e-3).fit(inputs[~unknown], kinds[~unknown])
    guessed, sureness = model.predict(inputs), model.predict_proba(inputs).max(axis=1)
    kept = ~unknown | (guessed == kinds) | (sureness < 0.7)
    # Neither the word nor its setting decides alone, which takes a hidden layer.
    model = MLPClassifier(HIDDEN, alpha=0.01, learning_rate_init=3e-3, max_iter=14, random_state=0)
    model.fit(inputs[kept], kinds[kept])
    member = ~unknown & (kinds != NONE)
    ending = LogisticRegression(C=10, max_iter=300).fit(inputs[member], ended[member])
    print(f"{kept.sum()} mentions, after {(~kept).sum()} that may be of a kind were left out")
    layers = zip(
        ("hidden", "kind", "ended"),
        (*model.coefs_, ending.coef_.T),
        (*model.intercepts_, ending.intercept_),
        strict=True,
    )
    stacked = {
        name: np.vstack([weights, bias]).astype(np.float16) for name, weights, bias in layers
    }
    np.savez_compressed(HEAD, labels=model.classes_, **stacked)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
