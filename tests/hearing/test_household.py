"""The real speaker model and sound tagger on synthesised speech, with the words scripted."""

from dataclasses import replace

import numpy as np
import pytest

from earmark.models.audio import RATE
from earmark.pipeline.recorded_turns import find_turns
from earmark.pipeline.speech.transcript import Transcript
from tests.support.fake_audio import FakeLive
from tests.support.server import running
from tests.support.speech import pcm16, silence, speak, wav

pytestmark = pytest.mark.models

USER = "/v1/users/ana"
DANA = ("Hello, I'm Dana, and I am allergic to peanuts.", "ljspeech")
SAM = ("Good morning, my name is Sam, and I am allergic to shellfish.", "john")
WEATHER = "The weather has been lovely for the whole of this week."


class Script(FakeLive):
    text = "Some words."

    def transcribe(self, audio, expected):
        return Transcript(self.text, expected.language)


class NoCorrections:
    """An empty careful transcript keeps the fast one."""

    async def transcribe(self, audio, expected):
        return Transcript("", expected.language)


@pytest.fixture
def script():
    return Script()


@pytest.fixture
async def home(settings, real_models, script):
    async with running(settings, replace(real_models, live=script, careful=NoCorrections())) as it:
        yield it


async def upload(server, session, *parts):
    audio = wav(silence(0.3), *parts, silence(0.3))
    response = await server.http.post(f"{USER}/audio?wait=true&session={session}", content=audio)
    return response.json()["turns"]


async def tell(server, script, session, text, voice):
    script.text = text
    return {turn["speaker"] for turn in await upload(server, session, speak(text, voice))}


async def test_with_consent_each_asker_gets_their_own_answer(home, script):
    await home.http.put(f"{USER}/consent", json={"voiceprints": True})
    assert await tell(home, script, "monday", *DANA) == {"Dana"}
    assert await tell(home, script, "tuesday", *SAM) == {"Sam"}
    script.text = "What am I allergic to?"
    for voice, name, food in [("john", "Sam", "shellfish"), ("ljspeech", "Dana", "peanuts")]:
        async with home.socket() as socket:
            await socket.update(type="realtime", output_modalities=["text"])
            await socket.append(pcm16(speak(script.text, voice, 24_000), silence(1, 24_000)))
            assert (await socket.until("earmark.recall"))["turn"]["speaker"] == name
            reply = (await socket.until("response.output_text.done"))["text"]
            assert food in reply


async def test_without_consent_voices_are_told_apart_in_one_conversation_only(home, script):
    assert await tell(home, script, "monday", *DANA) == {"user"}
    assert await tell(home, script, "monday", *SAM) == {"Sam"}
    assert await tell(home, script, "monday", WEATHER, "ljspeech") == {"user"}
    assert await tell(home, script, "monday", WEATHER, "john") == {"Sam"}
    assert await tell(home, script, "tuesday", WEATHER, "john") == {"user"}
    assert not any(speaker["voiceprint"] for speaker in await home.items("speakers"))


async def test_a_recording_is_cut_where_the_voice_changes(home):
    parts = [speak(*SAM), speak(*DANA), speak(WEATHER, "ljspeech")]
    turns = await upload(home, "call", *parts)
    guest = [turn for turn in turns if turn["speaker"] != "user"]
    assert guest == turns[: len(guest)] != turns
    assert guest[-1]["end_s"] == pytest.approx(0.3 + len(parts[0]) / RATE, abs=0.5)


async def test_reading_a_turn_leaves_no_trace_and_ignores_how_it_arrived(home):
    pipeline = home.pipeline
    (turn,) = find_turns([speak(*DANA)], pipeline.perception.vad)
    profile = await pipeline.memory.profiles.get("ana")
    at_once, bit_by_bit = (pipeline.perception.hearing.turn(profile, "talk") for _ in range(2))
    for end in range(7, len(turn.clip.speech), 7):
        bit_by_bit.read(turn.clip.part(0, end), "Hello")
    first, second = (hearing.read(turn.clip, DANA[0]) for hearing in (at_once, bit_by_bit))
    assert first.heard == second.heard
    assert (first.heard.voice_emotion.label, first.heard.sounds) == ("neutral", [])
    assert np.array_equal(first.lesson.voice.vector, second.lesson.voice.vector)
    assert await home.items("speakers") == []


async def test_a_quiet_recording_is_raised_but_its_speaker_stays_quiet(home):
    speech = speak(WEATHER, "john")
    for session, gain in enumerate([0.05, 0.01]):
        await upload(home, session, gain * speech)
    louder, quieter = home.pipeline.memory.voices.of("ana", "", "").voices["user"].baseline.tones
    assert louder.level - quieter.level == pytest.approx(14, abs=1)


def chime(hertz, delay_s=0.0, seconds=4):
    time = np.arange(seconds * RATE) / RATE + delay_s
    return (np.sin(2 * np.pi * hertz * time) * np.exp(-4 * (time % 0.7))).astype(np.float32)


async def test_a_taught_sound_is_heard_under_speech_until_it_is_deleted(home):
    speech = speak(WEATHER, "john")

    async def heard(sound, session):
        under = sound[: len(speech)] * 0.4 * speech.std() / (sound.std() or 1)
        turns = await upload(home, session, speech[: len(under)] + under)
        return [tag["label"] for turn in turns for tag in turn["sounds"]]

    clips = [("file", wav(0.3 * chime(1400, delay))) for delay in (0, 0.2, 0.5)]
    taught = await home.http.post(f"{USER}/sounds?label=doorbell", files=clips)
    assert [taught.json()] == await home.items("sounds") == [{"id": "doorbell", "clips": 3}]
    assert "doorbell" in await heard(chime(1400, 0.35), "rung")
    assert "doorbell" not in await heard(chime(300), "another chime")
    assert await heard(silence(4), "quiet") == []
    refused = await home.http.post(f"{USER}/sounds?label=nothing", content=wav(silence(2)))
    assert "quiet room" in refused.text
    await home.http.delete(f"{USER}/sounds/doorbell")
    assert "doorbell" not in await heard(chime(1400, 0.35), "rung again")
