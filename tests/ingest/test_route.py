import pytest

CHAT = b"Ana: I live in Turin.\nBo: I keep bees.\nAna: Lovely.\n"


async def send(server, content, name="chat.txt", **fields):
    url = "/v1/users/ana/transcripts?wait=true"
    return await server.http.post(url, files={"file": (name, content)}, data=fields)


async def test_a_file_is_stored_once_under_any_name(server):
    assert (await send(server, CHAT, me="Ana", encoding="")).json() == {
        "stored": 3,
        "already_stored": 0,
        "speakers": {"Ana": 2, "Bo": 1},
        "skipped": [],
        "warnings": [],
    }
    again = (await send(server, CHAT.decode().encode("utf-16"), "copy.txt")).json()
    assert (again["stored"], again["already_stored"], again["speakers"]) == (0, 3, {})
    assert len(await server.items("turns")) == 3
    assert [session["closed"] for session in await server.items("sessions")] == [True]


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        (b"", {}, "empty"),
        (b"[01/02/2024] Ana: Hi", {}, "ambiguous"),
        (CHAT, {"date_order": "myd"}, "date_order"),
        (CHAT, {"encoding": "klingon"}, "klingon"),
        (CHAT, {"speeker": "Ana"}, "speeker"),
    ],
)
async def test_refusals_name_the_cause(server, content, fields, cause):
    response = await send(server, content, **fields)
    assert response.status_code == 422
    assert cause in response.json()["error"]["message"]
    assert await server.items("turns") == []


@pytest.mark.models
async def test_unlabelled_words_give_facts_only_once_they_have_a_speaker(real_server):
    async def facts():
        return [m["text"] for m in await real_server.items("memories") if m["kind"] == "fact"]

    captions = b"1\n00:00:01,000 --> 00:00:02,000\nI live in Turin.\n"
    report = (await send(real_server, captions)).json()
    assert report["speakers"] == {"unknown": 1}
    assert "--speaker" in report["warnings"][0]
    assert await facts() == []
    report = (await send(real_server, captions, speaker="me")).json()
    assert (report["stored"], report["already_stored"]) == (0, 1)
    assert [turn["speaker"] for turn in await real_server.items("turns")] == ["user"]
    assert ["Turin" in fact for fact in await facts()] == [True]


async def test_an_erased_turn_is_reported_and_stays_erased(server):
    await send(server, CHAT)
    turn = (await server.items("turns"))[0]
    assert (await server.http.delete(f"/v1/users/ana/memories/{turn['id']}")).is_success
    report = (await send(server, CHAT)).json()
    assert (report["stored"], report["already_stored"]) == (0, 2)
    assert report["skipped"] == [{"reason": "erased since an earlier import", "count": 1}]
