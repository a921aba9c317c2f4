"""A stored fact cannot have been said later than now.

One that is dated so came with a mistyped year, or before the clock was set back. Its date would
make all that is said afterwards count as old news, so for such a fact the order of arrival decides.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from earmark.memory.store.facts import StoredFact

# A client's clock or time zone may be off by this much, and its turn still be said now.
_SKEW = timedelta(days=1)


def redated(stored: Iterable[StoredFact], said_at: datetime, now: datetime) -> list[StoredFact]:
    """The facts as a turn that was said at `said_at` meets them. No stored date changes."""
    if said_at > now + _SKEW:
        # Turns that are all dated ahead, as in a simulation, keep their own order.
        return list(stored)
    present = max(now, said_at)
    return [
        _no_later(fact, present, said_at)
        for fact in stored
        if fact.valid_until is None or fact.valid_until <= present
    ]


def _no_later(fact: StoredFact, present: datetime, instead: datetime) -> StoredFact:
    said_at = fact.said_at if fact.said_at <= present else instead
    affirmed_at = fact.affirmed_at if fact.affirmed_at <= present else said_at
    return replace(fact, said_at=said_at, affirmed_at=affirmed_at)
