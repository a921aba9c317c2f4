"""A spoken request to forget: Earmark says what it would erase, and waits for a yes.

No language model takes part, so none can be talked into erasing, or claim that it has.
"""

import asyncio
import textwrap
from dataclasses import dataclass, replace
from datetime import timedelta

from earmark.memory.forgetting.confirmation import read_answer
from earmark.memory.forgetting.topics import Found, Topics
from earmark.memory.forgetting.wishes import Wish, read_wish
from earmark.memory.query import Query
from earmark.memory.store import turns

_WAITS_FOR = timedelta(minutes=5)
_READ_OUT = 5
_LONGEST_QUOTE = 120
_TURNS_BACK = 6

_TOO_MUCH = (
    "I don't erase everything by voice. Name a topic, or erase the whole memory in the console."
)


@dataclass(frozen=True)
class _Offer:
    topic: Query
    found: Found
    whole_turns: list[str]
    """The request and the reply to it, which give the topic away."""


class ForgetDialogue:
    """One for each conversation."""

    def __init__(self, topics: Topics) -> None:
        self._topics = topics
        self._offer: _Offer | None = None

    async def reply(self, said: Query, reply_id: str) -> str | None:
        """What to say to this turn, or None if it has nothing to do with forgetting."""
        offer, self._offer = self._offer, None
        if offer and _may_answer(said, offer.topic):
            answer = read_answer(said.text, offer.topic.text)
            if answer:
                await self._topics.erase(offer.topic, offer.found, offer.whole_turns)
                return "Done. I've erased it."
            if answer is False and not read_wish(said.text):
                return "Okay, I've erased nothing."
        wish = read_wish(said.text)
        return await self._make_offer(wish, said, reply_id) if wish else None

    async def _make_offer(self, wish: Wish, said: Query, reply_id: str) -> str | None:
        if wish.everything:
            return _TOO_MUCH
        topic = replace(said, text=wish.topic)
        whole_turns = [reply_id, said.asking_turn or ""]
        if wish.topic:
            found = await self._topics.find(topic, loosely=wish.sure)
            texts = found.texts
        else:
            found, last = Found(), await asyncio.to_thread(self._just_said, said)
            whole_turns, texts = [*whole_turns, *last], list(last.values())
        if not texts:
            return "I don't have anything on that to erase." if wish.sure else None
        self._offer = _Offer(topic, found, whole_turns)
        return _offer_text(texts)

    def _just_said(self, said: Query) -> dict[str, str]:
        with self._topics.facts.db.read() as conn:
            recent = turns.latest(conn, said.profile.user, said.session or "", _TURNS_BACK)
        own = [t for t in recent if t.speaker == said.speaker and t.id != said.asking_turn]
        return {turn.id: turn.text for turn in own[-1:]}


def _may_answer(said: Query, request: Query) -> bool:
    # One word is too short to tell voices apart, so only somebody else's name rules it out.
    stranger = said.speaker != request.speaker and said.profile.names.given(said.speaker)
    fresh = said.asking_turn != request.asking_turn and said.at - request.at <= _WAITS_FOR
    return fresh and not stranger


def _offer_text(texts: list[str]) -> str:
    quoted = [
        f'"{textwrap.shorten(text, _LONGEST_QUOTE, placeholder="...").rstrip(".")}"'
        for text in texts[:_READ_OUT]
    ]
    more = f", and {len(texts) - _READ_OUT} more" if len(texts) > _READ_OUT else ""
    return f"I would erase {', '.join(quoted)}{more}. Shall I? Say yes to confirm."
