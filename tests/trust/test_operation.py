"""A server under strain: writers that wait, a full disk, a failing step and a huge batch."""

import asyncio
import shutil
import threading
from contextlib import contextmanager

import pytest

from earmark import runtime
from earmark.errors import Unavailable
from earmark.memory import MemoryBank, health
from earmark.memory.assemble import open_core
from earmark.memory.left.search.follower import Follower
from earmark.memory.store import jobs
from earmark.memory.store.index.remote import connect
from earmark.memory.types import MAX_TEXT, MAX_TURNS
from earmark.pipeline import turn_memory
from tests.support.fake_audio import spoken
from tests.support.server import PATIENCE_S, reply_text
from tests.trust.test_durability import full_disk

pytestmark = pytest.mark.models


async def healthz(server, status):
    """A trial write that has to queue is reported by a later check."""
    async with asyncio.timeout(PATIENCE_S):
        while (answer := await server.http.get("/healthz")).status_code != status:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return answer.json()


@contextmanager
def held(lock):
    """Holds the lock on another thread while the block runs."""
    taken, done = threading.Event(), threading.Event()

    def hold():
        with lock:
            taken.set()
            done.wait()

    thread = threading.Thread(target=hold)
    thread.start()
    taken.wait()
    try:
        yield
    finally:
        done.set()
        thread.join()


async def test_waiting_writers_starve_no_recall_live_turn_or_health_check(server, monkeypatch):
    await server.remember("My sister lives in Lisbon.")
    users = [f"u{number}" for number in range(runtime.WRITES.threads + 8)]
    question = {"query": "Where does my sister live?", "session": "s"}
    async with server.socket() as socket:
        with held(server.pipeline.memory.db.write()):
            writes = [
                asyncio.create_task(server.post("turns", user, turns=[{"text": "Hi."}]))
                for user in users
            ]
            await asyncio.sleep(0.3)
            assert "Lisbon" in (await server.post("recall", **question))["context"]
            assert await server.items("memories")
            assert (await server.http.get("/healthz")).json()["status"] == "ok"
            await socket.append(spoken("where does my sister live", 0.7))
            await socket.until("input_audio_buffer.speech_stopped")
            with monkeypatch.context() as patch:
                patch.setattr(health, "_STALLED_S", 0)
                assert "waiting" in (await healthz(server, 503))["store_failure"]
            assert not any(write.done() for write in writes)
        await asyncio.gather(*writes)
        assert "Lisbon" in reply_text(await socket.until("response.done"))
    await healthz(server, 200)


async def test_a_user_holds_only_a_share_of_a_pool_even_after_giving_up():
    pool, go, begun = runtime.Pool("test", threads=3, per_user=2), threading.Event(), []

    def work():
        begun.append(True)
        go.wait()

    try:
        for _ in range(2):
            calls = [asyncio.create_task(pool.run("ana", work)) for _ in range(4)]
            async with asyncio.timeout(PATIENCE_S):
                while len(begun) < 2:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
                assert await pool.run("ben", lambda: "served") == "served"
            for call in calls:
                call.cancel()
        assert len(begun) == 2
    finally:
        go.set()
    assert await pool.run("ana", lambda: "served") == "served"


async def test_healthz_says_that_the_disk_is_full_until_it_is_not(server, monkeypatch):
    await server.remember("I live in Turin.")
    with full_disk():
        found = await healthz(server, 503)
        recall = await server.post("recall", query="Where do I live?", session="s")
    assert found["status"] == "unwritable"
    assert "disk" in found["store_failure"]
    assert "Turin" in recall["context"]
    assert (await healthz(server, 200))["store_failure"] is None

    usage = shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=4096))
    assert "is full" in (await healthz(server, 503))["store_failure"]


async def test_a_careful_pass_that_keeps_failing_gives_way_to_the_live_text(
    server, fake_models, monkeypatch
):
    tries = []

    async def fail(*_):
        tries.append(True)
        raise Unavailable("The model is damaged")

    async def say(text):
        async with server.socket() as socket:
            await socket.append(spoken(text, 0.7))
            await socket.until("response.done")
            await server.post(f"sessions/{socket.session['id']}/close")
        return (await server.http.get("/healthz")).json()

    with monkeypatch.context() as patch:
        patch.setattr(fake_models.careful, "transcribe", fail)
        found = await say("I am allergic to peanuts")
    turn = (await server.items("turns"))[0]
    assert (turn["text"], turn["final"]) == ("I am allergic to peanuts", True)
    assert [fact["text"] for fact in await server.items("memories")] == [turn["text"]]
    assert len(tries) == jobs.ATTEMPTS
    # A turn's audio is a column of its job.
    assert (found["pending"], found["failing"]) == (0, 0)
    assert "The model is damaged" in found["step_failure"]
    assert (await say("my sister lives in Lisbon"))["step_failure"] is None


async def test_the_largest_batch_is_answered_before_it_is_indexed(server, monkeypatch):
    search, closing = server.pipeline.memory.search, threading.Event()
    catch_up = search.follower.catch_up

    def slowly(user, *language):
        if user == "ana":
            closing.wait()
            raise Unavailable("The test is over")
        return catch_up(user, *language)

    monkeypatch.setattr(search.follower, "catch_up", slowly)
    text = ("I moved to Oslo last year. " * MAX_TEXT)[:MAX_TEXT]
    try:
        stored = await server.post("turns", turns=[{"text": text}] * MAX_TURNS)
        assert len(stored["turns"]) == MAX_TURNS
        await server.remember("I live in Turin.", "I moved to Rome.", user="ben")
        assert "Rome" in (await server.post("ask", "ben", question="Where do I live?"))["answer"]
        monkeypatch.setattr(turn_memory, "_PATIENCE_S", 0.05)
        async with server.socket() as socket:
            await socket.type("Where do I live?")
            assert (await socket.reply(output_modalities=["text"])).startswith("Sorry")
    finally:
        closing.set()


async def test_an_unindexed_batch_holds_up_neither_closing_nor_the_next_start(
    settings, text_models, monkeypatch
):
    begun, go, finished = threading.Event(), threading.Event(), []

    def stuck(follower, user):
        begun.set()
        go.wait(PATIENCE_S)
        finished.append(user)
        raise Unavailable("The test is over")

    monkeypatch.setattr(Follower, "_step", stuck)
    try:
        async with open_core(settings, text_models) as core:
            await MemoryBank(core).remember_many("ana", [{"text": "Hi. " * 4000}] * 10)
            assert await asyncio.to_thread(begun.wait, PATIENCE_S)
        async with open_core(settings, text_models) as core:
            assert (await core.health.check()).pending == 10
        assert finished == []
    finally:
        go.set()


@pytest.mark.parametrize(
    ("url", "port"),
    [
        ("https://qdrant.test", 443),
        ("https://qdrant.test:6333", 6333),
        ("http://qdrant.test", 6333),
    ],
)
def test_a_qdrant_url_without_a_port_gets_the_usual_one(url, port):
    """Making a client connects to nothing."""
    assert connect(url, None, 1)._client.rest_uri.endswith(f"qdrant.test:{port}")


async def test_a_user_id_is_trimmed_of_spaces(server):
    await server.remember("I live in Turin.", user="%20ana%20")
    assert [turn["text"] for turn in await server.items("turns")] == ["I live in Turin."]
