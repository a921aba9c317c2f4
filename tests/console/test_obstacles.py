"""What can stand between a person and the console, and what the page then says."""

import pytest
from playwright.async_api import expect

from earmark.settings import Settings
from tests.support.console import connected, linked, press, say, turns
from tests.support.server import running

pytestmark = pytest.mark.models


async def test_a_lost_connection_is_explained_and_comes_back(server, visit):
    async with linked(server) as link:
        page = await visit(link.url)
        await connected(page)
        link.cut()
        await expect(page.get_by_role("alert").first).to_contain_text("No connection")
        await expect(page.get_by_role("button", name="Send")).to_be_disabled()

        link.up = True
        await say(page, "My cat is called Miso.")
        await expect(turns(page, "assistant")).to_have_count(1)
        await expect(page.get_by_role("alert")).to_have_count(0)


async def test_a_refused_microphone_says_what_to_do(server, visit):
    page = await visit(server.url, permissions=[])
    await press(page, "Talk")
    await expect(page.get_by_role("alert")).to_contain_text("Allow it for this site")
    await expect(page.locator("#microphone")).to_have_attribute("aria-pressed", "false")


async def test_a_remote_server_needs_its_key_and_https_to_talk(tmp_path, fake_models, visit):
    key = "a key+with/odd=characters"
    async with running(Settings(data=tmp_path, api_key=key), fake_models) as server:
        url = server.url.replace("127.0.0.1", "earmark.test")
        page = await visit(f"{url}/#key={key}", permissions=[])
        await say(page, "My cat is called Miso.")
        await expect(turns(page, "assistant")).to_have_count(1)
        assert "key" not in page.url
        await press(page, "Talk")
        await expect(page.get_by_role("alert")).to_contain_text("The microphone needs HTTPS")

        await page.goto(f"{url}/#privacy")
        await press(page, "Forget the key")
        await page.get_by_label("Key", exact=True).fill("wrong")
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("alert")).to_contain_text("The key is wrong")
        await expect(turns(page, "user")).to_have_count(0)
        await page.get_by_label("Key", exact=True).fill(key)
        await page.keyboard.press("Enter")
        await expect(turns(page, "user")).to_contain_text("Miso")
        await page.close()
