"""Pipecat sends the first spoken turn back as text, and asks for a reply that it has had."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from earmark.clock import Clock
from earmark.memory.types import NewTurn, Turn
from earmark.pipeline import events

# Later than this, the same words may be a person's, who missed the answer and types the question.
_ECHOED_WITHIN = timedelta(seconds=3)


@dataclass(frozen=True)
class _Exchange:
    """A spoken turn and the reply that it got unasked, by their ids."""

    turn: str
    reply: str
    at: datetime


class ExchangeEcho:
    """Knows whether the client's latest item only sent back what this socket has just had."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._spoken: str | None = None
        self._exchange: _Exchange | None = None
        self._echoed = False

    def follow(self, event: events.Event) -> None:
        match event:
            case events.TurnCommitted(turn, spoken=True):
                self._spoken, self._echoed = turn.id, False
            case events.ReplyStarted(item=reply) if self._spoken:
                self._exchange, self._spoken = _Exchange(self._spoken, reply, self._clock()), None

    def note_item(self, item: NewTurn, repeats: Turn | None) -> None:
        last = self._exchange
        self._echoed = bool(
            last
            and repeats
            and repeats.id == last.turn != item.id
            and self._clock() - last.at <= _ECHOED_WITHIN
        )

    def note_history(self, end: Turn | None) -> None:
        last = self._exchange
        self._echoed = bool(last and end and end.id in (last.turn, last.reply))

    def take(self) -> bool:
        """The client asks for a reply. Whether that would only answer an echo."""
        echoed, self._echoed, self._spoken = self._echoed, False, None
        return echoed
