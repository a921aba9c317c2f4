import pytest
from playwright.async_api import expect

from tests.support import fake_audio
from tests.support.chat import ScriptedChat
from tests.support.console import confirm, connected, memory, open_view, press, say, turns, view
from tests.support.llm_server import Reply
from tests.support.speech import silence, speak, wav

pytestmark = pytest.mark.models


async def test_what_is_spoken_is_remembered_answered_and_erased(chromium, real_server, visit):
    chromium.microphone.write_bytes(wav(silence(1), speak("My sister lives in Lisbon.")))
    page = await visit(f"{real_server.url}/?user=ana")
    await connected(page)
    await expect(view(page)).to_contain_text("Nothing is remembered yet")

    await press(page, "Talk")
    await expect(turns(page, "user").last).to_contain_text("Lisbon")
    await expect(memory(page, "Lisbon")).to_be_visible()
    await press(page, "Talk")

    await open_view(page, "Why")
    await expect(view(page).locator(".timeline")).to_contain_text("Transcribe")
    await expect(view(page).locator(".verdict")).to_contain_text("ms")

    await say(page, "Where does my sister live?")
    await expect(turns(page, "assistant").last).to_contain_text("Lisbon")
    await expect(view(page).locator(".asked")).to_have_text("Where does my sister live?")
    await expect(view(page).locator(".recalled").first).to_contain_text("found by")
    await expect(view(page).locator(".passage")).to_contain_text("Lisbon")

    await open_view(page, "Memories")
    await press(memory(page, "Lisbon"), "Erase")
    await expect(page.get_by_role("list", name="What goes")).to_contain_text("Lisbon")
    await confirm(page, "Erase")
    await expect(page.locator("#toasts")).to_contain_text("Erased 1 fact")
    # This holds for the views that are out of sight too.
    await expect(page.locator("#workspace")).not_to_contain_text("Lisbon")
    await expect(page.locator("#turns")).not_to_contain_text("Lisbon")
    assert "Lisbon" not in (await real_server.http.get("/v1/users/ana/export")).text


async def test_a_models_reply_can_be_stopped_and_its_prompt_read(settings, fake_models, visit):
    story = "Once upon a time there was a very long story. " * 130 + "The end."
    chat = ScriptedChat([Reply(story, word_delay_s=0.02)])
    async with chat.serving(settings, fake_models, instructions="Be a bard.") as server:
        page = await visit(f"{server.url}/?user=ana#why")
        await say(page, "Tell me a story.")
        await press(page, "Stop")
        await expect(turns(page, "assistant")).to_contain_text("interrupted")
        await expect(turns(page, "assistant")).not_to_contain_text("The end.")
        await expect(page.locator("#activity")).to_have_text("Press to talk, or type")

        sent = [message["content"] for message in chat.prompts[0]["messages"]]
        await expect(view(page).locator(".passage pre")).to_have_text(sent)

        await page.locator(".why-link").click()
        await page.reload()
        await expect(view(page).locator("blockquote").first).to_contain_text("Tell me a story.")
        await expect(turns(page, "assistant")).to_contain_text("interrupted")
        await page.close()


async def test_a_recording_is_remembered_and_another_file_is_refused(server, fake_models, visit):
    page = await visit(f"{server.url}/?user=ana")
    await connected(page)
    careful = fake_models.careful.go
    careful.clear()
    recording = wav(silence(0.3), fake_audio.say("I am allergic to peanuts"), silence(0.5))
    files = [
        {"name": "notes.wav", "mimeType": "audio/wav", "buffer": b"not audio"},
        {"name": "walk.wav", "mimeType": "audio/wav", "buffer": recording},
    ]
    await page.locator("#recordings").set_input_files(files)
    await expect(page.get_by_role("progressbar", name="walk.wav")).to_be_visible()
    careful.set()
    await expect(page.get_by_role("alert")).to_contain_text("notes.wav was not remembered")
    await expect(memory(page, "peanuts")).to_be_visible()
    await expect(page.locator("#uploads li")).to_have_count(0)
