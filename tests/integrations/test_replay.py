"""What stock Realtime clients send, history above all. The clients themselves are in peers/."""

import json

import pytest
from websockets.exceptions import InvalidStatus

from tests.support.chat import ScriptedChat
from tests.support.fake_audio import spoken

pytestmark = pytest.mark.models

HISTORY = [
    ("user", "My cat is called Miso."),
    ("assistant", "Sweet."),
    ("user", "What is my cat called?"),
]


def packed(history):
    """As Pipecat sends any history of more than one message."""
    listed = json.dumps([{"role": role, "content": text} for role, text in history], indent=2)
    return (
        f"\n  This is a previously saved conversation. Go on.\n\n{listed}\n\n"
        "This is the end of the previously saved conversation. Go on."
    )


async def replay(socket, history, style):
    if style == "packed":
        await socket.type(packed(history))
        return
    for at, (role, text) in enumerate(history):
        id = f"item{at}" if style == "same ids" else f"{socket.session['id']}-{at}"
        assert (await socket.type(text, role, id=id))["item"]["id"] == id


async def said(server):
    return [turn["text"] for turn in await server.items("turns") if turn["role"] == "user"]


@pytest.mark.parametrize("style", ["packed", "same ids", "new ids"])
async def test_history_is_stored_once_and_each_socket_sees_it(settings, fake_models, style):
    chat = ScriptedChat(["Miso.", "Still Miso."])
    async with chat.serving(settings, fake_models) as server:
        for _ in range(2):
            async with server.socket() as socket:
                await replay(socket, HISTORY, style)
                await socket.reply(output_modalities=["text"])
        stored = [turn["text"] for turn in await server.items("turns")]
    assert stored == [*(text for _, text in HISTORY), "Miso.", "Still Miso."]
    for prompt in chat.prompts:
        dialogue = prompt["messages"][-3:]
        assert [message["role"] for message in dialogue] == [role for role, _ in HISTORY]
        assert all(text in m["content"] for m, (_, text) in zip(dialogue, HISTORY, strict=True))


@pytest.mark.parametrize("style", ["packed", "same ids", "new ids"])
async def test_a_replay_does_not_bring_back_what_was_erased(server, style):
    async with server.socket() as socket:
        await replay(socket, HISTORY, style)
        await server.post(f"sessions/{socket.session['id']}/close")
    (fact,) = await server.items("memories")
    await server.http.delete(f"/v1/users/ana/memories/{fact['id']}")
    async with server.socket() as socket:
        await replay(socket, HISTORY, style)
        assert "Miso" not in await socket.reply()
    assert "Miso" not in (await server.http.get("/v1/users/ana/export")).text


async def test_a_spoken_turn_is_known_by_the_transcript_that_the_client_got(server, clock):
    async with server.socket() as socket:
        await socket.append(spoken("my sister lives in Lisbon", 0.7))
        await socket.until("response.done")
        await server.post(f"sessions/{socket.session['id']}/close")
        clock.advance(seconds=10)
        await socket.type("my sister lives in Lisbon")
        reply = await socket.reply()
        assert reply
    async with server.socket() as socket:
        await replay(socket, [("user", "my sister lives in Lisbon"), ("assistant", reply)], "new")
    assert await said(server) == ["my sister lives in Lisbon."]


@pytest.mark.parametrize("with_reply", [False, True])
async def test_an_exchange_that_is_sent_straight_back_is_not_answered_twice(server, with_reply):
    async with server.socket() as socket:
        await socket.append(spoken("my sister lives in Lisbon", 0.7))
        await socket.until("response.done")
        exchange = [(turn["role"], turn["text"]) for turn in await server.items("turns")]
        await socket.type(packed(exchange) if with_reply else exchange[0][1])
        assert await socket.reply() == ""
        assert len(await server.items("turns")) == 2
        assert await socket.reply()


async def test_the_same_words_said_again_are_a_new_turn(server, clock):
    for _ in range(2):
        async with server.socket() as socket:
            item = (await socket.type("Hello."))["item"]["id"]
            await socket.until("earmark.recall")
            await socket.reply()
            await socket.type("Hello.")
    assert await said(server) == ["Hello."] * 4
    assert item in [turn["id"] for turn in await server.items("turns")]

    clock.advance(days=1)
    async with server.socket() as socket:
        await socket.type("Hello.")
        await socket.type("It rains.")
    assert (await said(server))[4:] == ["Hello.", "It rains."]


async def test_what_stock_clients_send_unasked_is_no_error(server):
    async with server.socket() as socket:
        picture = {"role": "user", "content": [{"type": "input_image", "image_url": "data:,"}]}
        await socket.send("conversation.item.create", item=picture)
        assert "pictures" in (await socket.until("earmark.warning"))["message"]
        for _ in range(2):
            await socket.reply()
        first = socket.of("response.done")[0]["response"]["output"][0]["id"]
        await socket.send("conversation.item.truncate", item_id=first, audio_end_ms=0)
        await socket.until("conversation.item.truncated")
    assert [bool(turn["text"]) for turn in await server.items("turns")] == [False, True]


async def test_a_base_url_that_lacks_its_end_is_explained(server):
    with pytest.raises(InvalidStatus) as refusal:
        await server.socket("/v1/users/ana?model=any").__aenter__()
    assert b"/v1/users/USER/realtime" in refusal.value.response.body
