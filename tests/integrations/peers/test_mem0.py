import pytest
from mem0 import AsyncMemoryClient, MemoryClient
from mem0.exceptions import AuthenticationError, MemoryNotFoundError, ValidationError


def texts(answer):
    return [item["memory"] for item in answer["results"]]


def test_add_search_get_all_and_delete(earmark):
    client, mine = MemoryClient(api_key=earmark.key, host=earmark.url), {"user_id": "m@example.org"}
    client.add("I am allergic to peanuts.", **mine)
    client.add([{"role": "user", "content": "I live in Turin."}], **mine, metadata={"a": 1})
    client.add({"role": "user", "content": "I moved to Oslo."}, filters=mine)

    best = client.search("Where do I live?", filters=mine, top_k=2)["results"][0]
    assert "Oslo" in client.get(best["id"])["memory"]
    assert client.get_all(filters=mine, page=2, page_size=1)["count"] == 2
    client.update(best["id"], text="I moved to Bergen.")
    assert "Bergen" in client.history(best["id"])[-1]["new_memory"]

    client.delete(best["id"])
    with pytest.raises(MemoryNotFoundError):
        client.get(best["id"])
    (left,) = texts(client.get_all(filters=mine))
    assert "peanuts" in left
    with pytest.raises(ValidationError, match="only by"):
        client.get_all(filters={"AND": [mine, {"categories": {"in": ["food"]}}]})
    client.delete_all(filters=mine)
    assert earmark.items("m@example.org", "turns") == []


async def test_the_async_client_with_a_users_token(earmark):
    token = earmark.post("token", "realtime/client_secrets")["value"]
    client = AsyncMemoryClient(api_key=token, host=earmark.url)
    await client.add("My cat is called Miso.", user_id="token")
    assert "Miso" in texts(await client.search("cat", filters={"user_id": "token"}))[0]
    with pytest.raises(AuthenticationError):
        await client.get_all(filters={"user_id": "other"})
    await client.delete_users(user_id="token")
    assert earmark.said("token") == []
    with pytest.raises(ValueError, match="401"):
        MemoryClient(api_key="wrong", host=earmark.url)


def test_the_example(example):
    assert "Lisbon" in example("mem0_client.py")


def test_metadata_plain_writes_and_users(earmark):
    client, mine = MemoryClient(api_key=earmark.key, host=earmark.url), {"user_id": "tagged"}
    client.add("Prefers aisle seats", **mine, infer=False, metadata={"topic": "travel"})
    client.add("I have a cat.", **mine, metadata={"topic": "pets"})
    travel = {"AND": [mine, {"metadata": {"topic": "travel"}}]}
    assert texts(client.get_all(filters=travel)) == ["Prefers aisle seats"]
    assert "tagged" in [user["name"] for user in client.users()["results"]]
