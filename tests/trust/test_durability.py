"""Crashes and failing parts. Each kind of damage to the index is in tests/search/test_index.py."""

import random
import resource
import shutil
import sqlite3
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from earmark.bench.crash.run import State, compare
from earmark.bench.crash.writer import Writer
from earmark.errors import Unavailable
from earmark.memory import MemoryBank
from earmark.memory.assemble import open_core
from tests.support.fake_audio import say
from tests.support.llm_server import Reply, ScriptedLLM, shape_of
from tests.support.process import earmark
from tests.support.server import running
from tests.support.speech import silence, wav


def test_kill_9_under_write_load_loses_and_doubles_nothing(text_models):
    bench = earmark("bench", "crash", "--kills", 2)
    assert bench.returncode == 0, bench.stdout + bench.stderr
    counts = dict(map(str.strip, line.rsplit(maxsplit=1)) for line in bench.stdout.splitlines())
    assert counts["Kills during or just after an erasure"] == "1"
    assert int(counts["Turns acknowledged"]) > 0
    assert counts["Acknowledged turns lost"] == counts["Turns doubled"] == "0"


def test_the_crash_benchmark_sees_each_kind_of_fault():
    writer = Writer("ana", random.Random(), acknowledged=[{"id": "1", "text": "Hi"}])
    good = State(Counter([("1", "Hi")]), Counter(["fact"]), pending=0, found={"1"})
    doubled = replace(good, turns=good.turns + good.turns, derived=good.derived + good.derived)
    lost = State(Counter(), Counter(), pending=1, found=set())
    assert set(compare(1, [writer], [good], [good]).faults.values()) == {0}
    assert set(compare(1, [writer] * 2, [doubled, lost], [good] * 2).faults.values()) == {1}


async def test_a_stale_a_corrupt_and_a_missing_index_give_the_same_recall(
    settings, text_models, clock, tmp_path
):
    index, old = settings.data / "index", tmp_path / "old"

    async def recalled(*said, forget=None):
        async with open_core(settings, text_models, clock=clock) as core:
            bank = MemoryBank(core)
            await bank.remember_many("ana", [{"text": t, "id": t} for t in said], wait=True)
            if forget:
                await bank.forget("ana", forget)
            return (await bank.recall("ana", "Where do I live?")).memories

    def stale():
        shutil.rmtree(index)
        shutil.copytree(old, index)

    def corrupt():
        for path in filter(lambda path: path.is_file(), index.rglob("*")):
            path.write_bytes(b"rubbish")

    await recalled("I live in Turin.", "My boat is in Genoa.")
    shutil.copytree(index, old)
    expected = await recalled("I moved to Oslo.", forget="My boat is in Genoa.")
    assert [memory.status for memory in expected] == ["current", "superseded"]
    for damage in (stale, corrupt, lambda: shutil.rmtree(index)):
        damage()
        assert await recalled() == expected


@contextmanager
def full_disk():
    """Every write to a file fails."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


async def test_a_full_disk_is_named_and_nothing_is_half_stored(server):
    await server.remember("I live in Turin.")
    moved = {"turns": [{"text": "I moved to Oslo.", "id": "moved"}]}
    item = {"role": "user", "content": [{"type": "input_text", "text": "I keep bees."}]}
    async with server.socket() as socket:
        with full_disk():
            refused = await server.http.post("/v1/users/ana/turns", json=moved)
            upload = await server.http.post("/v1/users/ana/audio", content=bytes(9 << 20))
            await socket.send("conversation.item.create", item=item)
            error = (await socket.until("error"))["error"]
            answer = await server.post("ask", question="Where do I live?")
        assert refused.status_code == upload.status_code == 503
        assert "disk" in refused.text
        assert "disk" in error["message"]
        assert "Turin" in answer["answer"]
        await socket.type("I play the oboe.")
    await server.post("turns?wait=true", **moved)
    texts = [turn["text"] for turn in await server.items("turns")]
    assert texts == ["I live in Turin.", "I play the oboe.", "I moved to Oslo."]
    assert "Oslo" in (await server.post("ask", question="Where do I live?"))["answer"]


async def test_work_that_a_full_disk_stopped_is_done_once_afterwards(server, fake_models):
    fake_models.careful.go.clear()
    recording = wav(say("I am allergic to peanuts"), silence(1))
    await server.http.post("/v1/users/ana/audio?session=s", content=recording)
    with full_disk():
        fake_models.careful.go.set()
        with pytest.raises(Unavailable, match="disk"):
            await server.pipeline.memory.conversations.worker.wait("ana", {"s"})
    await server.post("sessions/s/close")
    assert [fact["text"] for fact in await server.items("memories")] == ["I am allergic to peanuts"]
    assert (await server.http.get("/healthz")).json()["pending"] == 0


async def test_the_index_is_not_written_to_a_disk_with_no_room(bank, monkeypatch):
    usage = shutil.disk_usage(".")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=4096))
        with pytest.raises(Unavailable, match=r"disk .* is full"):
            await bank.remember("ana", "I live in Turin.", wait=True)
    assert "Turin" in (await bank.recall("ana", "Where do I live?")).memories[0].text


async def test_a_dead_language_model_is_stood_in_for_and_asked_again(settings, fake_models, clock):
    async def failure():
        return (await server.http.get("/healthz")).json()["language_model_failure"]

    def recovered(request):
        facts = {"facts": [{"text": "I am a beekeeper", "quote": "I keep bees"}]}
        return facts if shape_of(request) == "Extraction" else Reply(status=400)

    with ScriptedLLM(default=Reply(status=404)) as llm:
        settings = settings.model_copy(update={"llm_model": "m", "llm_base_url": llm.base_url})
        async with running(settings, fake_models, clock) as server, server.socket() as socket:
            await server.remember("I live in Turin.")
            await socket.type("Where do I live?")
            assert "Turin" in await socket.reply(output_modalities=["text"])
            assert "Turin" in (await server.post("ask", question="Where do I live?"))["answer"]
            assert "HTTP 404" in await failure()

            await server.post(f"sessions/{socket.session['id']}/close")
            llm.default = recovered
            clock.advance(minutes=1)
            await server.remember("I keep bees.")
            facts = [fact["text"] for fact in await server.items("memories")]
    assert facts == ["I live in Turin", "I am a beekeeper"]


async def test_data_from_a_newer_version_or_damaged_is_refused_untouched(settings, text_models):
    def contents():
        return {path: path.read_bytes() for path in settings.data.rglob("*") if path.is_file()}

    async def refuses(cause):
        before = contents()
        with pytest.raises(Unavailable, match=cause):
            async with open_core(settings, text_models):
                pass
        assert contents() == before

    async with open_core(settings, text_models) as core:
        await MemoryBank(core).remember("ana", "Hello.")
    record = settings.data / "earmark.db"
    with closing(sqlite3.connect(record)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    await refuses("newer Earmark")
    record.write_bytes(b"rubbish" * 1000)
    await refuses("restore a backup")


async def test_a_backup_of_a_running_server_opens_alone(server, settings, text_models, tmp_path):
    await server.remember("I live in Turin.")
    copy = settings.model_copy(update={"data": tmp_path / "copy"})
    copy.data.mkdir()
    with closing(sqlite3.connect(settings.data / "earmark.db")) as connection:
        connection.execute("VACUUM INTO ?", [str(copy.data / "earmark.db")])
    async with open_core(copy, text_models) as core:
        assert "Turin" in (await MemoryBank(core).ask("ana", "Where do I live?")).answer
    assert (copy.data / "earmark.db").stat().st_mode & 0o077 == 0
