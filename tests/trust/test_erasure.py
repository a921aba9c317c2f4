"""What is left in the data folder, byte by byte."""

import asyncio

from sqlalchemy import select

from earmark.memory import MemoryBank
from earmark.memory.assemble import open_core
from earmark.memory.store.tables import core as tables
from tests.support.fake_audio import say
from tests.support.life import files_holding, holds_bytes, live
from tests.support.routes import filled, routes
from tests.support.speech import silence, wav


async def test_an_erased_memory_leaves_no_byte(server, settings):
    await live(server, "ana")
    for word in ("Zebrawood", "wasps", "peanuts"):
        assert files_holding(settings.data, word)
        id = next(fact["id"] for fact in await server.items("memories") if word in fact["text"])
        assert (await server.http.delete(f"/v1/users/ana/memories/{id}")).is_success
        assert files_holding(settings.data, word) == []
    assert files_holding(settings.data, "keep bees") == []


async def shown(server, session):
    """Every readable route's answer, and those to questions, which warm the caches."""
    paths = [filled(path, "ana", session) for method, path in routes(server) if method == "GET"]
    answers = {path: (await server.http.get(path)).text for path in paths if "/ana/" in path}
    for route, field in {"recall": "query", "ask": "question"}.items():
        answers[route] = str(await server.post(route, **{field: "Who do I rent from?"}))
    return answers


async def test_erasure_reaches_every_part_and_every_cache(server, settings):
    async with server.socket() as socket:
        session = socket.session["id"]
        for text in ("My dog is called Rex.", "I rent from Grimsdyke. Grimsdyke scares me."):
            await socket.type(text, id=text[0])
            await socket.reply(output_modalities=["text"])
        await server.remember("Good morning.")
        await socket.type("Who do I rent from?")
        await socket.reply(output_modalities=["text"])
        await server.post(f"sessions/{session}/close")
        holding = [path for path, text in (await shown(server, session)).items() if "Grims" in text]
        parts = {"turns", "memories", "entities", "persona", "context", "revisions", "replies"}
        assert {path.rpartition("/")[2] for path in holding} >= {*parts, "recall", "export"}

        assert (await server.http.delete("/v1/users/ana/memories/I")).is_success

        assert files_holding(settings.data, "Grimsdyke") == []
        assert "Grims" not in await socket.reply(output_modalities=["text"])
        assert "grims" not in str(await shown(server, session)).lower()
    await server.post(f"sessions/{session}/close")
    assert files_holding(settings.data, "Grimsdyke") == []
    assert "Rex" in str(await server.items("memories"))


async def test_audio_that_waits_in_the_queue_goes_too(server, settings, fake_models):
    fake_models.careful.go.clear()
    recording = wav(say("I am allergic to peanuts"), silence(1))
    (turn,) = (await server.http.post("/v1/users/ana/audio", content=recording)).json()["turns"]
    with server.pipeline.memory.db.read() as conn:
        sample = conn.scalar(select(tables.jobs.c.audio))[10_000:10_200]
    assert holds_bytes(settings.data, sample)

    await server.http.delete(f"/v1/users/ana/memories/{turn['id']}")

    assert not holds_bytes(settings.data, sample)
    fake_models.careful.go.set()
    await server.post(f"sessions/{turn['session']}/close")
    assert files_holding(settings.data, "peanuts") == []


async def test_an_open_socket_does_not_bring_an_erased_user_back(server, settings):
    async with server.socket() as socket:
        await server.remember("My landlord is Grimsdyke.")
        await socket.type("Is Grimsdyke my landlord?")
        await server.http.delete("/v1/users/ana")
        assert "Grimsdyke" not in await socket.reply(output_modalities=["text"])
    assert files_holding(settings.data, "Grimsdyke") == []


async def test_the_words_go_even_while_the_index_is_down(server, settings):
    said = await server.remember("I play the oboe.", "I keep bees.", "My dog is called Rex.")
    await server.remember("I live in Turin.", user="bo")
    offer = await server.post("forget", about=said[1]["id"])
    server.pipeline.memory.search.close()

    await server.http.delete(f"/v1/users/ana/memories/{said[0]['id']}")
    assert files_holding(settings.data, "oboe") == []
    confirmed = {"about": said[1]["id"], "confirm": offer["confirm"]}
    await server.http.post("/v1/users/ana/forget", json=confirmed)
    assert files_holding(settings.data, "bees") == []
    await server.http.delete("/v1/users/bo")
    assert files_holding(settings.data, "Turin") == []
    assert files_holding(settings.data, "Rex")


async def test_an_erased_user_leaves_no_byte_and_others_are_untouched(server, settings):
    user = "zed@example.org"
    await server.remember("My brother plays chess.", "I moved to Lima.")
    await live(server, user)
    before = (await server.http.get("/v1/users/ana/export")).content
    recalled = (await server.post("recall", query="Where do I live?"))["memories"]

    assert (await server.http.delete(f"/v1/users/{user}")).is_success

    words = (user, "Turin", "Zebrawood", "Quentin", "wasps", "peanuts", "meeting", "Europe/Rome")
    assert files_holding(settings.data, *words) == []
    assert (await server.http.get("/v1/users/ana/export")).content == before
    assert (await server.post("recall", query="Where do I live?"))["memories"] == recalled
    gone = await server.post("recall", user, query="the meeting with Bob")
    assert gone["memories"] == gone["persona"] == await server.items("entities", user) == []


async def test_forgetting_while_extraction_is_pending_survives_a_restart(settings, text_models):
    async with open_core(settings, text_models, calm=asyncio.Event().wait) as core:
        turn = await MemoryBank(core).remember("ana", "My neighbour Wilhelmina has gout.")
        await MemoryBank(core).forget("ana", turn.id)
    async with open_core(settings, text_models) as core:
        bank = MemoryBank(core)
        await bank.remember("ana", "My neighbour Wilhelmina has gout.", id=turn.id, wait=True)
        assert (await bank.recall("ana", "Wilhelmina")).memories == []
        assert await bank.memories("ana", "all") == []
    assert files_holding(settings.data, "Wilhelmina") == []
