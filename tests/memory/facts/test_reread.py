"""Reading stored turns again."""

import pytest

from earmark.memory.left.facts.extraction import Extractor

pytestmark = pytest.mark.models


async def facts(server, status="current"):
    return {fact["text"]: fact["id"] for fact in await server.items("memories", status=status)}


async def test_an_unchanged_reading_keeps_every_fact_and_its_id(server):
    await server.remember("I live in Turin.", "I moved to Oslo.", "My sister Maya is a vet.")
    before = await server.items("memories", status="all")
    assert await server.post("reread") == {"turns": 3, "left": 0, "added": 0, "removed": 0}
    assert await server.items("memories", status="all") == before
    assert len(before) == 3


async def test_a_better_reader_adds_what_was_missed_and_drops_what_was_misread(server, monkeypatch):
    read = Extractor.extract

    def poorly(self, turn):
        text = {"I moved to Oslo.": "Hello.", "I might move to Bern.": "I live in Bern."}
        said = text.get(turn.text, turn.text)
        return read(self, self.analyser.analyse(said, turn.conversation))

    with monkeypatch.context() as patch:
        patch.setattr(Extractor, "extract", poorly)
        await server.remember("I live in Turin.", "I moved to Oslo.", "I might move to Bern.")
    assert list(await facts(server)) == ["I live in Bern"]

    assert await server.post("reread") == {"turns": 3, "left": 0, "added": 1, "removed": 1}
    assert list(await facts(server)) == ["I moved to Oslo"]
    assert list(await facts(server, "superseded")) == ["I live in Turin"]
    assert "Oslo" in (await server.post("ask", question="Where do I live?"))["answer"]


async def test_corrections_and_erasures_stay(server):
    await server.remember("I'm allergic to peanuts.", "I play the cello and I live in Turin.")
    stored = await facts(server)
    route = "/v1/users/ana/memories/"
    correction = {"text": "I'm allergic to shellfish"}
    await server.http.patch(route + stored["I'm allergic to peanuts"], json=correction)
    await server.http.delete(route + stored["I live in Turin"])

    assert (await server.post("reread"))["left"] == 2
    assert list(await facts(server, "all")) == ["I'm allergic to shellfish", "I play the cello"]


async def test_an_unknown_user_is_named(server):
    refused = await server.http.post("/v1/users/nobody/reread")
    assert (refused.status_code, "nobody" in refused.text) == (404, True)
