"""Says what is on the lists, and what a turn has changed."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby

from earmark.language import grammar, phrasing
from earmark.language.errands import TO_DO
from earmark.language.writing import from_today
from earmark.memory.tasks.changes import Changes, Item
from earmark.text import in_a_row, sentence_case

NO_ALARM = "I can't ring an alarm, but I'll bring it up if we're talking once it's due."
_READ_OUT = 15


def confirmation(found: Changes, today: date) -> str:
    reminders = [item for item in found.added if item.is_reminder]
    said = []
    if reminders:
        timed = any(item.due for item in reminders)
        said.append(f"I've noted that you need to {_row(reminders, today)}.")
        said.append(NO_ALARM if timed else "I can't ring an alarm, so ask me for your to-do list.")
    for name, items in _by_list([item for item in found.added if not item.is_reminder]):
        said.append(f"I've put {_row(items, today)} on your {name} list.")
    for name, items in _by_list(found.already):
        said.append(f"You already have {_row(items, today)} on your {name} list.")
    for name, items in _by_list(found.done):
        said.append(f"I've taken {_row(items, today)} off your {name} list.")
    if found.missing:
        said.append(f"I can't find {_turned(in_a_row(found.missing))} on your lists.")
    cleared = all(errand.act == "list_clear" for errand in found.errands)
    return " ".join(said) or ("That list is empty." if cleared else "What shall I put on the list?")


def reading(items: Sequence[Item], name: str, today: date) -> str:
    said = [
        f"On your {listed} list: {_row(some, today)}."
        for listed, some in _by_list(sorted(items, key=lambda item: item.due or date.max))
    ]
    nothing = "You have nothing to do that I know of." if name == TO_DO else None
    return (
        " ".join(said)
        or nothing
        or f"There's nothing on your {name or 'lists'}{' list' * bool(name)}."
    )


def bringing_up(items: Sequence[Item], today: date) -> str:
    return sentence_case(f"a reminder: you need to {_row(items, today)}.") if items else ""


def _by_list(items: Sequence[Item]) -> list[tuple[str, list[Item]]]:
    ordered = sorted(items, key=lambda item: item.list_name)
    return [(name, list(some)) for name, some in groupby(ordered, lambda item: item.list_name)]


def _row(items: Sequence[Item], today: date) -> str:
    named = [_turned(from_today(item.words, today)) for item in items[:_READ_OUT]]
    return in_a_row(named + [f"{len(items) - _READ_OUT} more"] * (len(items) > _READ_OUT))


def _turned(words: str) -> str:
    for word in reversed(grammar.spoken_words(words)):
        if word.text != "US" and (yours := phrasing.TO_YOU.get(word.text.lower())):
            words = words[: word.start] + yours + words[word.end :]
    return words
