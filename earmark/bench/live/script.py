"""A short made-up life, and what its owner says aloud, for the benchmarks that need a reply."""

import soxr

from earmark.errors import Unavailable
from earmark.models.audio import RATE, Audio
from earmark.models.hub import ModelCache
from earmark.models.voice import load_voice
from earmark.settings import Settings

USER = "caller"
LIFE = (
    "I live in Bristol.",
    "I work as a nurse.",
    "My sister Maya lives in Lisbon.",
    "My son Tom plays the trumpet.",
    "I have a dog called Biscuit.",
    "I am allergic to penicillin.",
    "I love gardening.",
)
QUESTIONS = (
    "Where does my sister live?",
    "What is my dog called?",
    "What does my son play?",
    "What am I allergic to?",
)
CHAT = (
    "It has been raining all day here.",
    "What should I cook tonight?",
    "Tell me a joke.",
    "I watched a lovely film about whales.",
    "Can you suggest a good book?",
    "The garden is looking beautiful at the moment.",
    "Why is the sky blue?",
    "I might bake some bread later on.",
    "The bus was late again this morning.",
    "How do I get a coffee stain out of a shirt?",
    "The neighbours are having a party.",
    "Give me an idea for a birthday present.",
)


def spoken(settings: Settings, texts: tuple[str, ...]) -> list[Audio]:
    voice = load_voice("en_US-john-medium", ModelCache(settings.models))
    if voice is None:
        raise Unavailable("This benchmark needs the `voice` extra")
    return [soxr.resample(voice.speak(text), voice.rate, RATE) for text in texts]
