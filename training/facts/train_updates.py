"""Trains the head that decides whether a fact replaces an earlier one. Needs scikit-learn.

    python training/facts/train_updates.py MSC

It learns from the model-written cases of update_cases.py. Pairs of one speaker's facts from one
session of Multi-Session Chat (Xu et al. 2022), in which next to nothing changes, teach it to leave
ordinary talk alone.
"""

import random
import sys
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier
from update_cases import update_cases

from earmark.bench.facts.dialogues import read_msc
from earmark.language.analysis import Analyser, ConversationSoFar, EarlierTurn
from earmark.memory.left.facts import neighbours
from earmark.memory.left.facts.claims import ClaimReader, Told
from earmark.memory.left.facts.claims.claim import SINGLE
from earmark.memory.left.facts.extraction import Extractor
from earmark.memory.left.facts.updates import Updater, guards
from earmark.memory.left.facts.updates.features import relation
from earmark.memory.left.facts.updates.updater import HEAD, REPLACES
from earmark.models.attributes import EMBEDDER, Attributes
from earmark.models.embedder import load_embedder
from earmark.models.entailment import CrossEncoderEntailment
from earmark.models.hub import ModelCache
from earmark.models.selector import Selector
from earmark.models.syntax import Parser
from earmark.settings import Settings

MONDAY = date(2025, 3, 3)
CHATS, NETWORKS, HIDDEN = 250, 5, 32


class Untrained(Updater):
    def decide(self, earlier, later):
        return "ADD"


def load_extractor():
    cache = ModelCache(Settings().models)
    embedder, parser = load_embedder(EMBEDDER, cache), Parser(cache)
    updater = Untrained(embedder, CrossEncoderEntailment(cache))
    claims = ClaimReader(parser, Attributes(embedder))
    return Extractor(Analyser(parser), Selector(embedder), claims, updater)


def facts(extractor, text, today, earlier=()):
    turn = extractor.analyser.analyse(text, ConversationSoFar(today, earlier))
    return [entry.told for entry in extractor.extract(turn)]


def rivals(extractor, pairs):
    """Those that the guards leave to the head."""
    pairs = [(a, Told(b.text, neighbours.identified(b.claim, [a.claim]))) for a, b in pairs]
    return [p for p in pairs if guards.are_rivals(*p) and not extractor.updater.repeats(*p)]


def written(extractor):
    """(pair, whether it replaces, case)"""
    for case in update_cases():
        old = facts(extractor, case.earlier, MONDAY)
        new = facts(extractor, case.later, MONDAY + timedelta(1), [EarlierTurn(case.earlier, True)])
        pairs = rivals(extractor, [(a, b) for a in old for b in new])
        # Of several pairs, a case does not say which is the replacement.
        if case.outcome != "replace" or len(pairs) == 1:
            yield from ((pair, case.outcome == "replace", case.earlier) for pair in pairs)


def spoken(extractor, msc):
    dialogues = [dialogue for dialogue in read_msc(Path(msc)) if not dialogue.held_out]
    for dialogue in random.Random(1).sample(dialogues, CHATS):
        for speaker in sorted({line.speaker for line in dialogue.lines}):
            turns = (line.text for line in dialogue.lines if line.speaker == speaker)
            said = [fact for text in turns for fact in facts(extractor, text, MONDAY)]
            pairs = rivals(extractor, combinations(said, 2))
            yield from ((p, False, dialogue.name) for p in pairs if not is_slip(*p))


def is_slip(earlier, later):
    """People who play a part sometimes give it two homes, which must not teach that both hold."""
    old, new = earlier.claim, later.claim
    return old.attribute == new.attribute in SINGLE and old.names and new.names - old.names


def fit(inputs, labels):
    """Several small networks side by side, as one."""
    networks = [
        MLPClassifier(
            [HIDDEN], alpha=1, learning_rate_init=0.005, max_iter=60, tol=0.002, random_state=n
        ).fit(inputs, labels)
        for n in range(NETWORKS)
    ]
    return {
        "in": np.hstack([each.coefs_[0] for each in networks]),
        "bias": np.hstack([each.intercepts_[0] for each in networks]),
        "out": np.hstack([each.coefs_[1][:, 0] for each in networks]) / NETWORKS,
        "shift": np.mean([each.intercepts_[1] for each in networks]),
    }


def odds(head, inputs):
    return np.maximum(inputs @ head["in"] + head["bias"], 0) @ head["out"] + head["shift"]


def save(stages, labels):
    heads = {name: fit(inputs, labels) for name, inputs in stages.items()}
    parts = {f"{name}_{part}": array for name in heads for part, array in heads[name].items()}
    np.savez_compressed(HEAD, **{name: np.float16(array) for name, array in parts.items()})


def main(msc):
    extractor = load_extractor()
    pairs, labels, groups = zip(*written(extractor), *spoken(extractor, msc), strict=True)
    labels = np.array(labels)
    structure = np.array([relation(*pair) for pair in pairs])
    meaning = np.hstack([structure, [extractor.updater.meaning(*pair) for pair in pairs]])
    replaced = np.zeros(len(pairs), bool)
    for train, test in GroupKFold(4).split(pairs, labels, groups):
        replaced[test] = odds(fit(meaning[train], labels[train]), meaning[test]) >= REPLACES
    print(f"Replaced, cross-validated: {replaced[labels].mean():.3f} of those that should be,")
    print(f"and {replaced[~labels].mean():.3f} of the rest")
    save({"structure": structure, "meaning": meaning}, labels)


if __name__ == "__main__":
    main(*sys.argv[1:])
