"""Speech over a reply."""

import base64
from dataclasses import replace

import numpy as np
import pytest

from earmark.pipeline import events
from earmark.pipeline.formats import AudioFormat
from earmark.pipeline.options import ReplyOptions
from earmark.pipeline.playback import Playback
from tests.support.fake_audio import spoken
from tests.support.server import running
from tests.support.speech import pcm16, silence, speak

STARTED = "input_audio_buffer.speech_started"
RATE = 24_000


@pytest.fixture(autouse=True)
def audio_time_only(monkeypatch):
    """A reply plays on only as the client sends audio, however slow this machine is."""
    monkeypatch.setattr("earmark.pipeline.conversation.monotonic", lambda: 0.0)


@pytest.fixture
def scripted(monkeypatch):
    """Makes a server's built-in responder say the given text."""
    from earmark.memory.answering.responder import Reply

    def script(server, text):
        responder = type(server.pipeline.memory.responder)
        monkeypatch.setattr(responder, "reply", lambda *_: Reply(text, abstained=False))

    return script


async def start_reply(socket):
    await socket.type("Tell me something.")
    await socket.reply()
    deltas = socket.of("response.output_audio.delta")
    socket.seen.clear()
    return AudioFormat().decode(b"".join(base64.b64decode(event["delta"]) for event in deltas))


async def said_by_user(server):
    turns = await server.items("turns")
    return [turn["text"].rstrip(".") for turn in turns if turn["role"] == "user"][1:]


# The fake voice takes 10 ms a character, so this plays for a minute.
LONG = "Monday, and the day after that. " * 200


@pytest.mark.parametrize("sound", ["mm-hm", "<cough>", "yes", "mm-hm yes"])
async def test_a_backchannel_or_a_cough_lets_the_reply_go_on(server, scripted, sound):
    scripted(server, LONG)
    async with server.socket() as socket:
        await start_reply(socket)
        await socket.append(spoken(0.2, sound, 0.8))
        await socket.drain()
    assert not socket.of(STARTED)
    assert not socket.of("response.created")
    assert await said_by_user(server) == []


@pytest.mark.parametrize("words", ["stop", "no", "mm-hm yes where does my sister live"])
async def test_words_interrupt_and_the_start_is_backdated(server, scripted, words):
    scripted(server, LONG)
    async with server.socket() as socket:
        await start_reply(socket)
        await socket.append(spoken(1, words, 0.8))
        await socket.until("earmark.recall")
    (started,) = socket.of(STARTED)
    assert started["audio_start_ms"] == pytest.approx(700, abs=50)
    assert await said_by_user(server) == [words]


async def test_sustained_speech_interrupts_before_it_ends(server, scripted):
    scripted(server, LONG)
    async with server.socket() as socket:
        await start_reply(socket)
        await socket.append(spoken("where does"))
        await socket.drain()
        assert socket.of(STARTED)


async def test_yes_is_an_answer_if_the_reply_asks_or_is_over(server, scripted):
    async with server.socket() as socket:
        scripted(server, f"{LONG} Shall I go on?")
        await start_reply(socket)
        scripted(server, "Done.")
        await socket.append(spoken("yes", 0.8))
        await socket.until("response.done")
        await socket.append(spoken(0.2, "yes", 0.8))
        await socket.until("response.done")
    assert await said_by_user(server) == ["yes", "yes"]


async def test_history_ends_where_the_client_stopped_playing(server, scripted):
    days = "Monday, Tuesday, Wednesday, Thursday, Friday."
    scripted(server, days)
    async with server.socket() as socket:
        await start_reply(socket)
        reply = (await server.items("turns"))[-1]
        assert reply["text"] == days
        played = {"content_index": 0, "audio_end_ms": 10 * len("Monday, Tuesday, W")}
        await socket.send("conversation.item.truncate", item_id=reply["id"], **played)
        await socket.until("conversation.item.truncated")
    assert (await server.items("turns"))[-1]["text"] == "Monday, Tuesday,"


def test_a_reply_plays_on_while_the_client_is_mute_but_not_while_the_server_lags():
    now = [0.0]
    playback = Playback(lambda: now[0])
    playback.follow(events.ReplyAudio(pcm16(silence(2, RATE))))
    with playback.hearing():
        now[0] += 10
        playback.advance(1)
    assert playback.playing
    now[0] += 2.5
    assert playback.ringing
    assert not playback.playing


def test_an_echo_is_expected_of_the_next_reply_too_until_one_has_none():
    playback, expected = Playback(lambda: 0.0), []
    playback.echoed = True
    for _ in range(2):
        playback.follow(events.ReplyStarted("reply", "item", ReplyOptions("")))
        playback.follow(events.ReplyAudio(pcm16(silence(1, RATE))))
        expected.append(playback.echoing)
    assert expected == [True, False]


def through_a_room(audio):
    rng = np.random.default_rng(0)
    response = rng.normal(size=RATE // 5) * np.exp(-np.arange(RATE // 5) / (RATE / 20))
    response *= 0.7 / np.linalg.norm(response)
    response[0] = 1
    return (0.2 * np.convolve(audio, response)).astype(np.float32)


@pytest.mark.models
async def test_the_reply_coming_back_through_a_speaker_is_not_the_user(real_server, scripted):
    scripted(real_server, "I am allergic to shellfish, and I keep bees on the roof of the house.")
    async with real_server.socket() as socket:
        echo = through_a_room(await start_reply(socket))
        await socket.append(pcm16(silence(0.15, RATE), echo, silence(1, RATE)))
        await socket.drain()
        assert not socket.of(STARTED)
        await socket.append(
            pcm16(speak("Where does my sister live?", "john", RATE), silence(1, RATE))
        )
        await socket.until("earmark.recall")
    (heard,) = await said_by_user(real_server)
    assert "sister" in heard


@pytest.mark.models
async def test_speech_over_the_echo_stops_the_reply_within_a_second(real_server, scripted):
    scripted(real_server, "I am allergic to shellfish, and I keep bees on the roof of the house.")
    async with real_server.socket() as socket:
        echo = through_a_room(await start_reply(socket))[: round(2.5 * RATE)]
        words = speak("Where does my sister live these days?", "john", RATE, steady=True)[:RATE]
        echo[-RATE:] += words * 2 * echo.std() / words.std()
        await socket.append(pcm16(silence(0.15, RATE), echo))
        await socket.drain()
    (started,) = socket.of(STARTED)
    assert started["audio_start_ms"] == pytest.approx(1650, abs=350)


@pytest.mark.models
@pytest.mark.parametrize(
    ("sound", "stops"),
    [
        *[(sound, False) for sound in ("Mm-hmm.", "Uh-huh.", "Okay.", "I see.")],
        *[(words, True) for words in ("Stop.", "Wait.", "Perhaps another day.")],
    ],
)
async def test_spoken_words_stop_a_reply_and_spoken_backchannels_do_not(
    settings, fake_models, real_models, clock, scripted, sound, stops
):
    real = {name: getattr(real_models, name) for name in ("vad", "interjections", "live")}
    async with running(settings, replace(fake_models, **real), clock) as server:
        scripted(server, LONG)
        async with server.socket() as socket:
            await start_reply(socket)
            said = speak(sound, "john", RATE, steady=True)
            await socket.append(pcm16(silence(0.3, RATE), said))
            await socket.append(pcm16(silence(0.3, RATE)))
            await socket.drain()
            assert bool(socket.of(STARTED)) == stops
