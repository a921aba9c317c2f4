"""Work done in a silence is reused if the turn ends there, and leaves no trace if it does not."""

import asyncio

import pytest
from sqlalchemy import select

from earmark.language.spoken import spoken as spoken_form
from earmark.memory.store.tables import metadata
from earmark.pipeline.scheduler import Scheduler
from tests.support.fake_audio import spoken
from tests.support.server import reply_text

EARS_ONLY = {"input": {"turn_detection": {"create_response": False}}}


@pytest.fixture
async def searches(server, monkeypatch):
    search, queries = server.pipeline.memory.search, asyncio.Queue()
    loop, original = asyncio.get_running_loop(), search.search

    def counted(query, *rest):
        found = original(query, *rest)
        loop.call_soon_threadsafe(queries.put_nowait, query.text)
        return found

    monkeypatch.setattr(search, "search", counted)
    return queries


@pytest.fixture(autouse=True)
def no_partials(monkeypatch):
    """So that every pass of the speech model is one for a turn."""

    async def shed(*_):
        return None

    monkeypatch.setattr(Scheduler, "partial", shed)


def everything(server):
    with server.pipeline.memory.db.read() as conn:
        return {name: conn.execute(select(table)).all() for name, table in metadata.tables.items()}


async def test_the_search_runs_before_the_turn_ends_and_only_once(server, fake_models, searches):
    await server.remember("My sister lives in Lisbon.")
    async with server.socket() as socket:
        await socket.update(audio=EARS_ONLY)
        await socket.append(spoken("where does my sister live", 0.3))
        assert await asyncio.wait_for(searches.get(), 30) == "where does my sister live"
        await socket.drain()
        assert not socket.of("input_audio_buffer.speech_stopped")
        await socket.append(spoken(0.3))
        recall = await socket.until("earmark.recall")
    assert "Lisbon" in recall["context"]
    assert searches.empty()
    assert fake_models.live.passes == ["where does my sister live"]


async def test_renewed_speech_discards_the_speculation_without_a_trace(server, searches):
    await server.remember("My sister lives in Lisbon.")
    before = everything(server)
    async with server.socket() as socket:
        await socket.update(audio=EARS_ONLY)
        await socket.append(spoken("where does my sister live", 0.3))
        await asyncio.wait_for(searches.get(), 30)
        await socket.append(spoken("no call Sam"))
        await socket.drain()
        assert everything(server) == before
        await socket.append(spoken(0.7))
        await socket.drain()
    (recall,) = socket.of("earmark.recall")
    assert recall["turn"]["text"] == "where does my sister live no call Sam"


async def test_a_memory_that_arrives_during_the_silence_is_not_missed(server, searches):
    async with server.socket() as socket:
        await socket.append(spoken("where does my sister live", 0.3))
        await asyncio.wait_for(searches.get(), 30)
        await server.remember("My sister lives in Lisbon.")
        await socket.append(spoken(0.3))
        assert "Lisbon" in (await socket.until("earmark.recall"))["context"]


async def test_the_end_of_a_long_turn_transcribes_only_its_last_phrase(server, fake_models):
    phrase = " ".join(["where does my sister live"] * 3)
    async with server.socket() as socket:
        await socket.append(spoken(phrase, 0.3, phrase, 0.3, "call Sam", 0.7))
        recall = await socket.until("earmark.recall")
    assert recall["turn"]["text"] == f"{phrase} {phrase} call Sam"
    assert sorted(fake_models.live.passes) == ["call Sam", phrase, phrase]


async def test_interleaved_streams_each_hear_their_own_words(server):
    texts = ["one two", "three four five", "call Sam", "don't stop"]

    async def converse(user, text):
        async with server.socket(f"/v1/users/{user}/realtime?events=earmark") as socket:
            await socket.append(spoken(0.2, text, 0.7), chunk=960)
            return (await socket.until("earmark.recall"))["turn"]["text"]

    assert await asyncio.gather(*(converse(f"u{n}", t) for n, t in enumerate(texts))) == texts


async def test_the_reply_is_prepared_in_the_silence_and_dropped_if_speech_resumes(
    server, fake_models
):
    async def synthesised(count):
        async with asyncio.timeout(30):
            while len(fake_models.voice.spoken) < count:  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    await server.remember("My sister lives in Lisbon.", "I am allergic to peanuts.")
    async with server.socket() as socket:
        await socket.append(spoken("where does my sister live", 0.3))
        await synthesised(1)
        await socket.append(spoken("no what am I allergic to", 0.3))
        await synthesised(2)
        await socket.drain()
        assert not socket.of("response.created")
        await socket.append(spoken(0.3))
        done = await socket.until("response.done")
    dropped, prepared, *rest = fake_models.voice.spoken
    assert "Lisbon" in dropped
    assert " ".join([prepared, *rest]) == spoken_form(reply_text(done))
