"""Persona nodes in words: for lists, for a reply model, and said to the person."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.language import grammar, lexicon
from earmark.memory.left.facts.quotes import MARKER
from earmark.memory.right.emotions import KINDS
from earmark.memory.right.nodes import Node
from earmark.memory.store.feelings import StoredFeeling
from earmark.memory.store.speakers import Names
from earmark.memory.store.turns import Heard
from earmark.memory.types import PersonaNode
from earmark.models.hearing.feeling import NEUTRAL, SUBDUED
from earmark.text import sentence_case

_MARKS = ("- [feeling", "- [trait", "- [now", "- [from all turns, with emotion]")
_TURN_IDS = 50
_QUOTE_CHARACTERS = 160


@dataclass(frozen=True)
class Named:
    """A node, with the name that its entity has now."""

    node: Node
    entity: str | None

    def public(self, names: Names) -> PersonaNode:
        node = self.node
        text = node.subject.trait or f"{feels(node.emotion)} {_target(node, 'their')}"
        return PersonaNode(
            id=node.id,
            kind="independent" if node.is_trait else "cross_entity",
            speaker=names[node.subject.speaker],
            text=sentence_case(text),
            entity=self.entity,
            emotion=node.emotion,
            valence=node.valence,
            confidence=node.confidence,
            turn_ids=list(dict.fromkeys(f.turn_id for f in node.evidence))[-_TURN_IDS:],
        )

    def note(self, names: Names) -> str:
        """Its line in the block that a reply model gets."""
        node, latest = self.node, self.node.latest
        who = f"{names[node.subject.speaker]}: {self.public(names).text}"
        if node.is_trait:
            return f"[trait] {who}."
        labels = f"said {latest.at:%Y-%m-%d}" + (", a change of heart" if node.before else "")
        words = " ... ".join(dict.fromkeys(filter(None, [latest.quote, _further_cause(node)])))
        return f'[feeling, {labels}] {who} ("{words[:_QUOTE_CHARACTERS]}")'


def feels(emotion: str) -> str:
    """What "she" does: "feels anxious about"."""
    verb, *rest = KINDS[emotion].toward.split()
    return " ".join([grammar.third_person(verb), *rest])


def mood(feeling: StoredFeeling, whose: str) -> str | None:
    """What follows "felt": "anxious about your exam". None for a taste, which is no mood."""
    kind = KINDS[feeling.emotion]
    if kind.mood is None or feeling.target is None:
        return kind.mood
    return f"{kind.toward.removeprefix('feel ')} {owned(feeling.target, whose)}"


def listed(items: Sequence[str]) -> str:
    return ", and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def owned(phrase: str, whose: str) -> str:
    """A phrase in the speaker's first person, with "your" or "their" for "my"."""
    return " ".join(whose if word.lower() in lexicon.OWN else word for word in phrase.split())


def how_it_sounds(heard: Heard, speaker: str, when: str = "now") -> str | None:
    """The line for a turn's emotion, delivery and background, unless all are ordinary."""
    words, voice = heard.word_emotion, heard.voice_emotion
    named = [each.label for each in (heard.emotion, voice) if each and each.label != NEUTRAL]
    parts = [f"sounds {' and '.join(dict.fromkeys(named))}"] if named else []
    if voice and voice.label == SUBDUED and words and (words.label == NEUTRAL or words.valence > 0):
        parts[0] = "sounds subdued, although the words do not say so"
    if heard.style:
        parts.append(", ".join(style.replace("_", " ") for style in heard.style))
    if heard.sounds:
        parts.append(f"in the background: {', '.join(sound.label for sound in heard.sounds)}")
    return f"[{when}] {speaker}: {'; '.join(parts)}." if parts else None


def without_feelings(block: str) -> str:
    """A block of context with a marker for each line that emotion inference gave."""
    lines = block.split("\n")
    return "\n".join(f"- {MARKER}" if line.startswith(_MARKS) else line for line in lines)


def _target(node: Node, whose: str) -> str:
    return owned(node.latest.target or "", whose)


def _further_cause(node: Node) -> str | None:
    cause = node.latest.cause
    return cause if cause and cause not in node.latest.quote else None
