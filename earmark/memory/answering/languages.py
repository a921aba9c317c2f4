"""The little that the built-in responder can do in each language."""

import re
from dataclasses import dataclass

from earmark.memory.left.search.words import content_words, normalized


@dataclass(frozen=True)
class Phrases:
    noted: str
    unknown: str
    asking: str = "$^"
    """Marks a question that the recogniser gave no question mark."""


_PHRASES = {
    "en": Phrases("Got it.", "I don't know that yet."),
    "it": Phrases(
        "Va bene.",
        "Non lo so.",
        r"^(e )?(dove|dov'|quando|chi|che|cosa|cos'|come|perché|qual[ei]?|quant[oaie]|dimmi)\b",
    ),
    "vi": Phrases(
        "Được rồi.", "Tôi không biết.", r"\b(đâu|gì|nào|bao nhiêu|bao giờ|là ai|tại sao)\b"
    ),
    "zh": Phrases("好的。", "我不知道。", r"哪|什么|什麼|谁|誰|多少|怎么|怎麼|[吗嗎呢]。?$"),
    "es": Phrases("Entendido.", "No lo sé.", r"\b(dónde|cuándo|quién|qué|cómo|cuál|cuánt\w+)\b"),
    "fr": Phrases("C'est noté.", "Je ne sais pas.", r"^(où|qui|quel\w*|comment|combien|est-ce)\b"),
    "de": Phrases(
        "Alles klar.", "Das weiß ich nicht.", r"^(wo|wann|wer|was|wie|warum|welche\w?)\b"
    ),
    "pt": Phrases("Entendido.", "Não sei.", r"^(onde|quem|qual|quais|quant[oa]s?|o que)\b"),
}


# Its second character is a word elsewhere.
_WHERE = "哪[里裡儿兒]?"


def phrases(language: str) -> Phrases:
    return _PHRASES.get(language, _PHRASES["en"])


def has_every_word(statement: str, question: str, language: str) -> bool:
    """Whether it has all that the question asks about, which must be more than one word."""
    question = re.sub(_WHERE, " ", question) if language == "zh" else question
    said, asked = (
        {word.stem for word in content_words(normalized(text), language)}
        for text in (statement, question)
    )
    if language == "zh":  # Pairs of characters cross the borders of words.
        asked = {character for character in asked if len(character) == 1}
    return len(asked) > 1 and asked <= said


def asks(text: str, language: str) -> bool:
    return bool(re.search(rf"[?？؟]|{phrases(language).asking}", text.strip(), re.IGNORECASE))
