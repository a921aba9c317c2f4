import pytest

from earmark.errors import InvalidInput

pytestmark = pytest.mark.models

PASSING = [
    ({"speaker": "ana"}, [2, 5, 8, 18]),
    ({"speaker": "nobody"}, []),
    ({"emotion": "anxious"}, [11]),
    ({"style": "whispering"}, [3, 18]),
    ({"style": "whispering", "speaker": "user"}, [3]),
    ({"sound": "rain"}, [4, 6]),
    ({"sound": "Espresso machine"}, [16]),
    ({"sound": "%"}, []),
    ({"sound": "score"}, []),
    ({"since": "2025-01-08T09:00:00", "until": "2025-01-10T09:00:00"}, [2, 3]),
]


async def test_turns_and_recall_take_the_same_filters(server, household):
    stored = await server.pipeline.memory.conversations.add("u", household, wait=True)
    for filters, places in PASSING:
        wanted = [stored[place].id for place in places]
        listed = await server.http.get("/v1/users/u/turns", params=filters)
        assert [turn["id"] for turn in listed.json()["items"]] == wanted, filters
        body = {"query": "tyres for the car", "filters": filters}
        found = (await server.http.post("/v1/users/u/recall", json=body)).json()["memories"]
        assert {memory["turn_ids"][0] for memory in found} == set(wanted), filters

    refused = await server.http.get("/v1/users/u/turns", params={"style": "singing"})
    assert refused.is_client_error
    assert "whispering" in refused.text


async def test_filters_narrow_a_plan(core, bank, household):
    await core.conversations.add("u", household[4:7])
    question = "How many times did the move come up?"
    assert (await bank.recall("u", question)).finding == "3 times."
    assert (await bank.recall("u", question, filters={"sound": "rain"})).finding == "2 times."
    with pytest.raises(InvalidInput, match="colour"):
        await bank.recall("u", question, filters={"colour": "red"})
