"""The console by keyboard alone."""

import pytest
from playwright.async_api import expect

from tests.support.console import say, turns, view

pytestmark = pytest.mark.models

# Notes each control that takes the focus, if that shows.
WATCH = """() => {
    window.reached = new Set();
    document.addEventListener("focusin", ({ target }) => {
        if (getComputedStyle(target).outlineStyle !== "none" || target.closest("#composer"))
            reached.add(target);
    });
}"""
MISSED = """() => {
    const pointer = (e) => getComputedStyle(e).cursor === "pointer";
    const isControl = (e) => e.matches("a, button, input, select, textarea, summary")
        || (pointer(e) && !pointer(e.parentElement) && !e.control);
    return [...(document.querySelector("dialog[open]") ?? document.body).querySelectorAll("*")]
        .filter((e) => e.checkVisibility() && isControl(e) && !e.disabled && !reached.has(e))
        .map((e) => e.outerHTML);
}"""
# Each view, and something that it draws last.
VIEWS = {
    "overview": ".task",
    "people": ".tile",
    "people/Maya": ".memory",
    "why": ".card",
    "brains": ".node",
    "context": ".revisions li",
    "privacy": ".voice",
    "settings": "form",
    "memories": ".memory",
}


async def tab_through(page):
    """What lies outside the view needs reaching only once."""
    presses = 0
    while missed := await page.evaluate(MISSED):
        assert presses < 150, missed
        presses += len(missed)
        for _ in missed:
            await page.keyboard.press("Tab")


async def keeps_focus(page):
    await expect(page.locator("main :focus-visible")).to_be_visible()


async def test_tab_reaches_every_control_and_no_action_loses_the_focus(server, visit):
    await server.remember("My sister Maya lives in Lisbon.", "Put milk on the shopping list.")
    page = await visit(f"{server.url}/?user=ana#overview")
    await say(page, "Where does Maya live?")
    await expect(turns(page, "assistant")).to_have_count(1)
    await page.evaluate(WATCH)
    for name, last in VIEWS.items():
        await page.goto(f"{server.url}/?user=ana#{name}")
        await expect(page.locator("body")).to_have_attribute("data-view", name.split("/")[0])
        await expect(view(page).locator(last).first).to_be_visible()
        await tab_through(page)

    async def enter(name, scope=page):
        await scope.get_by_role("button", name=name, exact=True).press("Enter")

    dialog = page.get_by_role("dialog")
    for name in ("Add a fact", "Correct", "Erase"):
        opener = view(page).get_by_role("button", name=name, exact=True).first
        await opener.press("Enter")
        await expect(dialog).to_be_visible()
        await tab_through(page)
        await page.keyboard.press("Escape")
        await expect(opener).to_be_focused()

    await enter("Save my choice")
    await expect(page.locator("#consent")).to_be_hidden()
    await keeps_focus(page)

    await page.goto(f"{server.url}/?user=ana#brains")
    await view(page).locator(".node.entity", has_text="Maya").press("Enter")
    await enter("Show all")
    await keeps_focus(page)

    await page.goto(f"{server.url}/?user=ana#overview")
    await page.get_by_role("checkbox", name="milk").press("Space")
    await expect(view(page)).to_contain_text("Done or taken off (1)")
    await keeps_focus(page)

    await page.goto(f"{server.url}/?user=ana#memories")
    fact = view(page).locator(".memory", has_text="lives in Lisbon")
    await enter("Erase", fact)
    await enter("Erase", dialog)
    await expect(fact).to_have_count(0)
    await keeps_focus(page)
