"""Turns that meet a failing recall, or a reply that is still running."""

import asyncio
from dataclasses import replace

import pytest

from earmark.errors import Unavailable
from earmark.pipeline.reply.fixed import FixedWriter
from tests.support.fake_audio import spoken
from tests.support.server import reply_text

pytestmark = pytest.mark.models

PATIENT = {"input": {"turn_detection": {"type": "server_vad", "interrupt_response": False}}}


def break_search(patch, core):
    def search(query, timings):
        raise RuntimeError(f"no index for {query.text}")

    patch.setattr(core.search, "search", search)


async def said(server):
    return [t["text"].rstrip(".") for t in await server.items("turns") if t["role"] == "user"]


async def test_a_turn_is_stored_and_gets_an_apology_when_recall_raises(server, monkeypatch):
    await server.remember("My sister lives in Lisbon.")
    async with server.socket() as socket:
        with monkeypatch.context() as patch:
            break_search(patch, server.pipeline.memory)
            await socket.append(spoken("I am allergic to peanuts", 0.7))
            apology = reply_text(await socket.until("response.done"))
            await socket.type("Where does my sister live?")
            assert await socket.reply() == apology
        assert "Lisbon" in await socket.reply()
    assert apology.startswith("Sorry")
    warnings = [event["message"] for event in socket.of("earmark.warning")]
    assert warnings == ["Memory could not be searched: RuntimeError"] * 2
    assert (await said(server))[1:] == ["I am allergic to peanuts", "Where does my sister live?"]


async def test_a_stream_stores_its_turn_when_recall_raises(core, bank, monkeypatch):
    async with bank.stream("ana") as stream:
        with monkeypatch.context() as patch:
            break_search(patch, core)
            stream.feed("I keep bees")
            with pytest.raises(Unavailable, match="Stored, but recall failed"):
                await stream.end()
    assert [turn.text for turn in (await core.conversations.turns("ana")).items] == ["I keep bees"]


class SlowWriter:
    """Says which turn it answers, and ends only once `go` is set."""

    speaks = False

    def __init__(self):
        self.go = asyncio.Event()

    async def write(self, request):
        async for part in FixedWriter(request.recalled.query.text).write(request):
            yield part
        await self.go.wait()


@pytest.fixture
def writer(server):
    slow, pipeline = SlowWriter(), server.pipeline
    slow.responder = pipeline.memory.responder
    writers = replace(pipeline.writers, built_in=slow)
    server.app.state.pipeline = replace(pipeline, writers=writers)
    return slow


async def speak_over_a_reply(socket, *turns):
    await socket.update(audio=PATIENT, output_modalities=["text"])
    await socket.append(spoken("one two three", 0.7))
    await socket.until("response.output_text.delta")
    for turn in turns:
        await socket.append(spoken(turn, 0.7))
        await socket.until("earmark.recall")


async def test_a_cancel_is_read_at_once_after_a_turn_ended_during_the_reply(server, writer):
    async with server.socket() as socket:
        await speak_over_a_reply(socket, "call Sam Tuesday", "call Sam Friday")
        await socket.send("response.cancel")
        done = [await socket.until("response.done")]
        writer.go.set()
        done += [await socket.until("response.done") for _ in range(2)]
    assert [(event["response"]["status"], reply_text(event)) for event in done] == [
        ("cancelled", "one two three"),
        ("completed", "call Sam Tuesday"),
        ("completed", "call Sam Friday"),
    ]


async def test_a_hang_up_keeps_the_turns_that_waited_for_a_reply(server, writer):
    async with server.socket() as socket:
        await speak_over_a_reply(socket, "call Sam Tuesday")
    while not (await server.items("sessions"))[0]["closed"]:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    assert await said(server) == ["one two three", "call Sam Tuesday"]
