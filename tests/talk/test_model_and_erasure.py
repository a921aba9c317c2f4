import json

import pytest

from earmark.memory import MemoryBank
from earmark.memory.assemble import open_core
from earmark.memory.requests import RecallRequest
from earmark.memory.right.descriptions import without_feelings
from earmark.memory.working.replies import recollection
from tests.support.llm_server import Reply, ScriptedLLM, shape_of

pytestmark = pytest.mark.models


@pytest.fixture
def ask_with(settings, text_models, household):
    async def ask(question, plan):
        def play(request):
            if shape_of(request) == "MemoryAnswer":
                lines = json.loads(request["messages"][1]["content"])["memories"].split("\n")
                return {"answer": next(x for x in lines if "Answer:" in x), "abstained": False}
            return plan if shape_of(request) == "QuestionPlan" else Reply(status=400)

        with ScriptedLLM(default=play) as llm:
            changed = settings.model_copy(update={"llm_model": "m", "llm_base_url": llm.base_url})
            async with open_core(changed, text_models) as core:
                await core.conversations.add("u", household[:3])
                return await MemoryBank(core).ask("u", question)

    return ask


async def test_the_language_model_plans_what_the_head_cannot(ask_with):
    plan = {"plan": {"want": "sound", "topic": "the rent"}}
    answer = await ask_with("The rent: who else wanted a word?", plan)
    assert answer.answer.endswith("I heard a dog barking.")


async def test_missing_evidence_is_declined_whatever_the_model_would_say(ask_with):
    plan = {"plan": {"want": "sound", "topic": "the plumber"}}
    assert (await ask_with("What could you hear when the plumber came up?", plan)).abstained


@pytest.mark.parametrize("plan", [Reply(status=400), {"plan": {"topic": "giraffes"}}])
async def test_a_failed_plan_leaves_the_local_one(ask_with, plan):
    answer = await ask_with("Who said the plumber comes on Friday?", plan)
    assert answer.answer.endswith("It was Ben.")


async def test_a_finding_can_be_erased(core, bank, household):
    stored = await core.conversations.add("u", household[10:13], wait=True)
    request = RecallRequest(query="How has my tone about the project changed?", k=1)
    kept = recollection(await core.recaller.recall("u", request))
    lines = dict(zip(kept.text.split("\n"), kept.line_turns, strict=True))
    sources = [turns for line, turns in lines.items() if "from all turns" in line]
    assert len(sources) == 2
    assert all({turn.id for turn in stored} <= set(turns) for turns in sources)
    assert "anxious" in kept.text
    assert "anxious" not in without_feelings(kept.text)

    await bank.forget("u", stored[1].id)
    finding = (await bank.recall("u", request.query)).finding
    assert finding == "First excited, then shouting and angry."
