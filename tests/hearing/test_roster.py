"""Speakers through REST, and how long a voice is held."""

import numpy as np
import pytest

from earmark.memory.consent import Consent
from earmark.memory.voices.known import Lesson
from earmark.models.hearing.prosody import Tone
from earmark.models.hearing.speakers import Voice
from tests.support.fake_audio import say
from tests.support.speech import silence, wav

pytestmark = pytest.mark.models

USER = "/v1/users/ana"
SPEECH = wav(say("one two three four five one two three four five"))
LESSON = Lesson(Voice(np.array([1, 0], np.float32), 5), True, Tone(2, -14, -30), 4.5)


async def test_enrolling_needs_consent_and_speech(server):
    async def enrol(content, name="Dana"):
        return await server.http.post(f"{USER}/speakers", params={"name": name}, content=content)

    refused = await enrol(SPEECH)
    assert (refused.status_code, "consent" in refused.text) == (409, True)
    await server.http.put(f"{USER}/consent", json={"voiceprints": True})
    assert "speech was heard" in (await enrol(wav(silence(2)))).text
    assert "cannot be read as audio" in (await enrol(b"not audio")).text
    assert "reserved" in (await enrol(SPEECH, "Assistant")).text
    assert len(await server.items("speakers")) == 1
    assert (await enrol(SPEECH)).json()["voiceprint"]
    await server.http.put(f"{USER}/consent", json={"voiceprints": False})
    listed = [(each["name"], each["voiceprint"]) for each in await server.items("speakers")]
    assert listed == [(None, False), ("Dana", False)]


async def test_rename_merge_and_delete_reach_turns_and_facts(server):
    async def speakers_of(route):
        return [item["speaker"] for item in await server.items(route)]

    await server.remember(
        {"text": "I live in Oslo.", "speaker": "Dana"},
        {"text": "I am allergic to peanuts.", "speaker": "D"},
    )
    taken = await server.http.patch(f"{USER}/speakers/D", json={"name": "dana"})
    assert taken.status_code == 409
    await server.http.patch(f"{USER}/speakers/D", json={"name": "Dee"})
    assert await speakers_of("turns") == ["Dana", "Dee"]
    assert (await server.post("speakers/Dee/merge", into="Dana"))["turns"] == 2
    assert await speakers_of("memories") == ["Dana", "Dana"]
    answer = await server.post("ask", question="What am I allergic to?", speaker="Dana")
    assert "peanuts" in answer["answer"]
    assert (await server.http.delete(f"{USER}/speakers/Dana")).status_code == 200
    assert await speakers_of("turns") == await speakers_of("memories") == ["unknown"] * 2
    assert (await server.http.delete(f"{USER}/speakers/Dana")).status_code == 404


async def test_the_default_speaker_survives_a_merge_under_the_other_name(server):
    await server.remember("I live in Oslo.", {"text": "I play chess.", "speaker": "Dana"})
    merged = await server.post("speakers/user/merge", into="Dana")
    assert (merged["id"], merged["name"], merged["turns"]) == ("user", "Dana", 2)
    itself = await server.http.post(f"{USER}/speakers/user/merge", json={"into": "Dana"})
    assert "themselves" in itself.text


async def test_without_consent_a_voice_lasts_for_one_conversation(core, clock):
    def default(session):
        return core.voices.of("ana", session, "model").voices["user"]

    core.voices.learn("ana", "monday", "model", "user", LESSON)
    assert default("monday").here
    assert (default("tuesday").here, default("tuesday").prints) == (None, ())
    assert default("tuesday").baseline.tones
    clock.advance(hours=1)
    core.voices.forget_idle()
    assert default("monday").here is None


async def test_an_erased_user_comes_back_with_no_voice(core):
    await core.consents.change("ana", Consent(voiceprints=True))
    core.voices.learn("ana", "monday", "model", "user", LESSON)
    assert core.voices.of("ana", "tuesday", "model").voices["user"].prints
    assert not core.voices.of("ana", "tuesday", "another model").voices["user"].prints
    await core.eraser.user("ana")
    await core.consents.change("ana", Consent(voiceprints=True))
    known = core.voices.of("ana", "monday", "model").voices["user"]
    assert (known.here, known.prints, known.baseline.tones) == (None, (), ())


async def test_with_emotion_off_none_is_read_and_no_baseline_is_stored(server):
    await server.http.put(f"{USER}/consent", json={"emotion": False})
    (turn,) = (await server.http.post(f"{USER}/audio?wait=true", content=SPEECH)).json()["turns"]
    assert turn["emotion"] is None
    await server.http.put(f"{USER}/consent", json={"emotion": True})
    assert (
        not server.pipeline.memory.voices.of("ana", "later", "one-voice")
        .voices["user"]
        .baseline.rates
    )


async def test_halting_words_in_a_recording_are_one_turn(server):
    halting = [
        part for words in ("one two", "three four", "five") for part in (say(words), silence(0.7))
    ]
    sentence = say("my sister lives in Lisbon where does Sam live")
    audio = wav(*halting, silence(2), sentence, silence(0.7), sentence)
    turns = (await server.http.post(f"{USER}/audio", content=audio)).json()["turns"]
    assert ["pause_heavy" in turn["style"] for turn in turns] == [True, False, False]
    assert turns[0]["text"] == "one two three four five"


async def test_a_postponed_lesson_is_learnt_before_the_next_turn_but_revives_nobody(core):
    def postpone():
        core.voices.learn_soon(core.voices.of("ana", "monday", "model"), "user", LESSON)

    await core.consents.change("ana", Consent(voiceprints=True))
    postpone()
    assert core.voices.of("ana", "tuesday", "model").voices["user"].prints
    postpone()
    await core.eraser.user("ana")
    await core.consents.change("ana", Consent(voiceprints=True))
    assert not core.voices.of("ana", "tuesday", "model").voices["user"].prints
