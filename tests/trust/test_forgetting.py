import io
from itertools import chain, repeat

import pytest

from earmark.commands.forget import forget
from earmark.errors import InvalidInput
from tests.support.life import files_holding
from tests.support.llm_server import Reply, ScriptedLLM, shape_of
from tests.support.server import running

SAID = (
    "I have psoriasis. My dog is called Rex.",
    "Why does psoriasis itch so much?",
    {"text": "Psoriasis is a skin condition.", "role": "assistant"},
    "My sister Maya lives in Lisbon.",
    "Maya hates flying.",
    "My brother lives in Quito.",
    "I work as a nurse at Mercy Hospital.",
)


async def chat(socket, text):
    await socket.type(text)
    return await socket.reply(output_modalities=["text"])


async def facts(server):
    return " | ".join(fact["text"] for fact in await server.items("memories"))


async def forget_aloud(server, settings):
    await server.remember(*SAID)
    async with server.socket() as socket:
        await chat(socket, "What do I have, is it psoriasis?")
        offer = await chat(socket, "Please forget what I said about psoriasis.")
        assert "I have psoriasis" in offer
        assert "Rex" not in offer
        assert "psoriasis" in await facts(server)
        assert "erased" in await chat(socket, "Yes, go ahead.")
        assert files_holding(settings.data, "psoria") == []
        await chat(socket, "What is my dog called?")
        await chat(socket, "My PIN is 558193.")
        assert "Shall I" in await chat(socket, "Oh, forget that")
        assert "erased" in await chat(socket, "Yes.")
    await server.post(f"sessions/{socket.session['id']}/close")
    assert files_holding(settings.data, "psoria", "558193") == []
    assert "Rex" in await facts(server)


async def test_it_says_what_it_would_erase_and_a_yes_leaves_no_byte(server, settings):
    await forget_aloud(server, settings)


async def test_the_same_with_a_language_model(settings, fake_models):
    replies = chain(["Psoriasis, I think."], repeat("Rex."))
    with ScriptedLLM(
        default=lambda request: Reply(status=400) if shape_of(request) else next(replies)
    ) as llm:
        settings = settings.model_copy(update={"llm_model": "m", "llm_base_url": llm.base_url})
        async with running(settings, fake_models) as server:
            await forget_aloud(server, settings)


async def test_only_a_prompt_yes_erases(server, clock):
    await server.remember(*SAID)
    before = await facts(server)
    async with server.socket() as socket:
        others = ("No, keep it.", "Please remember it", "What is my dog called?")
        for answers in (*([other, "Yes."] for other in others), ["Yes."]):
            assert "Shall I" in await chat(socket, "Forget what I told you about psoriasis.")
            clock.advance(minutes=10 if answers == ["Yes."] else 0)
            for answer in answers:
                await chat(socket, answer)
        assert "don't have anything" in await chat(socket, "Forget what I said about volcanoes.")
        assert "console" in await chat(socket, "Forget everything about me.")
        await chat(socket, "Yes.")
    assert await facts(server) == before


@pytest.mark.parametrize(
    "wish",
    [
        "Forget what I just said.",
        "Oops, forget that.",
        "whoops forget that",
        "Hang on, that was private. Please forget that.",
        "I shouldn't have said that, erase that.",
    ],
)
async def test_what_was_just_said(server, settings, wish):
    async with server.socket() as socket:
        await chat(socket, "My dog is called Rex.")
        await chat(socket, "The safe's code is 4815162342.")
        assert "4815162342" in await chat(socket, wish)
        await chat(socket, "Yes.")
    await server.post(f"sessions/{socket.session['id']}/close")
    assert files_holding(settings.data, "4815162342") == []
    assert "Rex" in await facts(server)


async def test_what_the_same_turn_said_and_then_what_is_related(server, settings):
    await server.remember("I keep my safe's code in the blue tin.")
    async with server.socket() as socket:
        await chat(socket, "My dog is called Rex.")
        offer = await chat(socket, "My safe's code is 4815162342. No, don't remember that.")
        assert ("4815162342" in offer, "Rex" in offer) == (True, False)
        assert "not a plain yes" in await chat(socket, "Yes, but only the number")
        await chat(socket, "Delete that.")
        assert "blue tin" in await chat(socket, "Yes.")
        assert "kept" in await chat(socket, "No.")
    assert files_holding(settings.data, "4815162342") == []
    assert "blue tin" in await facts(server)


async def test_another_speakers_words_stay(server):
    await server.remember("I play the oboe.", {"text": "I repair the oboe.", "speaker": "Bo"})
    async with server.socket() as socket:
        await chat(socket, "Forget what I said about the oboe.")
        await chat(socket, "Yes.")
    assert await facts(server) == "I repair the oboe"


async def test_a_topic_is_found_by_words_aliases_and_meaning(server):
    await server.remember(*SAID)
    expected = {
        "my sister": ["Lisbon", "flying"],
        "Maya": ["Lisbon", "flying"],
        "my brother": ["Quito"],
        "my job": ["nurse"],
        "my pet": ["Rex"],
        "Quito and Rex": ["Rex", "Quito"],
        "volcanoes": [],
    }
    for topic, words in expected.items():
        texts = " ".join((await server.post("forget", about=topic))["texts"])
        found = [
            w for w in ("psoriasis", "Rex", "Lisbon", "flying", "Quito", "nurse") if w in texts
        ]
        assert found == words, topic


async def test_a_confirmation_holds_only_for_what_was_shown(server):
    await server.remember("I play the oboe.")
    shown = await server.post("forget", about="oboe")
    await server.remember("My oboe was stolen.")
    body = {"about": "oboe", "confirm": shown["confirm"]}
    assert (await server.http.post("/v1/users/ana/forget", json=body)).status_code == 409


async def test_the_command(server, settings, monkeypatch):
    await server.remember(*SAID)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    with pytest.raises(InvalidInput, match="Nothing was erased"):
        await forget(settings, server.url, "ana", None, yes=False)
    await forget(settings, server.url, "ana", "Maya", yes=False)
    assert files_holding(settings.data, "Maya", "Lisbon") == []

    id = next(fact["id"] for fact in await server.items("memories") if "Quito" in fact["text"])
    await forget(settings, server.url, "ana", id, yes=True)
    assert files_holding(settings.data, "Quito") == []
    with pytest.raises(InvalidInput, match="no memory"):
        await forget(settings, server.url, "ana", id, yes=True)

    await forget(settings, server.url, "ana", None, yes=True)
    assert await server.items("turns") == []
