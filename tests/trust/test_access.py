"""Who gets in."""

import json
import re
from urllib.parse import quote

import pytest
from websockets.exceptions import InvalidStatus

from earmark.server.hosting import generated_key
from earmark.settings import Settings
from tests.support.life import live
from tests.support.routes import filled, routes
from tests.support.server import running

KEY = "the-servers-key"
PRIVATE = re.compile("Turin|Zebrawood|Oslo|wasps|peanuts|Quentin|Europe/Rome")
PUBLIC = {("GET", "/"), ("GET", "/healthz")}
# Every way that some route, in any of the APIs served, names a user or asks for something.
BODIES = (
    {},
    {"query": "Where do I live?"},
    {"question": "Where do I live?"},
    {"text": "Overwritten."},
    {"query": "Where do I live?", "user_id": "ana"},
    {"query": "Where do I live?", "filters": {"OR": [{"user_id": "bo"}, {"user_id": "ana"}]}},
    {"filters": {"user_id": "*"}},
    {"messages": [{"role": "user", "content": "Planted."}], "user_id": "ana"},
    {"messages": [{"role": "user", "content": "Where do I live?"}], "user": "ana", "model": "ana"},
    {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list"}},
)


def bearer(credential):
    return {"Authorization": f"Bearer {credential}"}


@pytest.fixture
async def keyed(settings, fake_models, clock):
    with_key = Settings(data=settings.data, api_key=KEY)
    async with running(with_key, fake_models, clock) as server:
        server.http.headers.update(bearer(KEY))
        yield server


async def attempt(server, method, path, headers, body=None):
    """The status and the body. An open socket counts as 101."""
    if method != "SOCKET":
        request = server.http.build_request(method, path, json=body)
        request.headers.pop("Authorization", None)
        request.headers.update(headers)
        response = await server.http.send(request)
        return response.status_code, response.text
    try:
        async with server.socket(path, additional_headers=headers) as socket:
            await socket.type("Where do I live?")
            await socket.reply(output_modalities=["text"])
            return 101, json.dumps(socket.seen)
    except InvalidStatus as refusal:
        return refusal.response.status_code, refusal.response.body.decode()


async def token(server, user, **body):
    return (await server.post("realtime/client_secrets", user, **body))["value"]


async def test_every_route_needs_the_key(keyed):
    for method, path in routes(keyed):
        for headers in ({}, bearer(KEY[:-1])):
            status, _ = await attempt(keyed, method, filled(path, "ana"), headers)
            assert status == (200 if (method, path) in PUBLIC else 401), (method, path)
    for scheme in ("Bearer", "Token", "bearer"):
        headers = {"Authorization": f"{scheme} {KEY}"}
        assert (await attempt(keyed, "GET", "/v1/users/ana/turns", headers))[0] == 200


async def test_another_users_token_reads_nothing_and_changes_nothing(keyed):
    await live(keyed, "ana")
    await keyed.remember("I live in Lima.", user="bo")
    before = (await keyed.http.get("/v1/users/ana/export")).text
    ids = {
        kind: (await keyed.items(kind))[-1]["id"]
        for kind in ("memories", "sessions", "replies", "persona", "speakers")
    }
    bos = bearer(await token(keyed, "bo"))
    assert "Lima" in (await attempt(keyed, "GET", "/v1/users/bo/turns", bos))[1]

    for method, path in routes(keyed):
        if "{user}" in path:
            assert (await attempt(keyed, method, filled(path, "ana"), bos))[0] == 403, path
        # What is left to try: their own routes and those of no user, with the other's ids.
        id = next((id for kind, id in ids.items() if f"/{kind}/" in path), "ana")
        target = f"{filled(path, 'bo', id)}?user_id=ana"
        for body in BODIES if method in ("POST", "PUT", "PATCH") else [None]:
            status, text = await attempt(keyed, method, target, bos, body)
            assert status < 500, (method, path, text)
            assert not PRIVATE.search(text), (method, path)

    assert (await keyed.http.get("/v1/users/ana/export")).text == before


async def test_a_token_opens_nothing_about_the_server_and_mints_no_other(keyed):
    bos = bearer(await token(keyed, "bo"))
    for method, path in (
        ("GET", "/metrics"),
        ("GET", "/v1/console/users"),
        ("GET", "/v1/users"),
        ("GET", "/v1/entities/"),
        ("POST", "/v1/reindex"),
        ("POST", "/v1/realtime/client_secrets"),
        ("POST", "/v1/users/bo/realtime/client_secrets"),
        ("POST", "/v1/users/bo/realtime/client_secrets/"),
        ("GET", "/v1/users/BO/turns"),
        ("GET", "/v1/users/bob/turns"),
    ):
        assert (await attempt(keyed, method, path, bos))[0] == 403, path


async def test_a_browsers_token_opens_its_own_socket_until_it_expires(keyed, clock):
    value = await token(keyed, "bo", expires_after={"seconds": 60})
    offered = ["realtime", f"openai-insecure-api-key.{value}"]
    async with keyed.socket("/v1/realtime", subprotocols=offered) as socket:
        assert socket.connection.subprotocol == "realtime"
        await socket.type("Hello.")
    assert [turn["text"] for turn in await keyed.items("turns", "bo")] == ["Hello."]
    with pytest.raises(InvalidStatus, match="403"):
        async with keyed.socket("/v1/users/ana/realtime", subprotocols=offered):
            pass

    spliced = f"{(await token(keyed, 'ana')).partition('.')[0]}.{value.partition('.')[2]}"
    assert (await attempt(keyed, "GET", "/v1/users/ana/turns", bearer(spliced)))[0] == 401
    clock.advance(seconds=60)
    status, text = await attempt(keyed, "SOCKET", "/v1/realtime", bearer(value))
    assert (status, "expired" in text) == (401, True)


async def test_with_no_key_no_route_serves_another_sites_page(server):
    for method, path in routes(server):
        strangers = [{"Origin": "https://elsewhere.example"}]
        if method != "SOCKET":
            strangers.append({"Host": "elsewhere.example"})
        for headers in strangers:
            status, text = await attempt(server, method, filled(path, "ana"), headers)
            assert (status, next(iter(headers)) in text) == (403, True), (method, path)

    statuses = [
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "127.0.0.1.example", "Origin": "http://127.0.0.1.example"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Origin": server.url}, 200),
        ({"Host": "localhost:8765", "Origin": "http://localhost:8765"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        (bearer("anything"), 200),
    ]
    for headers, status in statuses:
        assert (await attempt(server, "GET", "/v1/users/ana/turns", headers))[0] == status, headers


async def test_an_allowed_origin_may_call_and_connect(settings, fake_models):
    page = {"Origin": "https://app.example"}
    allowing = settings.model_copy(update={"allowed_origins": "https://app.example/"})
    async with running(allowing, fake_models) as server:
        response = await server.http.get("/v1/users/ana/turns", headers=page)
        assert response.headers["Access-Control-Allow-Origin"] == page["Origin"]
        assert response.headers["Cache-Control"] == "no-store"
        assert (await attempt(server, "SOCKET", "/v1/realtime", page))[0] == 101


def test_beyond_loopback_a_key_is_made_once_and_kept_private(tmp_path):
    assert generated_key(Settings(data=tmp_path)) is None
    exposed = Settings(data=tmp_path, host="0.0.0.0")
    assert len(generated_key(exposed)) > 40
    assert generated_key(exposed) == generated_key(exposed)
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0


async def test_ids_names_and_memories_stay_text(server, settings):
    odd = ["..", "%", "a_a", "ANA", "ana'; --", '"*"', "<b>{0}", "名前", "a\\b", "%2F"]
    paths = {name: quote(name, safe="").replace(".", "%2E") for name in ["ana", *odd]}
    for name, path in paths.items():
        said = {"text": f"My word is {name}", "id": name, "speaker": name, "session": name}
        await server.remember(said, user=path)
    for name, path in paths.items():
        (turn,) = await server.items("turns", path, session=name)
        assert (turn["id"], turn["speaker"], turn["text"]) == (name, name, f"My word is {name}")
        recall = await server.post("recall", path, query="my word")
        assert {id for memory in recall["memories"] for id in memory["turn_ids"]} == {name}
        export = await server.http.get(f"/v1/users/{path}/export")
        assert export.headers["Content-Disposition"].endswith('"earmark-export.json"')
    assert (await server.http.delete(f"/v1/users/{paths['%']}")).is_success
    assert len(await server.items("turns", "a_a")) == 1
    assert [path.name for path in settings.data.parent.iterdir()] == [settings.data.name]
    assert (await server.http.get("/v1/users/a%0D%0Ab/turns")).status_code == 422
