"""Sets two topics side by side, and adds up amounts."""

from dataclasses import dataclass

from earmark.language.plans.plan import Plan
from earmark.memory.findings.talk.values import amount
from earmark.memory.findings.talk.wording import sentence
from earmark.memory.store.turns import StoredTurn

Turns = list[StoredTurn]


@dataclass(frozen=True)
class Result:
    answer: str
    turns: Turns
    """All that it rests on, the most telling first."""


def mentioned(plan: Plan, sides: list[Turns]) -> Result | None:
    """Which topic came up first, last, more often or less."""
    operation = plan.operation
    if operation in ("most", "least"):
        how = f"came up {'more' if operation == 'most' else 'less'} often"
        return _winner(plan, sides, [len(side) for side in sides], how) if any(sides) else None
    if not all(sides):
        return None
    moments = [side[0 if operation == "first" else -1].at.timestamp() for side in sides]
    return _winner(plan, sides, moments, f"came up {operation}")


def amounts(plan: Plan, sides: list[Turns]) -> Result | None:
    """One topic's amounts are added. Of two topics, the latest amount of each stands."""
    said = [[(turn, found) for turn in side if (found := amount(turn.text))] for side in sides]
    taken = said[0] if len(said) == 1 else [each for side in said for each in side[-1:]]
    if len(said) == 1 and any(currency for _, (_, currency) in taken):
        taken = [(turn, (number, currency)) for turn, (number, currency) in taken if currency]
    currencies = {currency for _, (_, currency) in taken} - {""}
    if len(taken) < 2 or len(currencies) > 1:
        return None
    turns, numbers = [turn for turn, _ in taken], [number for _, (number, _) in taken]
    if plan.operation == "total":
        unit = f" {currencies.pop()}s" if currencies else ""
        return Result(f"{round(sum(numbers), 2):.15g}{unit} in total.", turns)
    how = f"had the {plan.operation} amount"
    return _winner(plan, [[turn] for turn in turns], numbers, how) if len(said) == 2 else None


def _winner(plan: Plan, sides: list[Turns], sizes: list[float], how: str) -> Result:
    if sizes[0] == sizes[1]:
        return Result(sentence(f"neither {how}"), sides[0] + sides[1])
    best = sizes.index(max(sizes) if plan.operation in ("most", "last", "larger") else min(sizes))
    name = (plan.topic, plan.other_topic)[best]
    return Result(sentence(f"{name} {how}"), sides[best] + sides[1 - best])
