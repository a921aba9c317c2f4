"""Puts together what a stream splits, and keeps a model's reasoning out of its words."""

import base64
import io
import secrets
import wave
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from earmark.models.chat import Speech, ToolCall

_SPEECH_RATE = 24_000
_TAGS = {"<think>": "</think>", "<thinking>": "</thinking>", "<thought>": "</thought>"}
_CLOSING = "</think>"


class ThoughtFilter:
    """Drops what stands between `<think>` and its end, however the tags are cut up."""

    def __init__(self, thinks_first: bool = False) -> None:
        """With `thinks_first`, the opening tag is in the prompt, as some chat templates put it."""
        self.found = False
        self.unopened = False
        """Whether a thought ended that had not been seen to begin."""
        self._assumed = thinks_first
        self._until = _CLOSING if thinks_first else ""
        self._held = ""
        self._begun = False

    def push(self, text: str) -> str:
        self._held += text
        said = ""
        while True:
            tags = [self._until] if self._until else [*_TAGS, _CLOSING]
            at, tag = min(
                ((self._held.find(t), t) for t in tags if t in self._held), default=(0, "")
            )
            if not tag:
                break
            stray = tag == _CLOSING and not self._until
            said = "" if stray else said + self._held[:at] * (not self._until)
            self.found, self.unopened, self._assumed = True, self.unopened or stray, False
            self._held, self._until = self._held[at + len(tag) :], _TAGS.get(tag, "")
        if not self._until:
            opening = self._held.rfind("<")
            may_be_a_tag = opening >= 0 and any(t.startswith(self._held[opening:]) for t in tags)
            end = opening if may_be_a_tag else len(self._held)
            said, self._held = said + self._held[:end], self._held[end:]
        said = said if self._begun else said.lstrip()
        self._begun = self._begun or bool(said)
        return said

    def flush(self, complete: bool) -> str:
        """A whole reply in which an assumed thought never ended held no thought."""
        return self._held if not self._until or (self._assumed and complete) else ""


@dataclass
class _Call:
    index: object
    id: str = ""
    name: str = ""
    arguments: str = ""


class Deltas:
    def __init__(self, thinks_first: bool) -> None:
        self.thoughts = ThoughtFilter(thinks_first)
        self.reasons_apart = False
        self.reasoning: str | None = None
        """DeepSeek wants it back with the calls that it led to."""
        self.signature: dict[str, Any] | None = None
        """Gemini likewise."""
        self._calls: list[_Call] = []
        self._rest = b""
        self._rate = _SPEECH_RATE

    def read(self, delta: dict[str, Any]) -> Iterator[str | Speech]:
        audio, content = delta.get("audio") or {}, delta.get("content")
        if isinstance(content, list):  # Mistral's reasoning models send typed parts.
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        if text := self.thoughts.push(
            content or delta.get("refusal") or audio.get("transcript") or ""
        ):
            yield text
        if delta.get("reasoning_content"):
            self.reasoning = (self.reasoning or "") + delta["reasoning_content"]
        self.reasons_apart |= bool(delta.get("reasoning") or self.reasoning)
        if audio.get("data") and (pcm := self._samples(base64.b64decode(audio["data"]))):
            yield Speech(pcm, self._rate)
        for part in delta.get("tool_calls") or ():
            self._add(part)

    def calls(self) -> list[ToolCall]:
        return [
            ToolCall(call.id or f"call_{secrets.token_hex(10)}", call.name, call.arguments or "{}")
            for call in self._calls
        ]

    def _add(self, part: dict[str, Any]) -> None:
        function, id, index = part.get("function") or {}, part.get("id"), part.get("index")
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        call = next((each for each in reversed(self._calls) if each.index == index), None)
        # Gemini gives parallel calls one index, and at times no id.
        another = call and id and call.id and id != call.id
        again = call and name and arguments and call.name and call.arguments.rstrip().endswith("}")
        if call is None or another or again:
            self._calls.append(call := _Call(index))
        call.id, call.name = call.id or id or "", call.name or name
        call.arguments += arguments
        self.signature = self.signature or part.get("extra_content")

    def _samples(self, data: bytes) -> bytes:
        if data.startswith(b"RIFF"):
            file = io.BytesIO(data)
            with wave.open(file) as header:
                if (header.getnchannels(), header.getsampwidth()) != (1, 2):
                    raise wave.Error("not mono 16-bit PCM")
                # The header of a stream does not know its length.
                self._rate, data = header.getframerate(), file.read()
        data = self._rest + data
        whole = len(data) - len(data) % 2
        self._rest = data[whole:]
        return data[:whole]
