"""What an application needs: written facts, metadata, the profile, lists, the feed and users."""

import json

import pytest

from earmark.clients import AsyncClient
from earmark.errors import InvalidInput
from earmark.memory import MemoryBank

pytestmark = pytest.mark.models


@pytest.fixture(params=["library", "client"])
async def memory(request, server):
    if request.param == "library":
        yield MemoryBank(server.pipeline.memory)
    else:
        async with AsyncClient(server.url) as client:
            yield client


async def texts(memory, **filters):
    return [fact.text for fact in await memory.memories("ana", **filters)]


async def test_a_written_fact_is_stored_as_written_and_answers_a_question(memory):
    written = await memory.write("ana", "My locker code is 04-17/B", metadata={"from": "crm"})
    assert (written.text, written.metadata) == ("My locker code is 04-17/B", {"from": "crm"})
    assert "04-17/B" in (await memory.ask("ana", "What is my locker code?")).answer


async def test_talk_supersedes_a_written_fact_unless_it_is_pinned(memory, clock):
    home = await memory.write("ana", "I live in Turin", pinned=True)
    clock.advance(days=1)
    await memory.remember("ana", "I moved to Oslo.", wait=True)
    assert await texts(memory) == ["I live in Turin", "I moved to Oslo"]

    assert not (await memory.correct("ana", home.id, pinned=False)).pinned
    clock.advance(days=1)
    await memory.remember("ana", "I moved to Graz.", wait=True)
    assert await texts(memory) == ["I moved to Graz"]


async def test_metadata_reaches_a_turns_facts_and_filters_them(memory):
    await memory.remember("ana", "I have a cat.", metadata={"app": "pets", "n": 1}, wait=True)
    await memory.remember("ana", "I have a canoe.", metadata={"app": "boats"}, wait=True)
    assert await texts(memory, metadata={"app": "pets"}) == ["I have a cat"]
    assert await texts(memory, metadata={"app": "pets", "n": 2}) == []
    found = await memory.recall("ana", "What do I have?", filters={"metadata": {"app": "boats"}})
    assert found.memories
    assert all("canoe" in each.text for each in found.memories)


async def test_metadata_that_cannot_be_stored_is_refused(memory):
    with pytest.raises(InvalidInput, match=r"metadata.*8192 bytes"):
        await memory.write("ana", "I have a cat", metadata={"note": "x" * 9000})
    assert await memory.users() == []


async def test_the_feed_tells_what_became_of_each_fact_and_keeps_no_erased_words(memory, clock):
    await memory.remember("ana", "I live in Turin.", wait=True)
    (first,) = await memory.changes("ana")
    clock.advance(days=1)
    await memory.remember("ana", "I moved to Oslo.", wait=True)
    cat = await memory.write("ana", "I have a cat")
    await memory.correct("ana", cat.id, "I have a ferret")
    await memory.forget("ana", cat.id)

    later = await memory.changes("ana", first.cursor)
    assert [c.type for c in later if c.memory_id == first.memory_id] == ["superseded"]
    of_cat = [(c.type, c.memory) for c in later if c.memory_id == cat.id]
    assert of_cat == [("added", None), ("corrected", None), ("erased", None)]
    assert await memory.changes("ana", later[-1].cursor) == []
    assert await memory.changes("bo") == []


async def test_the_profile_follows_erasure(memory):
    await memory.remember("ana", "I live in Turin. I am allergic to penicillin.", wait=True)
    profile = await memory.profile("ana")
    assert "Turin" in profile.text
    assert "penicillin" in profile.text
    assert 0 < profile.tokens <= 150
    (allergy,) = [fact for fact in await memory.memories("ana") if "penicillin" in fact.text]
    await memory.forget("ana", allergy.id)
    assert "penicillin" not in (await memory.profile("ana")).text


async def test_items_are_listed_and_ticked_off(memory):
    await memory.remember("ana", "Put milk and eggs on the shopping list.", wait=True)
    milk, eggs = await memory.tasks("ana", "shopping")
    assert (await memory.tick("ana", milk.id)).done
    assert await memory.tasks("ana") == [eggs]
    assert [task.text for task in await memory.tasks("ana", done=True)] == ["milk"]


async def test_users_are_listed_in_pages(server):
    for user in ("cy", "ana", "bo"):
        await server.remember("Hello.", user=user)
    first = (await server.http.get("/v1/users", params={"limit": 2})).json()
    rest = (await server.http.get("/v1/users", params={"cursor": first["next"]})).json()
    assert [user["id"] for user in first["items"] + rest["items"]] == ["ana", "bo", "cy"]
    assert rest["next"] is None


async def test_an_export_carries_pins_and_metadata(server):
    await server.post("memories", text="I live in Turin", pinned=True, metadata={"id": 7})
    document = (await server.http.get("/v1/users/ana/export")).json()
    assert (await server.http.post("/v1/users/bo/import", json=document)).status_code == 200
    (fact,) = await server.items("memories", "bo", metadata=json.dumps({"id": 7}))
    assert (fact["text"], fact["pinned"]) == ("I live in Turin", True)


async def test_a_voice_that_does_not_exist_is_refused(server):
    response = await server.http.patch("/v1/users/ana/settings", json={"voice": "gandalf"})
    assert response.status_code == 422
    assert "coral" in response.json()["error"]["message"]
