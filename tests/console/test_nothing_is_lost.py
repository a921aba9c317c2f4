"""What is typed or dropped reaches the server once, and the page says truly what became of it."""

import pytest
from playwright.async_api import expect

from tests.support import fake_audio
from tests.support.console import (
    SMALL_PHONE,
    confirm,
    connected,
    drop,
    linked,
    memory,
    press,
    say,
    turns,
    type_in,
)
from tests.support.speech import silence, wav

pytestmark = pytest.mark.models


def recording(words):
    return "audio/wav", wav(silence(0.3), fake_audio.say(words), silence(0.5))


async def said(server):
    return [turn["text"] for turn in await server.items("turns") if turn["role"] == "user"]


async def test_a_draft_survives_a_reload_and_a_fact_is_typed_while_the_server_stalls(server, visit):
    await server.remember("I keep bees.", {"text": "I play the cello.", "speaker": "Maya"})
    async with linked(server) as link:
        page = await visit(f"{link.url}/?user=ana#people/Maya")
        message = page.get_by_role("textbox", name="Message")
        await message.fill("My cat is")
        await page.reload()
        await expect(message).to_have_value("My cat is")

        add = page.get_by_role("button", name="Add a fact")
        await add.focus()
        link.flowing.clear()
        await add.press("Enter")
        await page.keyboard.type("I live in Oslo.")
        await expect(page.get_by_label("What is true")).to_have_value("I live in Oslo.")
        link.flowing.set()
        await expect(page.get_by_label("Who “I” is")).to_be_visible()
        await confirm(page, "Add")
        await expect(memory(page, "Oslo")).to_contain_text("Maya")

        await message.press("Enter")
        await page.reload()
        await connected(page)
        await expect(message).to_have_value("")


async def test_a_stall_is_noticed_and_what_was_typed_waits_through_a_reload(
    chromium, server, visit
):
    chromium.microphone.write_bytes(wav(silence(1)))
    async with linked(server) as link:
        page = await visit(f"{link.url}/?user=ana")
        await connected(page)
        await press(page, "Talk")
        await expect(page.locator("#activity")).to_have_text("Listening")
        link.flowing.clear()
        await type_in(page, "My cat is called Miso.")
        await expect(page.locator(".turn.user")).to_contain_text("Pending")
        await expect(page.locator("#connection")).to_have_text("Not answering", timeout=10_000)
        await expect(page.locator("#activity")).to_contain_text("Cannot hear you")

        link.cut()
        await type_in(page, "I keep bees.")
        await expect(page.locator(".turn[data-state=pending]")).to_have_count(2)
        link.up = True
        await page.reload()
        await expect(turns(page, "assistant")).to_have_count(2)
        await expect(page.locator(".turn[data-state=pending]")).to_have_count(0)
        assert await said(server) == ["My cat is called Miso.", "I keep bees."]


async def test_a_message_is_stored_once_though_no_answer_to_it_arrives(server, visit):
    deaf = True

    def relay(near):
        far = near.connect_to_server()

        async def forward(message):
            if deaf and "conversation.item.added" in message:
                await near.close()
            else:
                near.send(message)

        far.on_message(forward)

    page = await visit("about:blank")
    await page.route_web_socket("**/realtime*", relay)
    await page.goto(f"{server.url}/?user=ana")
    await say(page, "I keep bees.")
    await expect(page.locator(".turn.user")).to_contain_text("The connection was lost twice")
    deaf = False
    await press(page, "Send again")
    await expect(turns(page, "assistant")).to_have_count(1)
    assert await said(server) == ["I keep bees."]


async def test_files_wait_for_the_server_and_leave_a_small_screen_its_conversation(server, visit):
    await server.remember("I keep bees.")
    async with linked(server) as link:
        page = await visit(f"{link.url}/?user=ana#talk", viewport=SMALL_PHONE)
        await connected(page)
        link.cut()
        good = {"walk.wav": recording("I am allergic to peanuts")}
        bad = {f"{name}.wav": ("audio/wav", b"not audio") for name in ("one", "two", "three")}
        await drop(page, good | bad)
        await expect(page.locator("#uploads li")).to_contain_text(["Waiting"] * 4)
        await expect(page.locator("#connection")).to_have_text("Reconnecting")
        assert (await page.locator("#transcript").bounding_box())["height"] > 100

        link.up = True
        await expect(page.get_by_role("alert")).to_contain_text(list(bad))
        await expect(turns(page, "user").last).to_contain_text("peanuts")
        await press(page, "Save my choice")
        await expect(page.get_by_role("button", name="Save my choice")).to_be_hidden()
        assert (await page.locator("#transcript").bounding_box())["height"] > 200


