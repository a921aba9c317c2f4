"""A reply whose words are settled already."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass

from earmark.memory.working.messages import BUILT_IN, Prompt, Recollection
from earmark.memory.working.service import Given
from earmark.pipeline.reply.writers import ReplyPart, ReplyRequest


@dataclass(frozen=True)
class FixedWriter:
    text: str
    speaks: bool = False

    async def write(self, request: ReplyRequest) -> AsyncGenerator[ReplyPart]:
        yield Given(Prompt(BUILT_IN, Recollection()), None)
        yield self.text
