"""Decides whether a group of entities deserves a schema of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from earmark.memory.prompts import as_json, prompt
from earmark.models.embedder import Embedder
from earmark.models.structured import StructuredModel

# The mean cosine between one person's memories is near 0.1 across topics, and 0.3 within one.
# These limits were set by judgement on a few examples, and no benchmark measures them.
_ONE_TOPIC = 0.22
_MIN_TURNS = 3
_MIN_COVERAGE = 0.4
_MAX_NAME = 60


@dataclass(frozen=True)
class Proposal:
    members: frozenset[int]
    names: Sequence[str]
    memories: Sequence[str]
    """A sample of what was said about the members, one text a turn."""
    queries: int
    """How many of the conversation's queries activated it."""
    coverage: float
    """The share of the mentions in its memories that are of members."""


class SchemaVerdict(BaseModel):
    relevance: bool
    importance: bool
    completeness: bool
    name: str = ""

    @property
    def passes(self) -> bool:
        return self.relevance and self.importance and self.completeness


def judge_locally(proposal: Proposal, embedder: Embedder) -> SchemaVerdict:
    """Its memories are on one topic, there are several, and little of them lies outside it."""
    vectors = embedder.embed(proposal.memories)
    cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
    return SchemaVerdict(
        relevance=bool(len(cosines) and cosines.mean() >= _ONE_TOPIC),
        importance=len(proposal.memories) >= _MIN_TURNS,
        completeness=proposal.coverage >= _MIN_COVERAGE,
    )


async def judge_with(model: StructuredModel, proposal: Proposal) -> SchemaVerdict:
    """Raises Unavailable when the model gives no usable verdict."""
    data = {"entities": proposal.names, "memories": proposal.memories, "queries": proposal.queries}
    text = as_json(data)
    return await model.ask(prompt("judge_schema"), text, SchemaVerdict, _check)


def _check(verdict: SchemaVerdict) -> None:
    if verdict.passes and (len(verdict.name) > _MAX_NAME or not verdict.name.isprintable()):
        raise ValueError(f"the name was not one line of at most {_MAX_NAME} characters")
