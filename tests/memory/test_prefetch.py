import asyncio
from dataclasses import replace

import pytest

from earmark.memory.background.prefetch import Prefetch
from earmark.memory.store import jobs, turns, users
from earmark.memory.store.users import Defaults


class Reading:
    def __init__(self):
        self.read = []

    async def prepare(self, turn, profile):
        self.read.append(turn.text)
        return turn.text


@pytest.fixture
async def queued(core, bank, settings):
    await bank.remember_many("ana", [{"text": t} for t in ("one", "two", "three")], wait=True)
    with core.db.write("ana") as tx:
        keys = tx.execute(turns.turns.select().order_by("key")).all()
        first, second, third = (turns.by_keys(tx, [row.key])[row.key] for row in keys)
        for turn in (first, second, third):
            jobs.add(tx, "ana", "not run by the worker", turn.session, turn.key)
        profile = users.profile(tx, "ana", Defaults(settings.timezone, "en", True))
    return first, second, third, profile


async def test_a_queued_turn_is_prepared_once_unless_it_changes(core, queued):
    first, second, third, profile = queued
    step = Reading()
    ahead = Prefetch(core.db, step.prepare)

    assert await ahead.prepare(first, profile) == "one"
    assert await ahead.prepare(second, profile) == "two"
    assert step.read.count("two") == 1
    assert await ahead.prepare(replace(third, text="erased"), profile) == "erased"
    ahead.close()


async def test_nothing_is_begun_ahead_while_a_live_turn_needs_the_cores(core, queued):
    first, second, _, profile = queued
    step, calm = Reading(), asyncio.Event()
    ahead = Prefetch(core.db, step.prepare, calm.wait)

    await ahead.prepare(first, profile)
    await asyncio.sleep(0)
    assert step.read == ["one"]
    calm.set()
    assert await ahead.prepare(second, profile) == "two"
    ahead.close()
