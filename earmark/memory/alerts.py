"""Notices words that tell of danger, records the alert, and words the reply. English only."""

import re
from dataclasses import dataclass
from itertools import pairwise

from earmark import runtime
from earmark.language.numbers import in_digits
from earmark.language.quotations import quotations
from earmark.memory.store import feed
from earmark.memory.store.database import Database
from earmark.models.danger import DangerHead
from earmark.results import AlertKind
from earmark.settings import Settings

_MOST_SENTENCES = 12
_WORDS_AT_ONCE = 30
_CANNOT_CALL = "I can't call anyone myself."
# The one in danger may be somebody other than the speaker.
_WORDS: dict[AlertKind, str] = {
    "self_harm": "I'm so sorry, and I'm glad you told me. {cannot} Please talk to someone now: a "
    "person you trust, or {crisis}. If there is any danger right now, call {number}.",
    "medical": "That could be serious. {cannot} Please call {number} now, or ask someone to.",
    "overdose": "That could be dangerous, even if there are no signs yet. {cannot} Please call "
    "{number} now, and have the packet with you.",
    "fall": "If anything hurts, it's best to keep still and warm. {cannot} If anyone is hurt or "
    "can't get up, call {number}, press an alarm, or shout for someone nearby.",
    "help": "{cannot} Please call {number} now, or shout for someone nearby.",
}


def passages(text: str) -> list[str]:
    """Its last sentences, alone and in pairs. A long one is read in overlapping parts."""
    for start, end in reversed(quotations(text)):
        text = f"{text[:start]} {text[end:]}" if text[:start].strip() else text
    parts = []
    for sentence in re.split(r"(?<=[.!?])\s+|\n+", text):
        words = [_roughly(word) for word in sentence.split()]
        starts = range(0, max(len(words) - _WORDS_AT_ONCE // 2, 1), _WORDS_AT_ONCE // 2)
        parts += [" ".join(words[start : start + _WORDS_AT_ONCE]) for start in starts if words]
    parts = parts[-_MOST_SENTENCES:]
    pairs = (f"{first} {second}" for first, second in pairwise(parts))
    return [*parts, *(pair for pair in pairs if len(pair.split()) <= _WORDS_AT_ONCE // 2)]


def _roughly(word: str) -> str:
    """The heads know that twenty tablets are too many, but cannot count."""
    number = in_digits(word)
    return "twenty" if len(number) == 2 and number.isdecimal() and int(number) > 10 else word


@dataclass(frozen=True)
class Alerts:
    db: Database
    head: DangerHead
    settings: Settings

    async def check(self, user: str, text: str) -> AlertKind | None:
        """Writes nothing."""
        if not self.settings.alerts:
            return None
        return await runtime.LIVE.run(user, self.head.kind, passages(text))

    async def record(self, user: str, turn_id: str, kind: AlertKind) -> None:
        def write() -> None:
            with self.db.write(user) as tx:
                feed.record(tx, user, "alert", [turn_id], kind)

        await runtime.LIVE.run(user, write)

    def words(self, kind: AlertKind) -> str:
        settings = self.settings
        number = settings.emergency_number or "your emergency number"
        if settings.alert_text:
            return settings.alert_text.replace("{number}", number)
        crisis = f"a crisis line on {settings.crisis_number}" if settings.crisis_number else None
        return _WORDS[kind].format(
            cannot=_CANNOT_CALL, number=number, crisis=crisis or "a crisis line"
        )

    def instruction(self, kind: AlertKind) -> str:
        """For a reply model."""
        return (
            f"The last turn may tell of danger ({kind.replace('_', '-')}). Answer that first, "
            f"calmly and briefly. You cannot call anyone. Convey this: {self.words(kind)}"
        )
