"""What the built-in responder says to a turn that asks nothing of memory."""

from typing import NamedTuple

from earmark.language import grammar, lexicon
from earmark.language.acts import Act
from earmark.language.analysis import Analysis
from earmark.models.words import stems
from earmark.text import word_set

_CAN = "I can remember what you tell me, answer questions about it, and keep your lists."
_SAYINGS: dict[Act, tuple[str, ...]] = {
    # "Got it" to "set a timer" would be a promise that is not kept.
    "order": (f"I can't do that. {_CAN}",),
    "advice": (f"I can't give advice or look things up. {_CAN}",),
    "greeting": ("Hello{name}! How are you?", "Hello again{name}. I'm listening."),
    "thanks": ("You're welcome.", "My pleasure.", "Any time."),
    "farewell": ("Goodbye{name}. Take care.", "Bye for now."),
    "how_are_you": ("I'm fine, thanks for asking. How are you?", "Still fine, thank you."),
    "who_are_you": (f"I'm Earmark, a computer program. {_CAN}",),
}
_NOTED = ("Got it.", "I'll remember that.", "Noted.", "Thanks for telling me.", "I see.")
_ASSENTING = ("All right.", "Okay.", "Right.")
_INVITATION = "Do you want to tell me about it?"
_YES = word_set("yes yeah yep sure okay ok please")
_WELL = word_set("fine good well great okay ok alright right lovely")
# Orders that words alone can carry out.
_IN_WORDS = stems("tell sing write make translate explain describe spell say recite count")


class Courtesy(NamedTuple):
    text: str
    settled: bool = False
    """Whether a chat model must leave it at that."""


def reply(
    analysis: Analysis, name: str | None, felt: str | None, low: bool, read_back: str | None
) -> Courtesy:
    """`felt` acknowledges a feeling that the turn shows, and `low` is whether it is a bad one."""
    earlier = [turn.text for turn in analysis.conversation.earlier if not turn.own]
    said = [word for each in analysis.ending for word in each.words]
    stated = (each for each in analysis.ending if each.act == "statement")
    tells = any(len({*grammar.content_stems(each.words)} - {"thank"}) > 1 for each in stated)
    acts = [each.act for each in analysis.ending if each.act in _SAYINGS]
    refused = next((act for act in acts if act in ("order", "advice")), None)
    if refused:
        is_action = refused == "order" and _IN_WORDS.isdisjoint(grammar.content_stems(said)[:1])
        return Courtesy(" ".join(filter(None, [felt, *_SAYINGS[refused]])), settled=is_action)
    lower = set(grammar.lowered(grammar.spoken_words(analysis.text)))
    if not (tells or low) and earlier and (answered := _to_own_question(earlier[-1], lower)):
        asks_back = acts[-1:] == ["how_are_you"]
        return Courtesy(f"{answered} I'm fine too, thanks." if asks_back else answered)
    if acts and (not (tells or low) or acts[-1] == "farewell"):
        wordings = [each.format(name=f", {name}" if name else "") for each in _SAYINGS[acts[-1]]]
        parts = [felt, read_back or _NOTED[0] * (not felt)] if tells or low else []
        return Courtesy(
            " ".join(filter(None, [*parts, _fresh(wordings, earlier)])), acts[-1] != "greeting"
        )
    if felt or read_back:
        invites = low and not tells and not any(_INVITATION in text for text in earlier)
        return Courtesy(
            " ".join(filter(None, [felt, read_back, _INVITATION * invites])), bool(read_back)
        )
    return Courtesy(
        _fresh(_NOTED if grammar.content_stems(said)[1:] or not earlier else _ASSENTING, earlier)
    )


def _to_own_question(asked: str, answer: set[str]) -> str | None:
    denies = not (lexicon.NEGATIONS | {"nope"}).isdisjoint(answer)
    if asked.endswith(_INVITATION):
        return (
            "That's all right. I'm here if you do."
            if denies
            else "I'm listening." * bool(_YES & answer)
        )
    if asked.rpartition(". ")[2].rpartition("! ")[2].startswith("How ") and asked.endswith("?"):
        if ("bad" in answer and denies) or (_WELL & answer and not denies):
            return "I'm glad to hear that."
        return f"I'm sorry to hear that. {_INVITATION}" if denies and _WELL & answer else None
    return None


def _fresh(wordings: list[str] | tuple[str, ...], earlier: list[str]) -> str:
    """The one after that which was used last."""
    used = [at for text in earlier for at, each in enumerate(wordings) if text == each]
    return wordings[(used[-1] + 1) % len(wordings) if used else 0]
