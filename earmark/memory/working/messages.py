"""What a reply's writer is given, and how that is laid out as chat messages.

The order suits a server's prefix cache: instructions, profile, document, and last what changes with
every turn. Only the operator's words get the system role, and only a turn that the user said in
this conversation stands bare in a user message. All else is inside an element that names it.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from earmark.memory.types import Role
from earmark.memory.working.document import Block, Document
from earmark.models.chat import Message, Tool, ToolCall

BUILT_IN = "built-in"
"""The writer of a reply that no language model wrote."""

PROFILE_ENDS = "</profile>"

# Chat templates that do not mark roles with angle brackets use the likes of [INST].
_ROLE_MARK = re.compile(r"\[(/?[A-Z_]{4,})\]")
_OPENING = "<event>The user has just connected and has not spoken yet.</event>"
_SILENCE = "<event>The user has said nothing more.</event>"


@dataclass(frozen=True)
class Recollection:
    """A block of recalled memory, and what erasure needs in order to find it again."""

    text: str = ""
    ids: Sequence[str] = ()
    line_turns: Sequence[Sequence[str]] = ()
    """For each line, the ids of the turns that it came from."""

    @classmethod
    def of_exchange(cls, said: Sequence[tuple[Role, str]]) -> "Recollection":
        lines = [f"{role}: {' '.join(text.split())}" for role, text in said]
        return cls("\n".join(lines), line_turns=[[] for _ in lines])

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n") if self.text else []

    def then(self, other: "Recollection") -> "Recollection":
        sources = [*self._sources, *other._sources]
        return Recollection("\n".join(self.lines + other.lines), [*self.ids, *other.ids], sources)

    def plus(self, line: str, turn_ids: Sequence[str], *ids: str) -> "Recollection":
        return self.then(Recollection(" ".join(line.split()), ids, [turn_ids]))

    def resting_on(self, turn_ids: Sequence[str]) -> "Recollection":
        """With more turns whose erasure must reach the reply."""
        first, *rest = self._sources
        return replace(self, line_turns=[[*first, *turn_ids], *rest])

    @property
    def _sources(self) -> list[Sequence[str]]:
        return [*self.line_turns[: len(self.lines)]] or [[] for _ in self.lines]


@dataclass(frozen=True)
class Lookup:
    """A call of one of memory's own tools, with its result."""

    round: int
    call: ToolCall
    result: str


@dataclass(frozen=True)
class Preamble:
    instructions: str
    rules: str
    tools: Sequence[Tool] = ()


@dataclass(frozen=True)
class Prompt:
    writer: str
    memory: Recollection
    preamble: Preamble | None = None
    """None for the built-in responder, which takes no instructions."""
    document: Document | None = None
    asked: str | None = None
    """What to answer, when there is no document."""
    asking_turn: str | None = None
    audio_s: float | None = None
    """Set when the document's last turn goes as audio in place of its words."""
    profile: Recollection = field(default_factory=Recollection)
    exchange: Recollection = field(default_factory=Recollection)
    """What led up to `asked`: a line for each turn, which begins with its role."""
    lookups: Sequence[Lookup] = ()


def inert(text: str) -> str:
    """Text that can neither open or close an element nor hold a chat template's role marks."""
    return _ROLE_MARK.sub(r"(\1)", text.replace("<", "‹"))


def compose(prompt: Prompt, wav_base64: str = "") -> list[Message]:
    """Stored prompts are shown through this too, so a change here changes how they look."""
    messages: list[Message] = []
    if preamble := prompt.preamble:
        system = f"{preamble.instructions}\n\n{preamble.rules}"
        messages.append({"role": "system", "content": system})
    if prompt.profile.text:
        messages.append(_user(element("profile", prompt.profile.text)))
    for line in prompt.exchange.lines:
        role = "assistant" if line.startswith("assistant: ") else "user"
        _append(messages, {"role": role, "content": inert(line.removeprefix(f"{role}: "))})
    blocks = prompt.document.blocks if prompt.document else ()
    spoken = prompt.audio_s is not None
    for message in _said(blocks[:-1] if spoken else blocks):
        _append(messages, message)
    if prompt.asked is not None:
        _append(messages, _user(inert(prompt.asked)))
    elif not spoken and (not blocks or messages[-1]["role"] == "assistant"):
        _append(messages, _user(_SILENCE if blocks else _OPENING))
    memory = prompt.memory.text and element("memory", prompt.memory.text)
    if spoken:
        _append_audio(messages, blocks[-1], wav_base64, memory)
    # A function's result goes on answering the same turn, and many templates allow no user there.
    elif memory and messages[-1]["role"] == "tool":
        asking = next((m for m in reversed(messages) if m["role"] == "user"), messages[-1])
        asking["content"] += f"\n\n{memory}"
    elif memory:
        _append(messages, _user(memory))
    return messages + looked_up(prompt.lookups)


