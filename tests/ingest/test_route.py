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
