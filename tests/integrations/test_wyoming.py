"""The `wyoming` package's client, used as Home Assistant uses it: a connection for each stage."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeVoice

from earmark.server.hosting import bind
from earmark.server.wyoming.service import serving
from tests.support.fake_audio import spoken
from tests.support.server import PATIENCE_S

pytestmark = pytest.mark.models


class Home:
    def __init__(self, port):
        self.port = port

    async def stage(self, *sent, until):
        """The events that come back, up to one of this type or the connection's end."""
        got = []
        async with AsyncTcpClient("127.0.0.1", self.port) as client, asyncio.timeout(PATIENCE_S):
            for each in sent:
                await client.write_event(each.event())
            while (not got or got[-1].type != until) and (event := await client.read_event()):
                got.append(event)
        return got

    async def hear(self, pcm, rate=16_000):
        chunks = [AudioChunk(rate, 2, 1, pcm[at : at + 2048]) for at in range(0, len(pcm), 2048)]
        sent = Transcribe(language="en"), AudioStart(rate, 2, 1), *chunks, AudioStop()
        return (await self.stage(*sent, until="transcript"))[-1].data["text"]

    async def handle(self, text):
        said = Transcript(text, context={"conversation_id": "1"})
        return (await self.stage(said, until="handled"))[-1].data["text"]


@asynccontextmanager
async def at_home(server, settings):
    with bind("127.0.0.1", 0) as listener:
        named = settings.model_copy(update={"wyoming_user": "ana"})
        async with serving(named, server.pipeline, listener):
            yield Home(listener.getsockname()[1])


@pytest.fixture
async def home(server, settings):
    async with at_home(server, settings) as started:
        yield started


async def test_it_offers_all_three_services(home):
    (event,) = await home.stage(Describe(), until="info")
    info = Info.from_event(event)
    assert info.asr[0].models[0].languages == info.handle[0].models[0].languages == ["en"]
    assert info.tts[0].voices[0].name == "en_US-ljspeech-medium"


async def test_a_turn_is_heard_stored_once_answered_and_spoken(home, server):
    await home.handle(await home.hear(spoken(0.3, "my sister lives in Lisbon", 0.5, rate=16_000)))
    asked = await home.hear(spoken(0.3, "where does my sister live", 0.5, rate=48_000), 48_000)
    answer = await home.handle(asked)
    assert "Lisbon" in answer
    turns = await server.items("turns")
    assert [turn["role"] for turn in turns] == ["user", "assistant"] * 2
    assert turns[0]["end_s"] is not None

    start, *chunks, _ = await home.stage(Synthesize(answer), until="audio-stop")
    seconds = sum(len(chunk.payload) for chunk in chunks) / 2 / start.data["rate"]
    assert seconds == pytest.approx(len(answer) / 100, abs=0.05)


async def test_two_rooms_each_get_their_own_answer(home, server):
    await server.remember("My sister lives in Lisbon.", "I am allergic to peanuts.")
    first = await home.hear(spoken("where does my sister live", 0.5, rate=16_000))
    second = await home.hear(spoken("what am I allergic to", 0.5, rate=16_000))
    assert "Lisbon" in await home.handle(first)
    assert "peanuts" in await home.handle(second)


async def test_typed_words_can_be_erased_in_the_dialogue(home, server):
    for text in ("My PIN is 5581.", "Forget that.", "Yes."):
        await home.handle(text)
    assert "5581" not in (await server.http.get("/v1/users/ana/export")).text


async def test_silence_stores_nothing_and_a_wrong_voice_is_named(home, server):
    assert await home.hear(spoken(1.0, rate=16_000)) == await home.hear(b"") == ""
    assert await server.items("turns") == []
    got = await home.stage(Synthesize("Hello.", SynthesizeVoice("gandalf")), until="error")
    assert "voice must be one of" in got[-1].data["text"]
