"""Trains the heads that choose which statements become facts. Needs scikit-learn.

    python training/facts/train_selector.py MSC PRIMOCK

Worth: a statement from Multi-Session Chat (Xu et al. 2022) counts if it matches one of the notes
that its labellers wrote. Chat has few codes, doses or appointments, so model-written sentences
add those. Soundness: model-labelled verdicts on statements from MSC and PriMock57 (Papadopoulos
Korfiatis et al. 2022), in verdicts.txt. The dialogues that `bench facts` holds out are not read.
"""

import random
import sys
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
from grammar import HERE, Grammar, as_said
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import LogisticRegression
from update_cases import update_cases

from earmark.bench.facts import scoring
from earmark.bench.facts.dialogues import read_msc, read_primock
from earmark.language.analysis import Analyser, ConversationSoFar, EarlierTurn
from earmark.language.statements import statements
from earmark.models.attributes import EMBEDDER
from earmark.models.embedder import load_embedder
from earmark.models.hub import ModelCache
from earmark.models.selector import HEAD, features
from earmark.models.syntax import Parser
from earmark.settings import Settings

TODAY = date(2025, 3, 3)
CHATS, WRITTEN = 500, 1200
# Chosen by cross-validation on the training dialogues.
WORTH, SOUND = 0.3, 0.8


class Example(NamedTuple):
    key: str
    text: str
    inputs: csr_array
    worth: bool


class Reader:
    def __init__(self):
        cache = ModelCache(Settings().models)
        self.embedder, self.analyser = load_embedder(EMBEDDER, cache), Analyser(Parser(cache))

    def read(self, text, earlier=()):
        for each in statements(self.analyser.analyse(text, ConversationSoFar(TODAY, earlier))):
            words, embedding = (
                self.analyser.syntax.parse(each.plain),
                self.embedder.encode(each.text),
            )
            yield each.text, csr_array(features(embedding, words, each.doubts, each.sureness)[None])

    def spoken(self, dialogues):
        for dialogue in dialogues:
            for number, line in enumerate(dialogue.lines):
                before = dialogue.lines[max(0, number - 4) : number]
                earlier = [EarlierTurn(each.text, each.speaker == line.speaker) for each in before]
                for text, inputs in (
                    self.read(line.text, earlier) if line.speaker != "doctor" else ()
                ):
                    noted = any(
                        scoring.keeps(text, note, False) for note in scoring.notes(line.notes)
                    )
                    yield Example(scoring.Drawn(dialogue, number, text).key, text, inputs, noted)

    def written(self):
        random.seed(0)
        grammar = Grammar("sentences.txt", "attributes.txt", "worth.txt")
        for slot, count, worth in (("kept", WRITTEN, True), ("idle", WRITTEN // 2, False)):
            for said in sorted({as_said(grammar.draw(slot)) for _ in range(count)}):
                said = said.lower() if random.random() < 0.2 else f"{said[0].upper()}{said[1:]}."
                yield from (Example("", *each, worth) for each in self.read(said))
        for case in update_cases():
            said = self.read(case.earlier)
            yield from (Example("", *each, True) for each in said)
            if case.outcome != "nothing":
                said = self.read(case.later, [EarlierTurn(case.earlier, own=True)])
                yield from (Example("", *each, True) for each in said)


def fit(examples, labels, weights, strength):
    model = LogisticRegression(C=strength, solver="liblinear")
    return model.fit(vstack([example.inputs for example in examples]).tocsr(), labels, weights)


def heads(chat, consultations, written, verdicts):
    judged = [example for example in chat + consultations if example.key in verdicts]
    # The consultations have no notes, so what is sound in them counts as worth keeping.
    told = [e._replace(worth=verdicts[e.key]) for e in consultations if e.key in verdicts]
    examples = chat + told + written
    worth = fit(examples, [example.worth for example in examples], None, 1)
    tidy = [example for example in written if example.worth]
    labels = [verdicts[example.key] for example in judged] + [True] * len(tidy)
    return worth, fit(judged + tidy, labels, [1] * len(judged) + [0.5] * len(tidy), 1)


def save(worth, sound):
    cuts = np.array([WORTH, SOUND])
    np.savez_compressed(
        HEAD,
        weights=np.vstack([worth.coef_, sound.coef_]).astype(np.float16),
        bias=np.concatenate([worth.intercept_, sound.intercept_]) - np.log(cuts / (1 - cuts)),
    )


def training_dialogues(msc, primock):
    chats = [dialogue for dialogue in read_msc(Path(msc)) if not dialogue.held_out]
    random.Random(0).shuffle(chats)
    return chats[:CHATS], [
        dialogue for dialogue in read_primock(Path(primock)) if not dialogue.held_out
    ]


def main(msc, primock):
    reader = Reader()
    chat, consultations = (list(reader.spoken(each)) for each in training_dialogues(msc, primock))
    verdicts = scoring.read_verdicts(HERE / "verdicts.txt")
    save(*heads(chat, consultations, list(reader.written()), verdicts))


if __name__ == "__main__":
    main(*sys.argv[1:])
