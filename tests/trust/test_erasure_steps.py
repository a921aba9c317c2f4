"""An erasure runs as short transactions, costs what it erases, and once begun is finished."""

import pytest

from earmark.bench.storage.meters import counting
from earmark.errors import Unavailable
from earmark.memory import MemoryBank
from earmark.memory.assemble import open_core
from earmark.memory.erasure import steps, trace
from earmark.memory.erasure.steps import Steps
from earmark.memory.store import turns
from earmark.memory.store.database import Database
from earmark.memory.store.turns import Heard
from tests.support.life import files_holding

pytestmark = pytest.mark.models

SAID = [{"text": f"I bought a quince from {name}."} for name in ("Ada", "Bram", "Cleo", "Dov")]


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(trace, "_TURNS_IN_A_BATCH", 1)
    monkeypatch.setattr(steps, "ROWS_IN_A_STEP", 5)


async def forget_topic(bank):
    shown = await bank.forget_topic("ana", "quince")
    return await bank.forget_topic("ana", "quince", confirm=shown.confirm)


async def erase_user(bank):
    return await bank.erase_user("ana")


@pytest.mark.parametrize("erase", [forget_topic, erase_user])
async def test_an_erasure_that_is_cut_short_is_finished_at_the_next_start(
    settings, text_models, monkeypatch, erase
):
    do, done = Steps._do, []

    def fail_after_two(*arguments):
        if len(done) == 2:
            raise Unavailable("The disk is full")
        done.append(do(*arguments))
        return done[-1]

    async with open_core(settings, text_models) as core:
        bank = MemoryBank(core)
        await bank.remember_many("ana", SAID, wait=True)
        await bank.remember("bo", "I keep bees.", wait=True)
        monkeypatch.setattr(Steps, "_do", fail_after_two)
        with pytest.raises(Unavailable, match="finished later"):
            await erase(bank)
        monkeypatch.setattr(Steps, "_do", do)
        assert await bank.memories("ana")
    async with open_core(settings, text_models) as core:
        assert files_holding(settings.data, "quince") == []
        assert (await MemoryBank(core).recall("ana", "What did I buy?")).memories == []
        assert len(await MemoryBank(core).memories("bo")) == 1


async def test_what_arrives_during_an_erasure_goes_too(bank, core, clock, settings, monkeypatch):
    await bank.remember_many("ana", SAID, wait=True)
    finish = Steps.finish

    def after_a_reply(self, user):
        late = {"id": "late", "session": "s", "role": "assistant", "speaker": "assistant"}
        with core.db.write(user) as tx:
            turns.add(tx, user, clock(), Heard(), text="Hi. Dov sold a quince.", final=True, **late)
        finish(self, user)

    monkeypatch.setattr(Steps, "finish", after_a_reply)
    await forget_topic(bank)
    assert (await core.conversations.turn("ana", "late")).text == "Hi. [erased]."
    assert files_holding(settings.data, "quince") == []


async def test_the_statements_grow_with_what_is_erased_and_nothing_else(bank):
    async def cost(user, about, others):
        fruit = [{"text": f"Is quince number {n} ripe?", "session": f"s{n}"} for n in range(about)]
        rest = [{"text": "Is it raining?", "session": "other"}] * others
        await bank.remember_many(user, fruit + rest, wait=True)
        shown = await bank.forget_topic(user, "quince")
        with counting() as counts:
            await bank.forget_topic(user, "quince", confirm=shown.confirm)
        return counts["statements"]

    few = await cost("ana", 3, 1)
    assert await cost("bo", 3, 12) == few
    assert few < await cost("cy", 12, 1) < 4 * few


async def test_erasing_nothing_writes_nothing(bank, monkeypatch):
    await bank.remember("ana", "I keep bees.", wait=True)
    await bank.consent("ana", emotion=False)
    for method in ("write", "scrub"):
        monkeypatch.setattr(Database, method, lambda *_: pytest.fail("The record was touched"))
    assert not (await bank.erase_user("nobody")).erased
    await bank.consent("ana", emotion=False, voiceprints=False)
    shown = await bank.forget_topic("ana", "volcanoes")
    assert not (await bank.forget_topic("ana", "volcanoes", confirm=shown.confirm)).erased
    monkeypatch.undo()
