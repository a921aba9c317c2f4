"""Turns that end when they seem finished. See `FakeEndOfTurn` for what does."""

import pytest

from earmark.pipeline import turn_machine as machine
from earmark.pipeline.turn_machine import FRAME_MS, PATIENCE, TurnMachine, TurnRules, frames
from tests.support.fake_audio import spoken
from tests.support.server import reply_text
from tests.support.speech import pcm16, silence, speak

RECALL = "earmark.recall"


def silence_until_the_end(finished, eagerness="medium"):
    patience = PATIENCE[eagerness]
    turns = TurnMachine(TurnRules(patience.usual_ms, patience=patience))
    for _ in range(20):
        turns.feed(1, 1)
    for silent in range(1, 1000):
        events = turns.feed(0, 0)
        if machine.JudgementDue() in events and finished is not None:
            events += turns.judge(finished)
        if any(isinstance(event, machine.Ended) for event in events):
            return silent * FRAME_MS
    pytest.fail("The turn never ended")


@pytest.mark.parametrize(
    ("finished", "eagerness", "ms"),
    [
        (0.99, "medium", 280),
        (0.6, "medium", 500),
        (None, "medium", 500),
        (0.0, "medium", 4000),
        (0.0, "high", 2000),
        (0.99, "low", 600),
        (0.0, "low", 8000),
    ],
)
def test_the_judgement_sets_the_silence(finished, eagerness, ms):
    assert silence_until_the_end(finished, eagerness) == frames(ms) * FRAME_MS


def test_the_less_finished_the_longer_the_wait():
    waits = [silence_until_the_end(chance) for chance in (0.49, 0.35, 0.2, 0.1)]
    assert waits == sorted(set(waits))


async def semantic(socket, **more):
    detection = {"type": "semantic_vad", **more}
    await socket.update(audio={"input": {"turn_detection": detection}})


def texts(socket):
    return [event["turn"]["text"] for event in socket.of(RECALL)]


def silence_ms(socket):
    stopped, recall = socket.of("input_audio_buffer.speech_stopped")[-1], socket.of(RECALL)[-1]
    return stopped["audio_end_ms"] - round(recall["turn"]["end_s"] * 1000)


HESITANT = spoken(0.3, "my sister lives in", 1.5, "Lisbon", 1.2)


@pytest.mark.parametrize("chunk", [960, 9600, 1 << 18])
async def test_a_hesitation_is_waited_through_at_any_chunk_size(server, chunk):
    async with server.socket() as socket:
        await semantic(socket, create_response=False)
        await socket.append(HESITANT, chunk)
        await socket.drain()
    assert texts(socket) == ["my sister lives in Lisbon"]
    assert silence_ms(socket) == 512


async def test_a_plain_silence_stays_the_default(server):
    async with server.socket() as socket:
        await socket.update(audio={"input": {"turn_detection": {"create_response": False}}})
        await socket.append(HESITANT)
        await socket.drain()
    assert texts(socket) == ["my sister lives in", "Lisbon"]


@pytest.mark.parametrize(
    ("session", "setting", "ms"), [("auto", None, 288), ("auto", "low", 608), ("high", "low", 256)]
)
async def test_a_finished_question_is_answered_as_eagerly_as_asked(server, session, setting, ms):
    await server.remember("My sister lives in Lisbon.")
    await server.http.patch("/v1/users/ana/settings", json={"eagerness": setting})
    async with server.socket() as socket:
        await semantic(socket, eagerness=session)
        await socket.append(spoken(0.3, "where does my sister live", 1))
        assert "Lisbon" in reply_text(await socket.until("response.done"))
    assert silence_ms(socket) == ms


@pytest.mark.parametrize("then", ["nothing", "clear"])
async def test_an_unfinished_turn_is_kept_and_answered_when_the_audio_stops(server, then):
    async with server.socket() as socket:
        await semantic(socket, eagerness="high")
        await socket.append(spoken(0.3, "my sister lives in", 1.8))
        if then == "clear":
            await socket.send("input_audio_buffer.clear")
        await socket.until("response.done")
    assert texts(socket) == ["my sister lives in"]


async def test_silence_ends_the_turn_if_it_cannot_be_judged(server, fake_models, monkeypatch):
    monkeypatch.setattr(fake_models.end_of_turn, "sounds_finished", lambda audio: 1 / 0)
    async with server.socket() as socket:
        await semantic(socket, create_response=False)
        await socket.append(spoken(0.3, "my sister lives in", 1))
        await socket.drain()
    assert texts(socket) == ["my sister lives in"]
    assert "could not be judged" in socket.of("earmark.warning")[0]["message"]


@pytest.mark.models
@pytest.mark.parametrize("voice", ["ljspeech", "kristin", "john"])
@pytest.mark.parametrize(("detection", "turns"), [("semantic_vad", 1), ("server_vad", 2)])
async def test_a_sentence_with_a_pause_gives_one_fact(real_server, detection, turns, voice):
    halves = ("My pension book is in", "the blue tin.")
    start, end = (speak(text, voice, rate=24_000) for text in halves)
    async with real_server.socket() as socket:
        await semantic(socket, type=detection, create_response=False)
        await socket.append(pcm16(start, silence(0.8, 24_000), end, silence(1.2, 24_000)))
        await socket.send("input_audio_buffer.clear")
        await socket.until("input_audio_buffer.cleared")
    await real_server.post(f"sessions/{socket.session['id']}/close")
    assert len(texts(socket)) == turns
    (fact,) = await real_server.items("memories")
    assert fact["text"].lower().startswith("my pension book is in the blue t")
