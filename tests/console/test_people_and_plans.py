"""The pages for people, the overview and settings."""

import pytest
from playwright.async_api import expect

from tests.support.console import SMALL_PHONE, confirm, memory, open_view, press, say, turns, view

pytestmark = pytest.mark.models


async def test_a_person_has_all_that_is_said_of_them_and_by_them(server, visit):
    await server.http.patch("/v1/users/ana/settings", json={"name": "Nora"})
    await server.remember(
        "I work as a nurse at Mercy Hospital.",
        "My sister Maya lives in Lisbon.",
        {"text": "I play the cello.", "speaker": "Maya"},
    )
    page = await visit(f"{server.url}/?user=ana#people")
    await expect(view(page).get_by_role("link", name="Nora")).to_contain_text("owner")
    await view(page).get_by_role("link", name="Maya").click()
    await expect(view(page).locator(".memory")).to_contain_text(["Lisbon", "cello"])
    await expect(view(page).locator(".heading:visible")).to_contain_text("1 mention ·")
    await expect(view(page).locator("blockquote")).to_contain_text("My sister Maya")

    await open_view(page, "Brains")
    await view(page).locator(".node.schema", has_text="work").click()
    for name, fact in (("Maya", "cello"), ("Nora", "nurse")):
        await page.get_by_role("searchbox", name="Find an entity").fill(name)
        await view(page).locator(".node.entity", has_text=name).click()
        await expect(view(page).locator(".memory", has_text=fact)).to_be_visible()


async def test_a_fact_is_added_and_pinned_by_keyboard_and_a_long_list_offers_the_rest(
    server, visit
):
    for n in range(50):
        await server.post("memories", text=f"Locker {n} is blue.", pinned=True)
    page = await visit(f"{server.url}/?user=ana")
    await expect(memory(page, "Locker 49")).to_be_visible()
    for key in ("Tab", "Enter"):
        await page.keyboard.press(key)
    await expect(page.get_by_role("textbox", name="Message")).to_be_focused()
    await page.get_by_role("button", name="Add a fact").press("Enter")
    await expect(page.get_by_label("What is true")).to_be_focused()
    await page.keyboard.type("  ")
    await press(page.get_by_role("dialog"), "Add")
    await expect(page.get_by_label("What is true")).to_be_focused()
    await page.keyboard.type("I live in Lisbon.")
    await confirm(page, "Add")

    pin = memory(page, "Lisbon").get_by_role("button", name="Pin")
    await pin.press("Enter")
    await expect(pin).to_have_attribute("aria-pressed", "true")
    await expect(pin).to_be_focused()
    await expect(view(page)).to_contain_text("These are the latest 50.")
    await view(page).get_by_role("button", name="Show more").press("Enter")
    await expect(memory(page, "Locker 0 ")).to_be_focused()
    await expect(view(page).get_by_role("button", name="Show more")).to_have_count(0)
    assert [fact["pinned"] for fact in await server.items("memories")] == [True] * 51


async def test_the_overview_follows_plans_lists_the_profile_summaries_and_alerts(server, visit):
    page = await visit(f"{server.url}/?user=ana#overview", viewport=SMALL_PHONE)
    await page.clock.set_fixed_time("2025-03-10T12:00:00Z")
    first, *_ = await server.remember(
        "I live in Lisbon.",
        "I see the dentist on Friday.",
        "Put milk on the shopping list.",
    )
    await server.post(f"sessions/{first['session']}/close")

    def card(title):
        return view(page).locator(".card", has=page.get_by_role("heading", name=title))

    await expect(card("Plans").locator(".plan")).to_contain_text(["dentist"])
    await expect(card("Profile")).to_contain_text("Lisbon")
    await expect(card("Conversations")).to_contain_text("Lisbon")
    await page.get_by_role("checkbox", name="milk").press("Space")
    await expect(card("Lists")).to_contain_text("Done or taken off (1)")
    assert await server.items("tasks") == []

    async with server.socket() as elsewhere:
        done = await elsewhere.type("I've fallen and I can't get up.")
        await elsewhere.drain()
    await expect(page.get_by_role("alert")).to_contain_text("Possible fall")
    await expect(card("Alerts")).to_contain_text("I've fallen")
    assert await page.locator("#workspace").evaluate("e => e.scrollWidth <= e.clientWidth")
    await server.http.delete(f"/v1/users/ana/memories/{done['item']['id']}")
    await expect(page.locator("body")).not_to_contain_text("Possible fall")


async def test_plans_are_what_the_agenda_holds_whether_or_not_they_gave_a_fact(server, visit):
    page = await visit(f"{server.url}/?user=ana#overview")
    await page.clock.set_fixed_time("2025-03-10T12:00:00Z")
    await server.remember(
        {"text": "Choir concert on 14 May.", "at": "2025-01-05T10:00:00Z"},
        "Yoga tomorrow at 5pm. Pottery next Thursday.",
        {"text": "Band rehearsal next Friday, 7pm.", "speaker": "Theo"},
        "I am retiring on 1 June 2029.",
        "I went for a run today.",
        "I'm not going to the gym tomorrow.",
    )
    plans = view(page).locator(".plan")
    later = ["Theo", "Choir concert on 14 May” · said 5 Jan", "retiring"]
    await expect(plans).to_contain_text(["11 Mar“Yoga tomorrow", "Pottery", *later])
    await expect(plans).to_have_count(5)
    assert await server.items("console/facts", words="pottery") == []

    await server.remember({"text": "Choir concert is cancelled."})
    await expect(plans).to_have_count(4)
    await expect(plans.filter(has_text="Choir")).to_have_count(0)


async def test_settings_are_saved_and_a_change_from_elsewhere_spares_an_edit(server, visit):
    page = await visit(f"{server.url}/?user=ana")
    await page.get_by_role("link", name="Settings").click()
    await page.get_by_label("Vocabulary").fill("ramipril\n" + "x" * 65)
    await say(page, "Speak slower, please.")
    await expect(turns(page, "assistant")).to_have_count(1)
    await expect(page.get_by_label("Speed")).to_have_value("0.85")
    await press(page, "Save")
    await expect(view(page)).to_contain_text("at most 64 characters")

    await page.get_by_label("Vocabulary").fill("ramipril\nAgnieszka")
    await page.get_by_label("Patience").select_option(label="Waits through a long pause")
    await page.get_by_label("Speed").press("ArrowLeft")
    await press(page, "Save")
    await expect(page.locator("#toasts")).to_contain_text("Saved")
    saved = (await server.http.get("/v1/users/ana/settings")).json()
    assert saved["vocabulary"] == ["ramipril", "Agnieszka"]
    assert (saved["eagerness"], saved["speed"]) == ("low", 0.8)

    await server.http.patch("/v1/users/ana/settings", json={"voice": "coral"})
    await expect(view(page).get_by_role("combobox", name="Voice")).to_have_value("coral")
