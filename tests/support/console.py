"""What a person does in the console, for tests that drive it in a browser."""

import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from playwright.async_api import expect

SMALL_PHONE = {"width": 320, "height": 568}


class Link:
    """The network between the browser and the server, which a test can cut or stall."""

    def __init__(self, url):
        self.up = True
        self.flowing = asyncio.Event()
        self.flowing.set()
        self.url = None
        self._port = urlsplit(url).port
        self._ends = []

    def cut(self):
        self.up = False
        for end in self._ends:
            end.transport.abort()
        self.flowing.set()

    async def carry(self, reader, writer):
        if not self.up:
            writer.transport.abort()
            return
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._ends += [writer, far_writer]
        await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))

    async def _copy(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                await self.flowing.wait()
                if not writer.is_closing():
                    writer.write(data)
        writer.close()


@asynccontextmanager
async def linked(server):
    link = Link(server.url)
    async with await asyncio.start_server(link.carry, "127.0.0.1", 0) as relay:
        link.url = f"http://127.0.0.1:{relay.sockets[0].getsockname()[1]}"
        try:
            yield link
        finally:
            link.cut()


async def connected(page):
    await expect(page.locator("#connection")).to_have_text("Connected")


async def say(page, text):
    await connected(page)
    await type_in(page, text)


async def type_in(page, text):
    await page.get_by_role("textbox", name="Message").fill(text)
    await page.keyboard.press("Enter")


async def drop(page, files, modified=1):
    """`files` maps a name to its media type and bytes."""
    script = """([files, lastModified]) => {
        const dataTransfer = new DataTransfer();
        for (const [name, type, hex] of files) {
            const bytes = Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
            dataTransfer.items.add(new File([bytes], name, { type, lastModified }));
        }
        document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    listed = [[name, type, data.hex()] for name, (type, data) in files.items()]
    await page.evaluate(script, [listed, modified])


async def press(scope, name):
    await scope.get_by_role("button", name=name, exact=True).click()


async def confirm(page, verb):
    dialog = page.get_by_role("dialog")
    await press(dialog, verb)
    await expect(dialog).to_have_count(0)


async def open_view(page, name):
    await page.get_by_role("navigation").get_by_role("link", name=name).click()


def view(page):
    return page.locator(".view:not([hidden])")


def turns(page, role):
    """Those that are complete."""
    return page.locator(f".turn.{role}:not([data-state])")


def memory(page, words):
    return page.locator(".memory", has_text=words)
