import json
from datetime import date

import pytest

from earmark.memory.profiles import UserSettings
from earmark.settings import Settings
from tests.support.llm_server import Reply, ScriptedLLM, shape_of

pytestmark = pytest.mark.models


class Model:
    """Scripts the answers about facts. Every other question is refused."""

    def __init__(self):
        self.answers = {"Extraction": [], "Decisions": []}

    def __call__(self, request):
        script = self.answers.get(shape_of(request))
        return script.pop(0) if script else Reply(status=400)

    def extracts(self, *facts):
        listed = [{"text": text, "quote": quote} for text, quote in facts]
        self.answers["Extraction"].append({"facts": listed})

    def decides(self, *actions):
        listed = [{"pair": n, "action": action} for n, action in enumerate(actions)]
        self.answers["Decisions"].append({"decisions": listed})


@pytest.fixture
def model():
    return Model()


@pytest.fixture
def llm(model):
    with ScriptedLLM(default=model) as server:
        yield server


@pytest.fixture
def settings(tmp_path, llm):
    return Settings(data=tmp_path / "data", llm_model="scripted", llm_base_url=llm.base_url)


def asked(llm, shape):
    return [json.loads(r["messages"][1]["content"]) for r in llm.requests if shape_of(r) == shape]


async def test_the_model_extracts_and_decides(bank, model, llm):
    model.extracts(("My base is Turin", "turin's the base"))
    await bank.remember("ana", "Turin's the base, for now", wait=True)
    model.extracts(("I left Turin yesterday", "packed up"))
    model.decides("DELETE")
    await bank.remember("ana", "Well, all packed up", wait=True)

    old, new = await bank.memories("ana", "all")
    assert (old.status, new.status) == ("superseded", "current")
    assert (new.text, new.event_date) == ("I left Turin on 9 March 2025", date(2025, 3, 9))
    history = await bank.history("ana", new.id)
    assert [(v.action, v.written_by) for v in history] == [("ADD", "model"), ("DELETE", "model")]
    assert asked(llm, "Extraction")[1]["earlier"][0]["text"] == "Turin's the base, for now"


async def test_cut_json_is_retried_then_the_local_path_takes_over(bank, core, model, llm, caplog):
    model.answers["Extraction"] += ['{"facts": [{"quote": "I live in Tur'] * 3
    await bank.remember("ana", "I live in Turin", wait=True)

    (fact,) = await bank.memories("ana")
    assert fact.text == "I live in Turin"
    assert (await bank.history("ana", fact.id))[0].written_by == "local"
    assert len(asked(llm, "Extraction")) == 3
    assert "Drawing facts with the local models" in caplog.text
    assert "Turin" not in caplog.text
    assert (await core.health.check()).language_model_failure


async def test_an_invented_fact_is_refused(bank, model):
    model.extracts(("I own a yacht", "my yacht"))
    model.extracts(("I have a cat", "have a cat"))
    await bank.remember("ana", "I have a cat", wait=True)
    assert [fact.text for fact in await bank.memories("ana")] == ["I have a cat"]


async def test_failed_decisions_fall_back_on_the_local_ones(bank, model):
    for text in ("I live in Turin", "I moved to Oslo"):
        model.extracts((text, text))
        await bank.remember("ana", text, wait=True)
    assert [fact.text for fact in await bank.memories("ana")] == ["I moved to Oslo"]


async def test_erasure_copes_with_one_quote_for_two_facts(bank, core, model):
    said = "I live in Zanzibar and play the oboe"
    model.extracts(("I live in Zanzibar", said), ("I play the oboe", said))
    await bank.remember("ana", said, wait=True)
    home, _ = await bank.memories("ana")
    await bank.forget("ana", home.id)
    (turn,) = (await core.conversations.turns("ana", None, 10, None)).items
    assert turn.text == "I live in [erased] and play the oboe"


async def test_other_languages_get_facts_from_the_model(bank, core, model):
    await core.profiles.change("ana", UserSettings(language="it"))
    await bank.consent("ana", emotion=False)
    model.extracts(("Ieri ho adottato un gatto", "ieri ho adottato un gatto"))
    await bank.remember("ana", "Sai, ieri ho adottato un gatto", wait=True)
    (fact,) = await bank.memories("ana")
    assert (fact.text, fact.event_date) == ("Ieri ho adottato un gatto", date(2025, 3, 9))


async def test_a_small_models_mistakes_do_not_reach_memory(bank, model):
    for allergen in ("nuts", "latex"):
        said = f"I am allergic to {allergen}"
        model.extracts((said, said))
        model.decides("DELETE")
        await bank.remember("ana", said, wait=True)
    for said in ("What's the weather like?", "If I won I'd buy a boat"):
        model.extracts((said, said))
        await bank.remember("ana", said, wait=True)
    kept = [fact.text for fact in await bank.memories("ana")]
    assert kept == ["I am allergic to nuts", "I am allergic to latex"]
