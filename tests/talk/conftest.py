from datetime import datetime, timedelta

import pytest

from earmark.memory.conversations import Said
from earmark.memory.store.turns import Heard
from earmark.memory.types import Emotion, NewTurn, Sound

BEGAN = datetime.fromisoformat("2025-01-06 09:00")


@pytest.fixture
def spoken():
    """Turns as hearing would leave them: (speaker, text, *labels), a day and a session each."""
    days = iter(range(1000))

    def said(speaker, text, *labels, session=None):
        day = next(days)
        heard = Heard(start_s=0, end_s=3, emotion=Emotion(label="neutral", valence=0, arousal=0.3))
        for kind, _, label in (label.partition(":") for label in labels):
            if kind == "style":
                heard.style = [label]
            elif kind == "sound":
                heard.sounds = [Sound(label=label, score=0.9)]
            else:
                heard.emotion = Emotion(label=label, valence=0, arousal=0.5)
        at = BEGAN + (timedelta(seconds=day) if session else timedelta(days=day))
        turn = NewTurn(text=text, speaker=speaker, session=session or f"day-{day}", at=at)
        return Said(turn, heard)

    return said


@pytest.fixture
def household(spoken):
    return [
        spoken(*row)
        for row in [
            (None, "The rent goes up to 900 in May.", "sound:dog_bark"),
            ("Ben", "The plumber comes on Friday."),
            ("Ana", "The plumber comes on Monday."),
            (None, "The alarm code is 4417.", "style:whispering"),
            (None, "We should start packing for the move.", "sound:rain"),
            ("Ana", "The move is going to be expensive.", "sound:sea_waves"),
            ("Ben", "I booked a van for the move.", "sound:rain"),
            ("Ben", "The car needs new tyres."),
            ("Ana", "The car is due for a service."),
            ("Ben", "I washed the car."),
            (None, "I am so excited about the project!", "emotion:excited"),
            (None, "I am worried about the project.", "emotion:anxious"),
            (None, "I am furious about the project.", "emotion:angry", "style:shouting"),
            (None, "The spare key is in the drawer."),
            (None, "I put the spare key under the mat."),
            (None, "The spare key is in the shed now."),
            (None, "The bicycle key is in the garage.", "sound:espresso machine"),
            (None, "My dog is called Biscuit."),
            ("Ana", "The surprise party is on Sunday.", "style:whispering"),
        ]
    ]