async def test_a_file_is_known_again_by_its_content_and_stays_erased(server, visit):
    page = await visit(f"{server.url}/?user=ana")
    await connected(page)
    walk = recording("I am allergic to peanuts")
    await drop(page, {"walk.wav": walk})
    await expect(page.locator("#toasts")).to_contain_text("Remembered 1 turn from walk.wav")
    await drop(page, {"copy.wav": walk}, modified=2)
    await expect(page.locator("#notices")).to_contain_text("Nothing new in copy.wav")
    (turn,) = await server.items("turns")

    await server.http.delete(f"/v1/users/ana/memories/{turn['id']}")
    await drop(page, {"again.wav": walk}, modified=3)
    await expect(page.locator("#notices")).to_contain_text("stays erased")
    await expect(page.locator("#toasts")).not_to_contain_text("again.wav")
    await expect(turns(page, "user")).to_have_count(0)


async def test_an_export_and_a_transcript_can_be_dropped(server, visit):
    await server.remember("I play the cello.", user="ben")
    export = (await server.http.get("/v1/users/ben/export")).content
    chat = "text/plain", b"Maya: I live in Lisbon.\nTom: I keep bees.\nMaya: How nice.\n"
    page = await visit(f"{server.url}/?user=ana")
    await connected(page)
    await drop(page, {"ben.json": ("application/json", export), "chat.txt": chat})
    await expect(page.locator("#notices")).to_contain_text("Remembered 3 turns from chat.txt")
    await expect(memory(page, "cello")).to_be_visible()
    await expect(memory(page, "bees")).to_contain_text("Tom")

    await drop(page, {"ben.json": ("application/json", export), "chat.txt": chat})
    await expect(page.get_by_role("alert")).to_contain_text("already has data")
    await expect(page.locator("#notices")).to_contain_text("Nothing new in chat.txt")


async def test_files_wait_through_a_reload_for_their_user_and_then_leave_the_browser(server, visit):
    page = await visit(f"{server.url}/?user=ana")
    rows, warnings, sent = page.locator("#uploads li"), [], []
    page.on("dialog", lambda dialog: warnings.append(dialog.type) or dialog.accept())
    page.on("request", lambda it: it.url.endswith("/transcripts") and sent.append(it.url))
    kept = """async () => {
        const { KeptFiles } = await import("./static/talk/kept.js");
        return (await new KeptFiles("ana").all()).map(({ file }) => file.name);
    }"""
    await page.route("**/users/ana/settings", lambda route: route.abort())
    texts = {"bees.txt": b"Tom: I keep bees.", "blank.txt": b" ", "no.txt": b"Tom: I ski."}
    await drop(page, {name: ("text/plain", text) for name, text in texts.items()})
    assert await page.evaluate(kept) == list(texts)
    await page.evaluate("() => { IDBObjectStore.prototype.add = () => { throw Error('full') } }")
    await drop(page, {"big.txt": ("text/plain", b"Tom: I row.")})
    await expect(rows.last).to_contain_text("This browser cannot keep it")
    await press(rows.filter(has_text="no.txt"), "Discard")
    await expect(rows).to_have_count(3)

    await page.goto(f"{server.url}/?user=ben")
    await connected(page)
    await expect(rows).to_have_count(0)
    await page.goto(f"{server.url}/?user=ana")
    await expect(rows).to_contain_text(["bees.txt", "blank.txt"])
    await page.get_by_role("textbox", name="Message").click()
    await page.reload()
    await expect(rows).to_contain_text(["Waiting"] * 2)
    assert warnings == ["beforeunload"]

    await page.unroute("**/users/ana/settings")
    await expect(page.get_by_text("No connection to the server.")).to_have_count(0)
    await expect(page.get_by_role("alert")).to_contain_text("blank.txt was not remembered")
    await expect(rows).to_have_count(0)
    assert sent == [f"{server.url}/v1/users/ana/transcripts"] * 2
    assert await said(server) == ["I keep bees."]
    assert await page.evaluate(kept) == []
