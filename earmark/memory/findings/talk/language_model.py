"""Plans a question with the language model, for `ask`."""

import logging

from pydantic import BaseModel

from earmark.errors import Unavailable
from earmark.language.plans.plan import Plan
from earmark.language.plans.planner import may_need_plan
from earmark.memory.prompts import as_json, prompt
from earmark.memory.query import Query
from earmark.models.structured import StructuredModel
from earmark.models.words import stems

log = logging.getLogger(__name__)


class QuestionPlan(BaseModel):
    plan: Plan | None


async def plan_with(model: StructuredModel, query: Query) -> Plan | None:
    """None leaves the question to the local planner."""
    if query.profile.language == "en" and not may_need_plan(query.text):
        return None
    data = {"today": f"{query.at:%A %Y-%m-%d}", "question": query.text}

    def check(said: QuestionPlan) -> None:
        if said.plan and not 0 <= said.plan.skip <= 100:
            raise ValueError("skip was out of range")
        for topic in (said.plan.topic, said.plan.other_topic) if said.plan else ():
            if topic and not any(key[:4] in query.text.lower() for key in stems(topic)):
                raise ValueError("a topic was not in the question")

    try:
        said = await model.ask(prompt("plan_question"), as_json(data), QuestionPlan, check)
    except Unavailable as error:
        log.warning("Planning without the language model: %s", error)
        return None
    return said.plan