def element(tag: str, text: str) -> str:
    return f"<{tag}>\n{inert(text)}\n</{tag}>"


def looked_up(lookups: Sequence[Lookup]) -> list[Message]:
    messages: list[Message] = []
    for round in (list(each) for _, each in groupby(lookups, lambda lookup: lookup.round)):
        calls = [replace(each.call, arguments=inert(each.call.arguments)).wire() for each in round]
        messages.append({"role": "assistant", "content": "", "tool_calls": calls})
        messages += [
            {
                "role": "tool",
                "tool_call_id": each.call.id,
                "content": element("memory", each.result),
            }
            for each in round
        ]
    return messages


def _user(text: str) -> Message:
    return {"role": "user", "content": text}


def _append(messages: list[Message], message: Message) -> None:
    """Many chat templates insist that the user speaks first, and that roles alternate."""
    last = messages[-1] if messages else {"role": "system"}
    if last["role"] == "system" and message["role"] == "assistant":
        messages.append(_user(_OPENING))
    if last["role"] != message["role"] or message["role"] == "tool":
        messages.append(message)
    elif "tool_calls" in message:
        last["tool_calls"] = message["tool_calls"]
    else:
        last["content"] += f"\n\n{message['content']}"


def _append_audio(messages: list[Message], turn: Block, wav_base64: str, memory: str) -> None:
    before = messages.pop()["content"] if messages[-1]["role"] == "user" else ""
    voice = "<event>The voice that follows is a guest's.</event>" if turn.origin == "guest" else ""
    parts: list[dict[str, Any]] = [
        *({"type": "text", "text": text} for text in (before, voice) if text),
        {"type": "input_audio", "input_audio": {"data": wav_base64, "format": "wav"}},
        *([{"type": "text", "text": memory}] if memory else []),
    ]
    messages.append({"role": "user", "content": parts})


def _said(blocks: Sequence[Block]) -> Iterator[Message]:
    """A call and its result are the protocol's own only as a pair. Either alone is plain data."""
    answered: set[str] = set()
    for at, block in enumerate(blocks):
        result = _result_of(block, blocks[at + 1 :]) if block.kind == "call" else None
        if result and _is_json(block.text):
            answered.add(result.id)
            call = ToolCall(block.call or "", block.name or "", inert(block.text))
            yield {"role": "assistant", "content": "", "tool_calls": [call.wire()]}
            yield {"role": "tool", "tool_call_id": call.id, "content": _element(result)}
        elif block.is_turn and block.origin == block.kind:
            speaker = f"<speaker>{inert(block.name)}</speaker> " if block.name else ""
            yield {"role": block.kind, "content": speaker + inert(block.text)}
        elif block.id not in answered:
            yield _user(_element(block))


def _result_of(call: Block, later: Sequence[Block]) -> Block | None:
    # Some servers number their calls afresh in every reply.
    following = next((block for block in later if block.call == call.call), None)
    return following if following and following.kind == "result" else None


def _element(block: Block) -> str:
    tag = "turn" if block.is_turn else block.kind
    name = block.name or (block.kind if block.kind == "assistant" else None)
    by = f" by={json.dumps(inert(name).replace('>', '›'), ensure_ascii=False)}" if name else ""
    return f"<{tag} from={block.origin}{by}>{inert(block.text)}</{tag}>"


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False
