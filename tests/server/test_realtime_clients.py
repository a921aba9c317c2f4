"""Parts of the Realtime protocol that stock clients lean on."""

from base64 import b64decode

import pytest

from tests.support.chat import ScriptedChat
from tests.support.fake_audio import FakeVoice, spoken

pytestmark = pytest.mark.models


def message(role, text):
    kind = "output_text" if role == "assistant" else "input_text"
    return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}


async def test_a_response_has_usage_and_an_old_one_can_be_truncated(server):
    async with server.socket() as socket:
        for text in ("I have a cat.", "I have a dog."):
            await socket.type(text)
            await socket.reply()
        first = socket.of("response.done")[0]["response"]
        assert first["usage"]["total_tokens"] >= first["usage"]["output_tokens"] > 0
        item = {"item_id": first["output"][0]["id"], "content_index": 0, "audio_end_ms": 30}
        await socket.send("conversation.item.truncate", **item)
        await socket.until("conversation.item.truncated")
        await socket.send("output_audio_buffer.clear")
        await socket.until("output_audio_buffer.cleared")
    assert (await server.items("turns"))[1]["text"] == "Got"


async def test_out_of_band_input_takes_the_conversations_place(settings, fake_models):
    chat = ScriptedChat()
    async with chat.serving(settings, fake_models) as server, server.socket() as socket:
        await socket.type("Zyzzyva?", id="first")
        reference = {"type": "item_reference", "id": "first"}
        sent = [reference, message("assistant", "A weevil."), message("user", "Sure?")]
        await socket.reply(conversation="none", input=sent)
        await socket.reply(conversation="none", input=[])
    _, *exchange = chat.prompts[0]["messages"]
    assert [(m["role"], m["content"].split("\n")[0]) for m in exchange] == [
        ("user", "Zyzzyva?"),
        ("assistant", "A weevil."),
        ("user", "Sure?"),
    ]
    assert "Zyzzyva" not in str(chat.prompts[1]["messages"])


async def test_an_item_goes_behind_the_one_that_it_names(settings, fake_models):
    chat = ScriptedChat()
    async with chat.serving(settings, fake_models) as server, server.socket() as socket:
        await socket.type("Alpha?", id="a")
        await socket.type("Gamma?")
        item = message("assistant", "Beta.")
        await socket.send("conversation.item.create", item=item, previous_item_id="a")
        assert (await socket.until("conversation.item.done"))["previous_item_id"] == "a"
        await socket.reply()
    said = [m["content"].split("\n")[0] for m in chat.prompts[0]["messages"][1:]]
    assert said == ["Alpha?", "Beta.", "Gamma?"]


async def test_a_long_silence_gets_a_reply(server):
    async with server.socket() as socket:
        await socket.update(audio={"input": {"turn_detection": {"idle_timeout_ms": 1000}}})
        await socket.append(spoken(1.2))
        await socket.until("input_audio_buffer.timeout_triggered")
        assert "still there" in str(await socket.until("response.done"))


async def test_beta_fields_are_translated(server):
    async with server.socket() as socket:
        changed = await socket.update(
            input_audio_format="g711_ulaw", modalities=["text"], turn_detection=None, voice="ash"
        )
    audio = changed["session"]["audio"]
    assert (audio["input"]["format"]["type"], audio["input"]["turn_detection"]) == (
        "audio/pcmu",
        None,
    )
    assert (changed["session"]["output_modalities"], audio["output"]["voice"]) == (["text"], "ash")


async def test_a_sessions_voice_beats_the_users_and_the_users_speed_holds(server, monkeypatch):
    voices = {name: FakeVoice() for name in ("ash", "coral")}
    monkeypatch.setattr(server.pipeline.writers.voices, "get", voices.get)
    await server.http.patch("/v1/users/ana/settings", json={"speed": 0.5, "voice": "coral"})
    for output, text in (({}, "Thank you."), ({"voice": "ash"}, "I have a cat.")):
        async with server.socket() as socket:
            await socket.update(audio={"output": output})
            await socket.type(text)
            said = await socket.reply()
    assert (voices["coral"].spoken, voices["ash"].spoken) == (["You're welcome."], [said])
    pcm = b"".join(b64decode(event["delta"]) for event in socket.of("response.output_audio.delta"))
    assert len(pcm) / 2 / 24_000 == pytest.approx(2 * len(said) / 100, abs=0.01)


async def test_openais_voice_names_stand_for_local_ones(real_server):
    voices = real_server.pipeline.writers.voices
    assert voices.get("alloy") is voices.default
    assert voices.get("ash") is voices.get("en_US-john-medium") is not voices.default
