"""A spoken request to forget: Earmark says what it would erase, and waits for a yes.

No language model takes part, so none can be talked into erasing, or claim that it has.
"""

import asyncio
import textwrap
from dataclasses import dataclass, replace
from datetime import timedelta

from earmark.language.analysis import Analyser, ConversationSoFar
from earmark.language.statements import statements
from earmark.memory.erasure.eraser import Eraser, by_ids
from earmark.memory.erasure.plan import Selection
from earmark.memory.forgetting.confirmation import read_answer, speaks_of_offer
from earmark.memory.forgetting.topics import Topics
from earmark.memory.forgetting.wishes import Wish, read_wish
from earmark.memory.left.search.words import content_words
from earmark.memory.query import Query
from earmark.memory.store import turns
from earmark.results import Erasure

_WAITS_FOR = timedelta(minutes=5)
_READ_OUT = 5
_RELATED_READ_OUT = 3
_LONGEST_QUOTE = 120
_TURNS_BACK = 12

_TOO_MUCH = (
    "I don't erase everything by voice. Name a topic, or erase the whole memory in the console."
)


@dataclass(frozen=True)
class _Offer:
    request: Query
    topic: str
    chosen: Selection
    own_turns: list[str]
    """The ids of the request and of the offer, which give the topic away."""
    declined: str = "Okay, I've erased nothing."


class ForgetDialogue:
    """One for each conversation."""

    def __init__(self, topics: Topics, eraser: Eraser) -> None:
        self._topics = topics
        self._eraser = eraser
        self._offer: _Offer | None = None
        self._own: set[str | None] = set()
        """The ids of the turns that it has replied to. "That" never means a yes or a no."""

    async def reply(self, said: Query, reply_id: str, has_tools: bool = False) -> str | None:
        """What to say to this turn, or None if it has nothing to do with forgetting."""
        if text := await self._reply(said, reply_id, has_tools):
            self._own.add(said.asking_turn)
        return text

    async def propose(self, said: Query, reply_id: str, topic: str) -> str:
        """At a reply model's suggestion. It takes the user's yes like any other offer."""
        self._own.add(said.asking_turn)
        return str(await self._make_offer(Wish(topic=topic, sure=True), said, reply_id))

    def drop_offer(self) -> None:
        self._offer = None

    async def _reply(self, said: Query, reply_id: str, has_tools: bool) -> str | None:
        offer, self._offer = self._offer, None
        wish = read_wish(said.text)
        if offer and _may_answer(said, offer.request):
            answer = read_answer(said.text, offer.topic)
            if answer:
                return await self._erase(offer, said, reply_id)
            if answer is False and not (wish and wish.topic):
                return offer.declined
            if not (wish and wish.topic) and speaks_of_offer(said.text):
                return "That was not a plain yes, so I've kept it. Ask again if you want it gone."
        # "Delete that" may be meant for a function that the client declared.
        if wish is None or (has_tools and not wish.topic and not wish.sure):
            return None
        return await self._make_offer(wish, said, reply_id)

    async def _make_offer(self, wish: Wish, said: Query, reply_id: str) -> str | None:
        if wish.everything:
            return _TOO_MUCH
        if wish.topic:
            chosen = await self._topics.find(replace(said, text=wish.topic), loosely=wish.sure)
        else:
            chosen = await asyncio.to_thread(self._just_said, said)
        shown = await self._eraser.erase(said.profile.user, chosen, preview=True)
        if not shown.texts:
            return (
                "I don't have anything on that to erase." if wish.sure or not wish.topic else None
            )
        self._offer = _Offer(said, wish.topic, chosen, [reply_id, said.asking_turn or ""])
        return f"I would erase {_spoken(shown, said)}. Shall I? Say yes to confirm."

    async def _erase(self, offer: _Offer, said: Query, reply_id: str) -> str:
        user, chosen = said.profile.user, offer.chosen
        own = await asyncio.to_thread(self._select, user, offer.own_turns)
        done = await self._eraser.erase(user, replace(chosen, turns=chosen.turns | own.turns))
        if not done.erased:
            return "That had already been erased."
        text = f"Done. I've erased it: {done.in_words()}."
        name = said.profile.names[offer.request.speaker]
        theirs = [i for i in done.related if i.speaker == name and i.id != said.asking_turn]
        left = theirs[:_RELATED_READ_OUT]
        more = await asyncio.to_thread(self._select, user, [item.id or "" for item in left])
        shown = await self._eraser.erase(user, more, preview=True)
        if not shown.texts:
            return text
        request = replace(said, speaker=offer.request.speaker)
        self._offer = _Offer(request, "", more, [reply_id], "Okay, I've kept that.")
        return f"{text} I still have {_spoken(shown, request)}. Shall I erase that too?"

    def _select(self, user: str, ids: list[str]) -> Selection:
        with self._topics.db.read() as conn:
            return by_ids(conn, user, ids)

    def _just_said(self, said: Query) -> Selection:
        """The speaker's last turn that told anything, which may be the request's own beginning."""
        with self._topics.db.read() as conn:
            recent = turns.latest(conn, said.profile.user, said.session or "", _TURNS_BACK)
        lead_in = Selection()
        for turn in (turn for turn in reversed(recent) if turn.speaker == said.speaker):
            wish = read_wish(turn.text)
            told = wish.preceded_by if wish else "" if turn.id in self._own else turn.text
            if not content_words(told, said.profile.language):
                continue
            if wish is None or self._tells(told, said):
                return Selection(turns={turn.key})
            lead_in = lead_in or Selection(turns={turn.key})
        return lead_in

    def _tells(self, text: str, said: Query) -> bool:
        """Unlike "oops" and "that was private", which only lead up to a request."""
        analysis = Analyser(self._topics.syntax).analyse(text, ConversationSoFar(said.at.date()))
        return bool(analysis.literals or statements(analysis))


def _may_answer(said: Query, request: Query) -> bool:
    # One word is too short to tell voices apart, so only somebody else's name rules it out.
    stranger = said.speaker != request.speaker and said.profile.names.given(said.speaker)
    fresh = said.asking_turn != request.asking_turn and said.at - request.at <= _WAITS_FOR
    return fresh and not stranger


def _spoken(shown: Erasure, request: Query) -> str:
    """The speaker's own words are read out. All else is counted."""
    name = request.profile.names[request.speaker]
    own = [item.text for item in shown.items if item.speaker == name]
    texts = [text for text in shown.texts if any(text in each for each in own)]
    parts = [
        f'"{textwrap.shorten(text, _LONGEST_QUOTE, placeholder="...").rstrip(".")}"'
        for text in texts[:_READ_OUT]
    ]
    if len(texts) > _READ_OUT:
        parts.append(f"and {len(texts) - _READ_OUT} more")
    others = sum(item.kind == "turn" and item.speaker != name for item in shown.items)
    counts = {kind: n for kind, n in shown.counts.items() if kind in ("reply", "feeling", "trait")}
    if counts := counts | ({"quotation": others} if others else {}):
        parts.append(f"along with {shown.model_copy(update={'counts': counts}).in_words()}")
    return ", ".join(parts)
