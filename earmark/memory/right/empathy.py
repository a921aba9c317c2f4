"""What the built-in responder says to the mood of a statement."""

from dataclasses import dataclass

from earmark.memory.query import Query
from earmark.memory.right.attribution import belies
from earmark.models.tone import Mood, Tone

_MAX_CHARACTERS = 300
_ACKNOWLEDGED: dict[Mood, str] = {
    "grief": "I'm so sorry. That must be very hard.",
    "worry": "That sounds stressful. I'm sorry.",
    "lonely": "I'm sorry, that sounds lonely.",
    "low": "I'm sorry to hear that.",
    "unwell": "I'm sorry. I hope you feel better soon.",
    "tired": "That sounds exhausting.",
    "annoyed": "That sounds frustrating.",
    "glad": "I'm glad to hear that.",
}


@dataclass(frozen=True)
class Empathy:
    """Blocking. English only."""

    tone: Tone

    def acknowledge(self, query: Query) -> tuple[str | None, bool]:
        """Words for a statement's mood, if it calls for any, and whether it is a bad one."""
        if not query.profile.emotion:
            return None, False
        if query.heard and belies(query.text, query.heard):
            return "You sound a little low. I'm here if you want to talk.", True
        mood = self.tone.mood(query.text[-_MAX_CHARACTERS:])
        return (_ACKNOWLEDGED[mood], mood != "glad") if mood else (None, False)
