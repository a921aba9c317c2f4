"""The model-written cases that the selector and the update head learn from."""

import random

from grammar import HERE, Grammar

from earmark.bench.updates import cases

DRAWN = {"replace": 170, "both": 130}


def update_cases():
    random.seed(0)
    grammar = Grammar("sentences.txt", "attributes.txt", "worth.txt", "changes.txt")
    drawn = [
        cases.Case(outcome, "drawn", *grammar.case(outcome))
        for outcome, count in DRAWN.items()
        for _ in range(count)
    ]
    written = cases.load(cases.SCORED.with_name("tuning.txt")) + cases.load(HERE / "updates.txt")
    return written + [case for case in drawn if case.earlier != case.later]
