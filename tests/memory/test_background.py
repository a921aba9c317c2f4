import asyncio

import pytest

from earmark.clock import system_clock
from earmark.errors import Unavailable
from earmark.memory.background.runner import StepRunner
from earmark.memory.background.worker import Worker
from earmark.memory.store import jobs, turns, users
from earmark.memory.store.database import Database


class Step:
    def __init__(self, name, log, *, writes=False, fails=False):
        self.name, self.log, self.writes, self.fails = name, log, writes, fails

    async def prepare(self, turn, profile):
        self.log.append(f"prepared {self.name}")
        if self.fails:
            raise Unavailable("The model is away")
        return (lambda tx: self.log.append(f"wrote {self.name}")) if self.writes else None


@pytest.fixture
def db(tmp_path):
    db = Database(tmp_path / "earmark.db")
    with db.write("ana") as tx:
        users.ensure(tx, "ana")
        said = {"id": "t", "session": "s", "role": "user", "speaker": "user", "final": True}
        turn = turns.add(tx, "ana", system_clock(), turns.Heard(), text="Hello", **said)
        jobs.add(tx, "ana", "a", "s", turn.key)
    yield db
    db.close()


def runner_of(db, *steps):
    return StepRunner(db, users.Defaults(), {step.name: step for step in steps}, {})


async def test_steps_with_nothing_to_write_share_the_next_transaction(db):
    log = []
    runner = runner_of(db, Step("a", log), Step("b", log, writes=True), Step("c", log))
    assert not await runner.run(runner.next("ana", system_clock()))
    assert log == ["prepared a", "prepared b", "wrote b"]
    due = runner.next("ana", system_clock())
    assert due.job.step == "c"
    assert await runner.run(due)
    assert runner.next("ana", system_clock()) is None


async def test_a_failure_is_counted_against_the_step_that_failed(db):
    log = []
    runner = runner_of(db, Step("a", log), Step("b", log, fails=True))
    worker = Worker(db, runner, system_clock, lambda user: asyncio.sleep(0))
    with pytest.raises(Unavailable, match=r"'b' failed.*The model is away"):
        await worker.wait("ana", {"s"})
    await worker.stop()
    assert log == ["prepared a", *["prepared b"] * jobs.ATTEMPTS]
