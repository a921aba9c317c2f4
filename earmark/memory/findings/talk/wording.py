"""The English for what was found."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.language.plans import vocabulary as known
from earmark.language.plans.plan import Want
from earmark.memory.findings.talk.cues import manners_of, sounds_of
from earmark.memory.query import Query
from earmark.memory.store import speakers
from earmark.memory.store.turns import StoredTurn
from earmark.models.hearing.feeling import NEUTRAL
from earmark.text import in_a_row, sentence_case

_QUOTED_CHARACTERS = 240
_STRANGERS = ["someone else", "another person", "a third person", "a fourth person"]
_NEW_VOICES = ["a second person", "a third person", "a fourth person", "a fifth person"]


def sentence(text: str) -> str:
    return sentence_case(text) + ("" if text.endswith((".", '"')) else ".")


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


def quote(turn: StoredTurn) -> str:
    text = " ".join(turn.text.split())
    if len(text) > _QUOTED_CHARACTERS:
        text = f"{text[:_QUOTED_CHARACTERS].rpartition(' ')[0]}…"
    return f'"{text}"'


def manner(label: str) -> str:
    return known.STYLES[label][0] if label in known.STYLES else label


def sound(label: str) -> str:
    return known.SOUNDS[label][0] if label in known.SOUNDS else label.replace("_", " ")


def evidence(turn: StoredTurn, query: Query) -> str:
    """For the context block."""
    heard = [manner(label) for label in manners_of(turn) if label != NEUTRAL]
    heard += [f"{sound(label)} behind" for label in sounds_of(turn)]
    return ", ".join([f"{turn.at:%Y-%m-%d %H:%M} {query.profile.names[turn.speaker]}", *heard])


@dataclass(frozen=True)
class Wording:
    query: Query
    want: Want
    said: Sequence[StoredTurn]
    """Voices with no name are told apart by their order in these."""

    def person(self, speaker: str) -> str:
        name = self.query.profile.names.given(speaker)
        if speaker == self.query.speaker != speakers.UNKNOWN:
            return f"you ({name})" if name and self.want == "speaker" else "you"
        if name or speaker == speakers.UNKNOWN:
            return name or "someone"
        voices = list(dict.fromkeys(turn.speaker for turn in self.said))
        others = [voice for voice in voices if not self.query.profile.names.given(voice)]
        others = [voice for voice in others if voice not in (self.query.speaker, speakers.UNKNOWN)]
        calls = _NEW_VOICES if len(others) > 1 and self.query.speaker in voices else _STRANGERS
        call = calls[at] if (at := others.index(speaker)) < len(calls) else "another person"
        return f"{call} ({speaker})" if self.want == "speaker" else call

    def state(self, labels: Sequence[str]) -> str:
        """A speaker, the sounds, or the delivery of one turn."""
        words = {"speaker": self.person, "sound": sound}.get(self.want, manner)
        return in_a_row([words(label) for label in labels])

    def told(self, states: Sequence[str], turns: Sequence[StoredTurn]) -> str:
        """A sentence that gives these states of these turns."""
        if self.want == "speaker":
            return sentence(f"it was {in_a_row(states)}")
        if self.want == "sound":
            return sentence(f"I heard {in_a_row(states)}")
        voices = {turn.speaker for turn in turns}
        who = self.person(voices.pop()) if len(voices) == 1 else "they"
        if states[0].startswith(tuple(phrase for phrase, _ in known.STYLES.values())):
            return sentence(
                f"{who} {'were' if who in ('you', 'they') else 'was'} {in_a_row(states)}"
            )
        return sentence(f"{who} sounded {in_a_row(states)}")

    def words(self, turn: StoredTurn) -> str:
        said = f"{self.person(turn.speaker)} said: {quote(turn)}"
        if self.want != "time":
            return sentence(said)
        at, today = self.query.profile.local(turn.at), self.query.at
        year = "" if at.year == today.year else f" {at.year}"
        return f"On {at:%A} {at.day} {at:%B}{year} at {at:%H:%M}, {said}"
