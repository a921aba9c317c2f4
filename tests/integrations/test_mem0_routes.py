"""Mem0's routes, with the requests that its client sends. The client itself is in peers/."""

import asyncio

import pytest

from earmark.settings import Settings
from tests.support.server import running

pytestmark = pytest.mark.models

ANA = {"user_id": "ana"}
CHAT = ["I live in Turin.", "Nice city.", "My cat is called Miso.", "Sweet.", "I am a nurse."]


def messages(*texts):
    roles = ("user", "assistant")
    return [{"role": roles[at % 2], "content": text} for at, text in enumerate(texts)]


async def call(server, route, status=200, **body):
    response = await server.http.post(f"/v3/memories/{route}", json=body)
    assert response.status_code == status, response.text
    return response.json()


async def add(server, *texts, **ids):
    return (await call(server, "add/", messages=messages(*texts), **(ids or ANA)))["results"]


async def listed(server, filters=ANA):
    return [item["memory"] for item in (await call(server, "", filters=filters))["results"]]


async def said(server, user="ana"):
    return [turn["text"] for turn in await server.items("turns", user)]


async def test_a_memory_is_added_found_reworded_and_deleted(server):
    assert (await server.http.get("/v1/ping/")).json().keys() >= {"org_id", "project_id"}
    await add(server, "I am allergic to peanuts.")
    await add(server, "I live in Turin.")
    (oslo,) = await add(server, "I moved to Oslo.")
    assert (oslo["event"], oslo["user_id"]) == ("ADD", "ana")

    found = (await call(server, "search/", query="Where do I live?", filters=ANA))["results"]
    assert "Oslo" in found[0]["memory"]
    assert "Turin" not in str(found)
    assert 1 >= found[0]["score"] > found[-1]["score"] >= 0
    strict = await call(server, "search/", query="Who won?", filters=ANA, threshold=0.9)
    assert strict["results"] == []

    first = (await server.http.post("/v3/memories/?page_size=1", json={"filters": ANA})).json()
    second = (await server.http.post(first["next"], json={"filters": ANA})).json()
    assert (first["count"], second["next"], second["results"][0]["id"]) == (2, None, oslo["id"])

    path = f"/v1/memories/{oslo['id']}/"
    assert (await server.http.put(path, json={"text": "I moved to Bergen."})).is_success
    changes = (await server.http.get(f"{path}history/")).json()
    assert [change["event"] for change in changes] == ["ADD", "UPDATE", "UPDATE"]
    assert "Bergen" in (await server.http.get(path)).json()["memory"]
    assert (await server.http.delete(path)).is_success
    assert (await server.http.get(path)).status_code == 404
    assert "Bergen" not in str(await listed(server))


async def test_a_conversation_resent_every_turn_and_at_once_is_stored_once(server):
    for length in (1, 3, 3, 1):
        await add(server, *CHAT[:length])
    await asyncio.gather(*(add(server, *CHAT) for _ in range(3)))
    assert await said(server) == CHAT
    assert len(await listed(server)) == 3


async def test_resent_history_does_not_bring_back_what_was_deleted(server):
    (turin,) = await add(server, CHAT[0])
    await server.http.delete(f"/v1/memories/{turin['id']}/")
    await add(server, *CHAT)
    assert await said(server) == ["[erased]", *CHAT[1:]]
    # By itself it is a new statement.
    assert await add(server, CHAT[0])


async def test_what_was_said_before_can_become_true_again(server):
    for text in ("I love jazz.", "I can't stand jazz now.", "I love jazz."):
        await add(server, text, "Noted.")
    (fact,) = await listed(server)
    assert "love" in fact


