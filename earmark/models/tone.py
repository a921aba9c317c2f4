"""What a listener should respond to in English words: danger, or a mood such as grief.

MiniLM's upper half, tuned for each by training/tone.
"""

import re
from pathlib import Path
from typing import Literal, get_args

from earmark.models.arrays import Floats, softmax, unit
from earmark.models.minilm import MiniLM
from earmark.models.runtime import open_session

HEAD = Path(__file__).parent / "heads" / "tone.onnx"
MOOD_HEAD = HEAD.with_name("moods.onnx")
OUTPUTS = ["danger", "moods"]
Mood = Literal["grief", "worry", "lonely", "low", "unwell", "tired", "annoyed", "glad"]
MOODS: tuple[Mood, ...] = get_args(Mood)
# Misplaced sympathy is worse than none.
_SHOWN, _PLAIN = 0.75, 0.6
_FAINT, _CLEARLY = 0.25, 4
_NEGATED = re.compile(r"\bnot\b|n't\b")


class Tone:
    """Blocking, and safe to share between threads."""

    def __init__(self, model: MiniLM) -> None:
        self._model = model
        self._sessions = {"danger": open_session(HEAD), "moods": open_session(MOOD_HEAD)}

    def danger(self, text: str) -> Floats:
        """Its log-odds, then a score for each kind of alert."""
        return self._run("danger", text)

    def mood(self, text: str) -> Mood | None:
        """A bad one of no plain sort is "low", since plain sympathy fits them all."""
        chances = dict(zip(MOODS, softmax(self._run("moods", text))[1:].tolist(), strict=True))
        if (glad := chances.pop("glad")) >= _SHOWN:
            return "glad"
        if _NEGATED.search(plainly(text)):
            # The head still hears some of the "good" in "not so good".
            chances = {mood: chance / (1 - glad) for mood, chance in chances.items()}
        if sum(chances.values()) < _SHOWN:
            return None
        return next((mood for mood, chance in chances.items() if chance >= _PLAIN), "low")

    def distress(self, text: str) -> Mood | None:
        """Grief or worry, if either fits much better than annoyance, however faintly."""
        chances = dict(zip(MOODS, softmax(self._run("moods", text))[1:].tolist(), strict=True))
        if chances["grief"] + chances["worry"] < max(_FAINT, _CLEARLY * chances["annoyed"]):
            return None
        return "grief" if chances["grief"] >= _PLAIN else "worry"

    def meaning(self, text: str) -> Floats:
        """A unit vector from the layers before their tuning, which err in other places."""
        return unit(self._model.last(self._model.tokenizer.encode(plainly(text)).ids).mean(axis=0))

    def _run(self, output: str, text: str) -> Floats:
        feed = {"states": states(text, self._model)[None]}
        scores: Floats = self._sessions[output].run([output], feed)[0][0]
        return scores


def states(text: str, model: MiniLM) -> Floats:
    return model.lower(model.tokenizer.encode(plainly(text)).ids)


def plainly(text: str) -> str:
    """A recogniser's capitals and stops must make no difference."""
    return " ".join(text.replace("’", "'").lower().split()).strip(" .,!?…")
