"""Says each case's turns to a fresh user, and reads back the persona."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from earmark.bench.persona.cases import Case, Found
from earmark.memory import MemoryBank
from earmark.memory.assemble import TextModels, load_text_models, open_core
from earmark.memory.left.graph.mentions import mentions
from earmark.memory.store import speakers
from earmark.models.hearing.word_emotion import FEELINGS
from earmark.settings import Settings

Results = Sequence[Sequence[Found]]


async def run(settings: Settings, cases: list[Case], show_misses: bool, console: Console) -> None:
    models = load_text_models(settings)
    with tempfile.TemporaryDirectory() as data:
        scratch = settings.model_copy(update={"data": Path(data), "emotion": True})
        async with open_core(scratch, models) as core:
            bank = MemoryBank(core)
            written = [await play(bank, f"a{n}", case) for n, case in enumerate(cases)]
            bare = [await play(bank, f"b{n}", c.unpunctuated()) for n, c in enumerate(cases)]
    columns: dict[str, Results] = {
        "Earmark": written,
        "Unpunctuated": bare,
        "Whole turn, first entity": [by_whole_turn(case, models) for case in cases],
    }
    console.print(_table(cases, columns, settings.llm_model or "no language model"))
    for case, found in zip(cases, written, strict=True) if show_misses else ():
        if not case.is_met(found):
            got = " ; ".join(f"{'+' if each.positive else '-'} {each.entity}" for each in found)
            line = f"{got or 0} | {' >> '.join(case.turns)}"
            console.print(line, markup=False, highlight=False, soft_wrap=True)


async def play(bank: MemoryBank, user: str, case: Case) -> list[Found]:
    turns = [
        {"text": text.removeprefix("@"), "role": "assistant" if text[0] == "@" else "user"}
        for text in case.turns
    ]
    await bank.remember_many(user, turns, wait=True)
    return [
        Found(node.entity, node.valence > 0) for node in await bank.persona(user) if node.entity
    ]


def by_whole_turn(case: Case, models: TextModels) -> list[Found]:
    """The usual shortcut: each turn's emotion goes to the first entity in it."""
    signs = {}
    for text in (text for text in case.turns if text[0] != "@"):
        valence = FEELINGS[models.word_emotion.read(text).label][0]
        words = models.syntax.parse(text)
        tags = models.syntax.relations.tags([word.text for word in words])
        named = mentions(words, tags, speakers.DEFAULT, speakers.Names())
        if valence and named:
            signs[named[0].text] = valence > 0
    return [Found(*each) for each in signs.items()]


def _table(cases: list[Case], columns: dict[str, Results], reader: str) -> Table:
    table = Table("Right entity and sign", "Cases", *columns, title=f"Persona, {reader}")
    felt = [n for n, case in enumerate(cases) if case.expected]
    groups = {
        **{cases[n].kind: [m for m in felt if cases[m].kind == cases[n].kind] for n in felt},
        "All with a feeling": felt,
        "No feeling, and no node made": [n for n in range(len(cases)) if n not in felt],
    }
    for name, members in groups.items():
        if members:
            right = (sum(cases[n].is_met(got[n]) for n in members) for got in columns.values())
            table.add_row(name, str(len(members)), *(f"{r / len(members):.0%}" for r in right))
    return table