async def test_only_words_that_were_said_become_turns(server):
    recalled = "Based on previous conversations, I recall: \n\n1. I live in Turin.\n\n"
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    sent = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": recalled},
        {"role": "user", "name": "Bo", "content": [picture, {"text": "I play the cello."}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
    ]
    await call(server, "add/", messages=sent, timestamp=1_700_000_000, metadata={"a": 1}, **ANA)
    (turn,) = await server.items("turns")
    assert (turn["speaker"], turn["at"][:10]) == ("Bo", "2023-11-14")
    assert (await listed(server))[0].startswith("Bo: ")


async def test_ids_keep_people_apart_and_a_run_is_a_conversation(server):
    await add(server, "I live in Turin.", user_id="ana", agent_id="bot", run_id="monday")
    await add(server, "I am a nurse.", user_id="ana", agent_id="bot", run_id="tuesday")
    await add(server, "I live in Lima.", user_id="bo", agent_id="bot")
    await add(server, "I live in a server.", agent_id="bot")
    either = {"OR": [ANA, {"agent_id": "bot"}, {"run_id": "tuesday"}]}
    assert len(both := await listed(server, either)) == 2
    assert await listed(server, {"AND": [ANA, {"run_id": "tuesday"}]}) == both[1:]
    assert await said(server, "agent:bot") == ["I live in a server."]

    for too_narrow in ({"agent_id": "bot"}, {"metadata": "x"}, {"filters": "{"}):
        assert (await server.http.delete("/v1/memories/", params=ANA | too_narrow)).is_client_error
    await server.http.delete("/v1/memories/", params={**ANA, "run_id": "monday"})
    assert await listed(server) == both[1:]
    await server.http.delete("/v1/memories/", params={"filters": str(ANA)})
    assert (await said(server), await said(server, "bo")) == ([], ["I live in Lima."])


async def test_a_filter_that_cannot_be_honoured_is_refused(server):
    for filters, cause in (
        ({}, "user_id"),
        ({"user_id": "*"}, "one user_id"),
        ({"OR": [ANA, {"user_id": "bo"}]}, "one user_id"),
        ({"AND": [ANA, {"user_id": "bo"}]}, "contradict"),
        ({"AND": [ANA, {"keywords": {"contains": "a"}}]}, "only by"),
        ({"AND": [ANA, {"metadata": {"a": {"gt": 1}}}]}, "compared with a value"),
        ({"user_id": {"in": ["ana"]}}, "user_id"),
        ({"AND": ["ana"]}, "object"),
    ):
        assert cause in (await call(server, "", 422, filters=filters))["error"]["message"]


async def test_a_token_opens_only_its_user(settings, fake_models):
    async with running(Settings(data=settings.data, api_key="key"), fake_models) as server:
        assert (await server.http.get("/v1/ping/")).status_code == 401
        server.http.headers["Authorization"] = "Token key"
        (anas,) = await add(server, "I live in Turin.")
        token = (await server.post("realtime/client_secrets", "bo"))["value"]
        server.http.headers["Authorization"] = f"Token {token}"
        assert (await server.http.get("/v1/ping/")).is_success
        (bos,) = await add(server, "I live in Lima.", user_id="bo")
        await call(server, "search/", 403, query="home", filters=ANA)
        await call(server, "add/", 403, messages=messages("Hello."), agent_id="bot")
        for path, status in (
            (f"/v1/memories/{anas['id']}/", 404),
            ("/v1/memories/?user_id=ana", 403),
            ("/v2/entities/user/ana/", 403),
            (f"/v1/memories/{bos['id']}/", 200),
        ):
            assert (await server.http.delete(path)).status_code == status, path


async def test_metadata_is_kept_and_filters(server):
    (cat,) = await add(server, "I have a cat.", metadata={"topic": "pets"}, **ANA)
    await add(server, "I have a canoe.", metadata={"topic": "boats"}, **ANA)
    assert cat["metadata"]["topic"] == "pets"
    pets = {"AND": [ANA, {"metadata": {"topic": "pets"}}]}
    assert await listed(server, pets) == ["I have a cat"]
    found = await call(server, "search/", query="What do I have?", filters=pets)
    assert {"cat" in item["memory"] for item in found["results"]} == {True}

    await server.http.put(f"/v1/memories/{cat['id']}/", json={"metadata": {"topic": "family"}})
    assert await listed(server, pets) == []
    assert (
        await server.http.delete("/v1/memories/", params={"filters": str(pets)})
    ).is_client_error
    assert len(await listed(server)) == 2


async def test_an_agent_filter_leaves_out_what_another_agent_was_told(server):
    await add(server, "I have a cat.", agent_id="vet", **ANA)
    await add(server, "I have a canoe.", agent_id="shop", **ANA)
    assert await listed(server, {"AND": [ANA, {"agent_id": "vet"}]}) == ["I have a cat"]
    assert len(await listed(server)) == 2


async def test_without_inference_a_message_is_stored_as_written(server):
    (added,) = await add(server, "Prefers aisle seats; no red-eyes", infer=False, **ANA)
    assert [added["memory"]] == await listed(server) == ["Prefers aisle seats; no red-eyes"]
    users = (await server.http.get("/v1/entities/")).json()["results"]
    assert [(user["type"], user["name"]) for user in users] == [("user", "ana")]
