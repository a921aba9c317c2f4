"""What becomes of a turn that was hard to hear, misheard, or in another language."""

import asyncio
import threading

import pytest
import soxr

from earmark.pipeline.hearing.local import LocalHearing
from earmark.pipeline.metrics import Metrics
from earmark.pipeline.scheduler import Scheduler
from earmark.pipeline.speech.transcriber import Transcriber
from earmark.pipeline.speech.transcript import Expectation, Transcript
from earmark.pipeline.speech.vocabulary import UserVocabulary
from tests.support.fake_audio import spoken
from tests.support.server import reply_text
from tests.support.speech import pcm16, silence, speak

SOME_WORDS = spoken(0.3, "one two", 1)


@pytest.fixture
def hears(fake_models, monkeypatch):
    """Sets what the live and the careful pass make of any audio."""

    def set_(live, careful=None):
        begun = asyncio.Event()

        async def carefully(audio, expected):
            begun.set()
            await fake_models.careful.go.wait()
            return careful or live

        monkeypatch.setattr(fake_models.live, "transcribe", lambda *_: live)
        monkeypatch.setattr(fake_models.careful, "transcribe", carefully)
        return begun

    return set_


async def say(socket, audio=SOME_WORDS):
    await socket.append(audio + bytes(96_000))
    reply = reply_text(await socket.until("response.done"))
    await socket.append(bytes(240_000))  # Until the reply has been played.
    return reply


async def stored(server, socket):
    await server.post(f"sessions/{socket.session['id']}/close")
    turns = await server.items("turns", session=socket.session["id"])
    return [turn for turn in turns if turn["role"] == "user"]


async def test_a_doubtful_turn_is_asked_for_again_once_and_gives_no_fact(server, hears):
    hears(Transcript("I live in a biscuit.", "en", 0.3, doubtful=True))
    async with server.socket() as socket:
        first, second = await say(socket), await say(socket)
    assert "say it again" in first
    assert "say it again" not in second
    assert [turn["doubtful"] for turn in await stored(server, socket)] == [True, True]
    assert await server.items("memories") == []


async def test_an_unsure_question_is_answered_if_memory_can(server, hears):
    await server.remember("My sister lives in Lisbon.")
    async with server.socket() as socket:
        hears(Transcript("Where does my sister live?", "en", 0.6))
        assert "Lisbon" in await say(socket)
        await server.remember()  # Or the careful pass might give this turn the next one's words.
        hears(Transcript("For Lents and Dublin.", "en", 0.6))
        assert "say it again" in await say(socket)


async def test_the_record_shows_what_was_answered_until_it_is_erased(server, hears):
    hears(Transcript("I have sore eyes is.", "en"), Transcript("I have psoriasis.", "en"))
    async with server.socket() as socket:
        await say(socket)
    (turn,) = await stored(server, socket)
    assert (turn["text"], turn["live_text"]) == ("I have psoriasis.", "I have sore eyes is.")
    (fact,) = await server.items("memories")
    await server.http.delete(f"/v1/users/ana/memories/{fact['id']}")
    assert "sore eyes" not in (await server.http.get("/v1/users/ana/export")).text


async def test_erased_words_leave_a_live_transcript_that_alone_holds_them(server, hears):
    await server.remember("I have psoriasis.")
    hears(Transcript("I have psoriasis, you know.", "en"), Transcript("A half of rice is.", "en"))
    async with server.socket() as socket:
        await say(socket)
    await stored(server, socket)
    fact = next(m for m in await server.items("memories") if "psoriasis" in m["text"])
    await server.http.delete(f"/v1/users/ana/memories/{fact['id']}")
    assert "psoriasis" not in (await server.http.get("/v1/users/ana/export")).text


async def test_mere_punctuation_is_no_mishearing(server):
    async with server.socket() as socket:
        await say(socket)
    (turn,) = await stored(server, socket)
    assert (turn["text"], turn["live_text"]) == ("one two.", None)


@pytest.mark.parametrize(("confidence", "text"), [(0.9, "Live words."), (0.5, "Careful words.")])
async def test_under_a_backlog_only_unsure_turns_are_heard_again(
    server, fake_models, hears, clock, confidence, text
):
    begun = hears(Transcript("Live words.", "en", confidence), Transcript("Careful words.", "en"))
    fake_models.careful.go.clear()
    async with server.socket() as socket:
        await say(socket)
        await say(socket)
    await asyncio.wait_for(begun.wait(), 30)
    clock.advance(seconds=20)
    fake_models.careful.go.set()
    assert [turn["text"] for turn in await stored(server, socket)] == ["Careful words.", text]


