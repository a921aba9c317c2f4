"""Trains the head that decides whether a fact replaces an earlier one. Needs torch.

    PYTHONPATH=training python training/facts/train_updates.py DATA

It learns from the model-written pairs.txt, lives.txt and update_cases.py. In the lives, most facts
that meet share no more than a name. Pairs of one speaker's facts from one session of Multi-Session
Chat (Xu et al. 2022) in DATA's msc/, in which next to nothing changes, teach it to leave ordinary
talk alone.
"""

import random
import sys
import zlib
from collections import Counter
from datetime import timedelta
from functools import cache
from itertools import combinations
from pathlib import Path

import torch
from grammar import HERE
from pair_tuning import tune
from talk import TODAY
from update_cases import update_cases

from earmark.bench.facts.dialogues import read_msc
from earmark.language.analysis import Analyser, ConversationSoFar, EarlierTurn
from earmark.language.dates import event_date
from earmark.language.statements import Statement, statements
from earmark.memory.left.facts import neighbours
from earmark.memory.left.facts.claims import ClaimReader, Told
from earmark.memory.left.facts.claims.claim import SINGLE
from earmark.memory.left.facts.updates import Updater, guards
from earmark.memory.left.facts.updates.features import flags
from earmark.models.attributes import EMBEDDER, Attributes
from earmark.models.embedder import load_embedder
from earmark.models.entailment import CrossEncoderEntailment
from earmark.models.hub import ModelCache
from earmark.models.minilm import load_minilm
from earmark.models.pair_head import UPDATES, PairHead, states
from earmark.models.syntax import Parser
from earmark.settings import Settings

TOMORROW = TODAY + timedelta(1)
CHATS, ORDINARY, NEIGHBOURS, EPOCHS, KEPT_BACK_EVERY = 120, 1200, 3, 3, 12
MODELS = ModelCache(Settings().models)
EMBEDDING, PARSER = load_embedder(EMBEDDER, MODELS), Parser(MODELS)
CLAIMS = ClaimReader(PARSER, Attributes(EMBEDDING))


def facts(text, today, earlier=()):
    turn = Analyser(PARSER).analyse(text, ConversationSoFar(today, earlier))
    return [Told(each.text, CLAIMS.read(each, today)) for each in statements(turn)]


@cache
def fact(text, today):
    text = text.rstrip(".")
    return Told(text, CLAIMS.read(Statement(text, [], event_date(text, today, "future")), today))


def met(earlier, later):
    return earlier, Told(later.text, neighbours.identified(later.claim, [earlier.claim]))


def are_neighbours(earlier, later):
    return bool(neighbours.cues(earlier.claim, "") & neighbours.cues(later.claim, ""))


def written():
    """Each pair, and whether it replaces."""
    for line in (HERE / "pairs.txt").read_text().splitlines()[1:]:
        outcome, earlier, later = line.split(" | ")
        yield met(fact(earlier, TODAY), fact(later, TOMORROW)), outcome == "replace"


def lives():
    """For each life, each fact's pairs: those that it replaces, and a few of its neighbours."""
    for life in (HERE / "lives.txt").read_text().split("\n= ")[1:]:
        current, pairs = {}, []
        for line in life.strip().splitlines()[1:]:
            number, text, *marked = line.split(" | ")
            told = fact(text, TODAY)
            near = {n: old for n, old in current.items() if are_neighbours(old, told)}
            told = Told(text, neighbours.identified(told.claim, [t.claim for t in near.values()]))
            ended = [n.strip() for part in marked for n in part.split(",")]
            pairs += [((current.pop(n), told), True) for n in ended if n in current]
            others = [old for n, old in near.items() if n not in ended]
            random.shuffle(others)
            others.sort(key=lambda old, told=told: not guards.are_rivals(old, told))
            pairs += [((old, told), False) for old in others[:NEIGHBOURS]]
            current[number] = told
        yield pairs


def cases():
    for case in update_cases():
        new = facts(case.later, TOMORROW, [EarlierTurn(case.earlier, True)])
        pairs = [met(old, each) for old in facts(case.earlier, TODAY) for each in new]
        rivals = [pair for pair in pairs if guards.are_rivals(*pair)]
        # Of several pairs, a case does not say which is the replacement.
        if case.outcome != "replace":
            yield from ((pair, False) for pair in pairs)
        elif len(rivals or pairs) == 1:
            yield from [((rivals or pairs)[0], True)] * 2


def spoken(msc):
    dialogues = [dialogue for dialogue in read_msc(msc) if not dialogue.held_out]
    for dialogue in random.sample(dialogues, CHATS):
        for speaker in sorted({line.speaker for line in dialogue.lines}):
            turns = (line.text for line in dialogue.lines if line.speaker == speaker)
            pairs = combinations([each for text in turns for each in facts(text, TODAY)], 2)
            yield from ((met(*p), False) for p in pairs if are_neighbours(*p) and not is_slip(*p))


def is_slip(earlier, later):
    """People who play a part sometimes give it two homes, which must not teach that both hold."""
    old, new = earlier.claim, later.claim
    return old.attribute == new.attribute in SINGLE and old.names and new.names - old.names


def is_kept_back(earlier, _):
    return zlib.crc32(earlier.text.encode()) % KEPT_BACK_EVERY == 0


def score(name, labelled):
    head = PairHead(load_minilm(MODELS), UPDATES)
    updater, counts = Updater(head, EMBEDDING, CrossEncoderEntailment(MODELS)), Counter()
    for pair, replaces in labelled:
        counts[replaces] += 1
        counts[replaces, "replaced"] += are_neighbours(*pair) and updater.decide(*pair) in (
            "UPDATE",
            "DELETE",
        )
    for replaces, which in ((True, "should be"), (False, "should not")):
        print(
            f"{name}: {counts[replaces, 'replaced']} replaced, of {counts[replaces]} that {which}"
        )


def main(data):
    random.seed(0)
    torch.manual_seed(0)
    hard, ordinary = list(written()), list(spoken(data / "msc"))
    learnt = [*hard, *random.sample(ordinary, min(ORDINARY, len(ordinary)))]
    learnt = [*(each for each in learnt if not is_kept_back(*each[0])), *cases()]
    lived, unseen = [], []
    for number, pairs in enumerate(lives()):
        (lived if number % 8 else unseen).extend(pairs)
    learnt += lived
    model = load_minilm(MODELS)
    rows = [(states(model, a.text, b.text, flags(a, b)), truth) for (a, b), truth in learnt]
    tune(rows, EPOCHS, UPDATES)
    score("Written pairs", [each for each in hard if is_kept_back(*each[0])])
    score("Ordinary talk", [each for each in ordinary if is_kept_back(*each[0])])
    score("Lives", unseen)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
