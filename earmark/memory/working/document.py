"""A conversation's working context at one revision: a list of blocks under a token budget."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Literal, get_args

from earmark.memory.context import count_tokens
from earmark.models.chat import ToolCall

Kind = Literal["user", "assistant", "quote", "note", "call", "result"]
Origin = Literal["user", "assistant", "guest", "import", "tool"]
"""Where a block's words came from, the most trusted first."""
Author = Literal["conversation", "model", "policy", "client", "operator"]

# A turn and its answer must fit together, whatever their length.
_BLOCK_SHARE = 1 / 3
_EXCHANGE_SHARE = 3 / 4
_CUT = " […] "


def least_trusted(origins: Iterable[Origin]) -> Origin:
    return max(origins, key=get_args(Origin).index)


@dataclass(frozen=True)
class Block:
    id: str
    kind: Kind
    origin: Origin
    text: str
    name: str | None = None
    """The speaker's, or the function's."""
    turn: int | None = None
    """The key of the turn it shows. For a note, of the newest that its writer could have read."""
    item: str | None = None
    """What a Realtime client calls it."""
    call: str | None = None
    """Pairs a function call with its result."""
    pinned: bool = False
    """Someone chose to keep it, so the local policy drops it last."""
    number: int | None = field(default=None, compare=False)
    """Its place in the record, once it has one."""

    def changed(self, text: str, **fields: object) -> "Block":
        return replace(self, text=text, number=None, **fields)  # type: ignore[arg-type]

    @property
    def is_turn(self) -> bool:
        return self.kind in ("user", "assistant")

    @cached_property
    def shown(self) -> str:
        """A header, then the text indented, so that no text can pass for a header."""
        header = [self.id, self.kind]
        if self.name:
            header.append(json.dumps(" ".join(self.name.split()), ensure_ascii=False))
        if self.origin != self.kind:
            header.append(f"from {self.origin}")
        body = "".join(f"  {line}\n" for line in self.text.splitlines())
        return f"[{' '.join(header)}]\n{body}"

    @cached_property
    def tokens(self) -> int:
        return count_tokens(self.shown)

    def clipped(self, budget: int) -> "Block":
        """The same block, without the middle of its text if it is too long for this budget."""
        limit = int(budget * _BLOCK_SHARE)
        block, half = self, len(self.text) // 2
        while block.tokens > limit and half:
            half = min(half - 1, half * limit // block.tokens)
            kept = self.text[:half] + _CUT + self.text[len(self.text) - half :]
            block = self.changed(kept, name=self.name and self.name[: max(half, 1)])
        return block


def call_block(item: str, call: ToolCall) -> Block:
    return Block("", "call", "assistant", call.arguments, name=call.name, item=item, call=call.id)


def result_block(item: str, call_id: str, output: str) -> Block:
    return Block("", "result", "tool", output, item=item, call=call_id)


def tokens_of(blocks: Iterable[Block]) -> int:
    return sum(block.tokens for block in blocks)


@dataclass(frozen=True)
class Document:
    budget: int
    blocks: tuple[Block, ...] = ()
    revision: int = 0
    author: Author = "conversation"
    reason: str = ""
    """What made this revision. Never anyone's words."""
    last_turn: int | None = None
    next_id: int = 1
    at: datetime | None = field(default=None, compare=False)
    """When it came about, if that was before it is stored."""

    @property
    def text(self) -> str:
        return "".join(block.shown for block in self.blocks)

    @property
    def tokens(self) -> int:
        return tokens_of(self.blocks)

    @property
    def exchange(self) -> tuple[Block, ...]:
        """The latest exchange: the last user turn and what follows, or else what it answers."""
        blocks = self.blocks
        asked = [at for at, block in enumerate(blocks) if block.kind == "user"]
        start = asked[-1] if asked else len(blocks)
        if start >= len(blocks) - 1 and start and blocks[start - 1].kind == "assistant":
            start -= 1
        exchange = list(blocks[start:])
        # A long run of function calls cannot all be held: its oldest give way.
        while len(exchange) > 2 and tokens_of(exchange) > self.budget * _EXCHANGE_SHARE:
            del exchange[1]
        return tuple(exchange)

    def fuller_than(self, share: float) -> bool:
        return self.tokens > self.budget * share

    def plus(self, block: Block) -> "Document":
        """With a new block at the end, under the next free id."""
        added = replace(block, id=f"b{self.next_id}").clipped(self.budget)
        return replace(self, blocks=(*self.blocks, added), next_id=self.next_id + 1)

    def revised(self, author: Author, reason: str, at: datetime | None = None) -> "Document":
        return replace(self, revision=self.revision + 1, author=author, reason=reason, at=at)