async def test_a_turn_in_another_language_is_answered_and_stored_in_it(server, hears):
    hears(Transcript("I am a casa en Madrid.", "es", 0.8))
    async with server.socket() as socket:
        assert await say(socket) == "Entendido."
    (turn,) = await stored(server, socket)
    assert turn["language"] == "es"
    assert await server.items("memories") == []


async def test_a_turn_is_kept_when_its_speaker_cannot_be_made_out(server, monkeypatch):
    monkeypatch.setattr(LocalHearing, "turn", lambda *_: None)
    async with server.socket() as socket:
        await say(socket)
    assert "speaker and sound" in socket.of("earmark.warning")[0]["message"]
    assert [turn["text"] for turn in await stored(server, socket)] == ["one two."]


@pytest.mark.parametrize(("callers", "models"), [("aaa", {"live"}), ("abc", {"live", "small"})])
async def test_the_small_model_steps_in_when_callers_would_wait(callers, models):
    go = threading.Event()

    class Model(str):
        def transcribe(self, audio, expected):
            go.wait()
            return Transcript(str(self), "en")

    scheduler = Scheduler(1)
    transcriber = Transcriber(Model("live"), Model("small"), scheduler, Metrics())
    calls = asyncio.gather(*(transcriber.transcribe(None, Expectation("en"), c) for c in callers))
    await asyncio.sleep(0)
    go.set()
    assert {each.text for each in await calls} == models
    scheduler.close()


@pytest.mark.parametrize(("speaking", "model"), [(2, "live"), (3, "small")])
async def test_the_small_model_steps_in_when_more_speak_than_there_are_lanes(speaking, model):
    class Model(str):
        def transcribe(self, audio, expected):
            return Transcript(str(self), "en")

    scheduler = Scheduler(2)
    transcriber = Transcriber(Model("live"), Model("small"), scheduler, Metrics())
    callers = [Model(number) for number in range(speaking)]
    transcriber.speaking.update(callers)
    assert (await transcriber.transcribe(None, Expectation("en"), callers[0])).text == model
    scheduler.close()


async def test_the_vocabulary_is_the_settings_and_memory_until_erased(server):
    memory = server.pipeline.memory
    changed = await server.http.patch("/v1/users/ana/settings", json={"vocabulary": [" Zyrtec "]})
    assert changed.json()["vocabulary"] == ["Zyrtec"]
    await server.remember("I take ramipril every morning.", "I keep bees.")

    async def near(text):
        return UserVocabulary(memory.graph, await memory.profiles.get("ana")).near([text])

    assert (await near("Where is the zir tech?")).words[0] == "Zyrtec"
    hints = await near("When do I take rample?")
    assert (hints.words[0], hints.facts[0]) == ("ramipril", "I take ramipril every morning")
    fact = next(m for m in await server.items("memories") if "ramipril" in m["text"])
    await server.http.delete(f"/v1/users/ana/memories/{fact['id']}")
    assert "ramipril" not in str(await near("When do I take rample?"))

    for bad in ([""], ["x" * 65], "Zyrtec"):
        refused = await server.http.patch("/v1/users/ana/settings", json={"vocabulary": bad})
        assert "vocabulary" in refused.text
        assert refused.is_client_error


def aloud(audio):
    return pcm16(silence(0.3, 24_000), soxr.resample(audio, 16_000, 24_000))


@pytest.mark.models
async def test_a_typed_word_is_recognised_when_it_is_spoken(real_server):
    await real_server.remember("I take ramipril every morning.")
    async with real_server.socket() as socket:
        assert "morning" in await say(socket, aloud(speak("When do I take ramipril?", "john")))
    (turn,) = await stored(real_server, socket)
    assert "ramipril" in turn["text"]


@pytest.mark.models
async def test_a_dictated_address_is_stored_and_read_back(real_server):
    said = speak("My email is mary dot brown at example dot com.")
    async with real_server.socket() as socket:
        assert "mary.brown@example.com" in await say(socket, aloud(said))
    await stored(real_server, socket)
    assert "mary.brown@example.com" in (await real_server.items("memories"))[0]["text"]
