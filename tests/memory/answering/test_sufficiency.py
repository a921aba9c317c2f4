import pytest

pytestmark = pytest.mark.models

SAID = ["I work as a vet in Tromsø.", "My favourite soup is laksa.", "I sold my piano on Friday."]
VERDICTS = {
    "Where do I work?": True,
    "When did I sell my piano?": True,
    "What soup do I like best?": True,
    "Who bought my piano?": False,
    "What is my favourite film?": False,
    "Where does my brother work?": False,
    "\u200b?": False,
}


async def test_a_recall_judges_its_memories_without_the_reader(bank, text_models, monkeypatch):
    await bank.remember_many("ana", [{"text": text} for text in SAID], wait=True)
    monkeypatch.setattr(text_models.span_reader, "read", lambda *_: pytest.fail("It was read"))
    assert {asked: (await bank.recall("ana", asked)).sufficient for asked in VERDICTS} == VERDICTS
