"""Trains the head that chooses which statements become facts. Needs torch.

    PYTHONPATH=training python training/facts/train_selector.py DATA

DATA holds msc/ (Xu et al. 2022) and primock/ (Papadopoulos Korfiatis et al. 2022). verdicts.txt
has model-labelled verdicts on the statements of talk.py. One from MSC is also worth keeping if it
matches a note that MSC's labellers wrote. Chat has few codes, doses or appointments, so
model-written sentences add those.
"""

import random
import sys
import zlib
from pathlib import Path
from statistics import fmean

import talk
import torch
from grammar import HERE, Grammar, as_said
from pair_tuning import tune
from update_cases import update_cases

from earmark.bench.facts import scoring
from earmark.bench.facts.dialogues import Dialogue, Line
from earmark.language.analysis import Analyser
from earmark.models.hub import ModelCache
from earmark.models.minilm import load_minilm
from earmark.models.pair_head import SELECTOR, PairHead, states
from earmark.models.selector import Selector
from earmark.models.syntax import Parser
from earmark.settings import Settings

WRITTEN, EPOCHS, KEPT_BACK_EVERY = 1200, 3, 14
# Whether it is worth keeping, true to its turn, and stands alone.
LABELS = {
    "good": (True, True, True),
    "trivial": (False, True, True),
    "vague": (None, True, False),
    "garbled": (None, False, None),
    "bad": (None, 0.3, 0.3),
    "": (None, None, None),
}


def judged(data, analyser):
    """Each candidate with its labels, and whether it is kept back."""
    rows = (line.split() for line in (HERE / "verdicts.txt").read_text().splitlines())
    verdicts = {key: row[0] for row in rows if row[0] != "#" for key in row[1:]}
    for dialogue in talk.dialogues(data):
        for drawn, candidate in talk.drawn(dialogue, analyser):
            line = dialogue.lines[drawn.line]
            worth, *sound = LABELS[verdicts.get(drawn.key, "")]
            if dialogue.name.startswith("session"):
                noted = any(scoring.keeps(drawn.text, n, False) for n in scoring.notes(line.notes))
                worth = (noted + bool(noted if worth is None else worth)) / 2
            yield candidate, (worth, *sound), zlib.crc32(line.text.encode()) % KEPT_BACK_EVERY == 0


def written(analyser):
    """Tidy sentences, which are all worth keeping or all idle."""

    def read(*turns):
        dialogue = Dialogue("", [Line("user", text) for text in turns], False)
        return [candidate for _, candidate in talk.drawn(dialogue, analyser)]

    grammar = Grammar("sentences.txt", "attributes.txt", "worth.txt")
    for slot, count, label in (("kept", WRITTEN, "good"), ("idle", WRITTEN // 2, "trivial")):
        for said in sorted({as_said(grammar.draw(slot)) for _ in range(count)}):
            said = said.lower() if random.random() < 0.2 else f"{said[0].upper()}{said[1:]}."
            yield from ((each, LABELS[label]) for each in read(said))
    for case in update_cases():
        turns = [case.earlier, *[case.later] * (case.outcome != "nothing")]
        yield from ((each, LABELS["good"]) for each in read(*turns))


def score(selector, rows):
    known = [(selector.keeps(each), labels) for each, labels in rows if labels[1] is not None]
    sound = [labels[1:] == (True, True) for kept, labels in known if kept]
    good = [kept for kept, labels in known if labels[0] and labels[1:] == (True, True)]
    print(f"Of {len(known)} kept back, {fmean(good):.1%} of the good are kept,")
    print(f"and {fmean(sound):.1%} of those that are kept are sound")


def main(data):
    random.seed(0)
    torch.manual_seed(0)
    cache = ModelCache(Settings().models)
    model, analyser = load_minilm(cache), Analyser(Parser(cache))
    every = list(judged(data, analyser))
    learnt = [*(row[:2] for row in every if not row[2]), *written(analyser)]
    known = (row for row in learnt if row[1] != LABELS[""])
    tune([(states(model, *each.inputs), *labels) for each, labels in known], EPOCHS, SELECTOR)
    score(Selector(PairHead(model, SELECTOR)), [row[:2] for row in every if row[2]])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
