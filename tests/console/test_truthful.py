"""The page shows what happened, all of it or a part that says so, and follows every change."""

import pytest
from playwright.async_api import expect

from earmark.memory.conversations import Said
from earmark.memory.store import speakers
from earmark.memory.types import NewTurn
from earmark.pipeline.speech.transcript import Transcript
from tests.support.console import confirm, memory, open_view, press, say, turns, view
from tests.support.fake_audio import spoken

pytestmark = pytest.mark.models


async def test_why_survives_a_reload_and_no_view_keeps_erased_words(server, visit):
    await server.remember("My sister lives in Graz.", "I play the cello.")
    page = await visit(f"{server.url}/?user=ana")
    await say(page, "Where does my sister live?")
    await expect(turns(page, "assistant")).to_contain_text("Graz")
    await page.locator(".why-link").click()
    await page.reload()
    await expect(view(page).locator("blockquote").first).to_contain_text("Where does my sister")
    await expect(view(page).locator(".recalled .statement").first).to_contain_text("Graz")

    for name in ("People", "Overview", "Context", "Brains", "Memories", "Why"):
        await open_view(page, name)
    await say(page, "What do I play?")
    await expect(view(page).locator(".asked")).to_have_text("What do I play?")
    await expect(view(page)).to_contain_text("Graz")
    fact = next(each for each in await server.items("memories") if "Graz" in each["text"])
    await server.http.delete(f"/v1/users/ana/memories/{fact['id']}")
    await expect(page.locator("body")).not_to_contain_text("Graz")

    await say(page, "Forget that I play the cello.")
    await expect(turns(page, "assistant").last).to_contain_text("erase")
    await say(page, "Yes.")
    await expect(page.locator("body")).not_to_contain_text("cello")

    await server.http.delete("/v1/users/ana")
    await expect(view(page)).to_contain_text("No turn to explain")
    await expect(page.locator("#talk-empty")).to_be_visible()


async def test_a_shown_answer_stays_whole_and_a_failure_passes(
    server, fake_models, monkeypatch, visit
):
    speak = fake_models.voice.speak
    monkeypatch.setattr(fake_models.voice, "speak", lambda text, _: speak(text, 0.03))
    await server.remember("My sister lives in Lisbon.")
    page = await visit(f"{server.url}/?user=ana")
    await say(page, "Where does my sister live?")
    await expect(turns(page, "assistant")).to_contain_text("Lisbon")
    await press(page, "Stop")
    await say(page, "Where does my sister live?")
    await expect(turns(page, "assistant")).to_have_count(2)

    def broken(text, speed):
        raise RuntimeError

    monkeypatch.setattr(fake_models.voice, "speak", broken)
    await say(page, "I keep bees.")
    await expect(page.get_by_role("alert")).to_contain_text("The reply failed")
    monkeypatch.setattr(fake_models.voice, "speak", speak)
    await say(page, "I play the cello.")
    await expect(turns(page, "assistant")).to_have_count(3)
    await expect(page.get_by_role("alert")).to_have_count(0)
    first, second, _ = (t for t in await server.items("turns") if t["role"] == "assistant")
    assert "Lisbon" in first["text"]
    assert "Lisbon" in second["text"]


async def test_a_misheard_turn_shows_what_was_answered_and_each_exchange_is_a_revision(
    server, fake_models, clock, monkeypatch, visit
):
    async def careful(audio, expected):
        return Transcript("Where does my sister live?", "en")

    monkeypatch.setattr(fake_models.careful, "transcribe", careful)
    async with server.socket() as socket:
        await socket.append(spoken(0.3, "one two", 0.8))
        await socket.until("response.done")
        clock.advance(minutes=5)
        await socket.type("I keep bees.")
        await socket.reply()
    clock.advance(days=3)
    page = await visit(f"{server.url}/?user=ana", timezone_id="UTC")
    await expect(turns(page, "user").first).to_contain_text("Where does my sister live?")
    await expect(page.locator(".misheard")).to_contain_text("one two")
    await open_view(page, "Context")
    times = ["10 Mar 2025, 12:05", "10 Mar 2025, 12:00"]
    await expect(view(page).locator(".revisions > li")).to_contain_text(times)


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"context_budget": 300})


async def test_a_revision_that_does_not_fit_says_what_gave_way(server, visit):
    remarks = [{"text": f"Remark {n}.", "role": "assistant"} for n in range(24)]
    await server.post("turns", turns=remarks)
    await server.remember("Is that all that you have to say to me about it?")
    page = await visit(f"{server.url}/?user=ana#context")
    await view(page).get_by_role("button", name="Restore").last.click()
    await confirm(page, "Restore")
    await expect(page.locator("#notices")).to_contain_text("was restored in part")
    await expect(view(page).locator(".revisions > li").first).to_contain_text("in part")
    assert await view(page).locator("progress").evaluate("bar => bar.position") > 0.9


async def test_earlier_turns_keep_the_place_and_reach_the_first(server, visit):
    said = [Said(NewTurn(text=f"Remark {n}.", role="assistant"), read=False) for n in range(520)]
    await server.pipeline.memory.conversations.add("ana", said)
    page = await visit(f"{server.url}/?user=ana")
    shown, earlier = turns(page, "assistant"), page.locator("#earlier")
    await expect(shown).to_have_count(50)
    while (count := await shown.count()) < len(said):
        await earlier.scroll_into_view_if_needed()
        top = page.get_by_text(f"Remark {len(said) - count}.", exact=True)
        before = await top.bounding_box()
        await earlier.press("Enter")
        await expect(shown).not_to_have_count(count)
        assert (await top.bounding_box())["y"] == pytest.approx(before["y"], abs=2)
    await expect(earlier).to_be_hidden()


async def test_a_corrected_feeling_keeps_its_chart(server, clock, visit):
    for text in ("I miss Maya.", "I am worried about Maya.", "I love Maya."):
        await server.remember(text)
        clock.advance(days=1)
    page = await visit(f"{server.url}/?user=ana#people/Maya")
    await expect(view(page).locator(".chart circle")).to_have_count(3)
    await press(memory(page, "love"), "Correct")
    await page.get_by_label("What is true").fill("I am angry with Maya.")
    await confirm(page, "Save")
    await expect(view(page).locator(".feeling").first).to_contain_text("angry")
    await expect(view(page).locator(".chart circle")).to_have_count(3)


async def test_voices_and_refusals_are_in_plain_words(server, visit):
    await server.remember(*({"text": "Hello.", "speaker": name} for name in "ABC"), user="ben")
    await server.remember("Hello.")
    with server.pipeline.memory.db.write("ana") as tx:
        voice = speakers.add(tx, "ana")
    await server.remember({"text": "Good morning.", "speaker": voice})
    page = await visit(f"{server.url}/?user=ana#privacy")
    await expect(turns(page, "user").locator("strong")).to_have_text(["You", "Voice 2"])
    await expect(page.get_by_role("group", name="Voice 2")).to_be_visible()
    await server.http.patch(f"/v1/users/ana/speakers/{voice}", json={"name": "Jo"})
    await expect(turns(page, "user").locator("strong")).to_have_text(["You", "Jo"])

    refused = await server.http.post("/v1/users/ana/memories", json={"text": " "})
    assert refused.json()["error"]["message"] == "text: must not be empty"
