"""One request's part in a conversation: what is new in its messages is stored, and answered."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from dataclasses import replace

from earmark.memory.conversations import Conversations, Said, new_id
from earmark.memory.resent import Earlier, RecentTurns
from earmark.memory.types import MAX_TURNS, NewTurn
from earmark.pipeline import events
from earmark.pipeline.held import HeldConversations
from earmark.pipeline.options import Options, ReplyOptions
from earmark.server.chat.request import Completion


async def exchange(
    user: str,
    body: Completion,
    options: ReplyOptions,
    held: HeldConversations,
    conversations: Conversations,
) -> AsyncGenerator[events.Event]:
    history, found = body.turns(), list[Earlier | None]()
    asking = max((at for at, turn in enumerate(history) if turn.role == "user"), default=None)
    if not options.remembered:
        options = replace(options, prompt=None if asking is None else history[asking].text)
        history, asking = [], None
    elif history:
        found = await asyncio.to_thread(_recognised, conversations, user, history, asking)
    begun = [earlier.session for earlier in found if earlier]
    session = body.session or (begun[-1] if begun else new_id("sess"))
    async with held.take(user, session, Options(options)) as current:
        new = [
            turn.model_copy(update={"id": new_id("item"), "session": session})
            for turn, earlier in zip(history, found, strict=True)
            if earlier is None
        ]
        is_new = asking == len(history) - 1 and found[-1] is None
        before = [Said(turn, live=True) for turn in (new[:-1] if is_new else new)]
        for start in range(0, len(before), MAX_TURNS):
            await conversations.add(user, before[start : start + MAX_TURNS])
        answered = None
        if is_new:
            await current.conversation.add_text(new[-1])
        elif asking is not None:
            stored = found[asking] or new[sum(earlier is None for earlier in found[:asking])]
            answered = await current.conversation.turn(stored.id or "")
        async for event in current.reply(options, answered):
            yield event


def _recognised(
    conversations: Conversations, user: str, history: Sequence[NewTurn], asking: int | None
) -> list[Earlier | None]:
    """The stored turn that each message repeats."""
    now = conversations.clock()
    with conversations.db.read() as conn:
        record = RecentTurns(conn, user, len(history))
    found = record.match(history, now)
    if asking == len(history) - 1 and asking is not None:
        # The last message is a retry only if the user has said nothing since.
        latest = [turn for turn in record.turns if turn.role == "user" and turn.is_near(now)][-1:]
        repeated = [turn for turn in record.copies(history[-1]) if turn in latest]
        opens = len(history) == 1 and repeated and record.opens(repeated[0])
        found[-1] = repeated[0] if opens or (len(history) > 1 and found[-1] in repeated) else None
    return found
