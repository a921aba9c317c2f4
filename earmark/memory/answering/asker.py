"""`ask`: one question, answered from memory or declined. It stores nothing."""

import asyncio
import logging
from dataclasses import dataclass, replace

from pydantic import BaseModel

from earmark.errors import Unavailable
from earmark.memory.answering.languages import phrases
from earmark.memory.answering.responder import Reply, Responder
from earmark.memory.findings.talk.language_model import plan_with
from earmark.memory.prompts import as_json, prompt
from earmark.memory.recall import Recalled, Recaller
from earmark.memory.requests import AskRequest, RecallRequest
from earmark.memory.types import Answer
from earmark.models.structured import StructuredModel

log = logging.getLogger(__name__)


class MemoryAnswer(BaseModel):
    answer: str
    abstained: bool


@dataclass(frozen=True)
class Asker:
    recaller: Recaller
    responder: Responder
    model: StructuredModel | None

    async def ask(self, user: str, request: AskRequest) -> Answer:
        recall = RecallRequest(query=request.question, **request.model_dump(exclude={"question"}))
        query = await asyncio.to_thread(self.recaller.query, user, recall)
        if self.model:
            query = replace(query, plan=await plan_with(self.model, query))
        recalled = await self.recaller.answering(query)
        # The recalled context does not say what was said last.
        reply = await asyncio.to_thread(self.responder.recap, recalled) if self.model else None
        reply = reply or await self._from_model(recalled)
        reply = reply or await asyncio.to_thread(self.responder.reply, recalled, is_question=True)
        memories = recalled.recall.memories
        return Answer(answer=reply.text, abstained=reply.abstained, memories=memories)

    async def _from_model(self, recalled: Recalled) -> Reply | None:
        if self.model is None or not recalled.hits:
            return None
        if recalled.finding and recalled.finding.declines:
            return Reply(phrases(recalled.query.profile.language).unknown, abstained=True)
        data = {
            "memories": recalled.recall.context,
            "question": recalled.recall.standalone or recalled.query.text,
        }
        try:
            said = await self.model.ask(
                prompt("answer_question"),
                as_json(data),
                MemoryAnswer,
                _check,
            )
        except Unavailable as error:
            log.warning("Answering without the language model: %s", error)
            return None
        if said.abstained:
            return Reply(phrases(recalled.query.profile.language).unknown, abstained=True)
        return Reply(said.answer.strip())


def _check(said: MemoryAnswer) -> None:
    if not (said.abstained or said.answer.strip()):
        raise ValueError("the answer was empty")
