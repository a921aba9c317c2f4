"""Turns a question's words for a speaker, a manner and a sound into a test on turns."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from earmark.language import lexicon
from earmark.language.phonetics import unlikeness
from earmark.language.plans import vocabulary as known
from earmark.language.plans.plan import Plan
from earmark.memory.findings.talk.topics import plain_words
from earmark.memory.query import Query
from earmark.memory.store import speakers
from earmark.memory.store.turns import StoredTurn
from earmark.models.embedder import Embedder
from earmark.models.hearing.feeling import ANIMATED, SUBDUED
from earmark.models.words import stem, stems

# Cosines between a cue and a label. A cat's meow comes within 0.5 of a dog's bark.
_SAME_SOUND, _SAME_MANNER = 0.62, 0.6
_SAME_NAME = 0.75
_OTHER_SOURCES = stems("alarm siren engine truck work laugh cough tap kettle")
_ABOUT_SOUND = known.HEARING | known.VOICE | stems("someone person go run play outside make")
# Under plain words a voice shows only how worked up it is, so this is the most that was heard.
_SHOWN_AS = {
    **dict.fromkeys(["angry", "excited", "happy", "anxious", "surprised"], ANIMATED),
    **dict.fromkeys(["sad", "tired"], SUBDUED),
}
_OTHERS = {"other", "else", "another", "guest", "visitor"}


@dataclass(frozen=True)
class Cues:
    """None asks for nothing. An empty set asks for something that was never heard."""

    speakers: frozenset[str] | None = None
    manners: frozenset[str] | None = None
    sounds: frozenset[str] | None = None
    without: bool = False

    def said_by(self, turn: StoredTurn) -> bool:
        return self.speakers is None or turn.speaker in self.speakers

    def heard_in(self, turn: StoredTurn) -> bool:
        if self.manners is None and self.sounds is None:
            return True
        heard = (self.manners is None or not self.manners.isdisjoint(manners_of(turn))) and (
            self.sounds is None or not self.sounds.isdisjoint(sounds_of(turn))
        )
        return is_spoken(turn) and not heard if self.without else heard


def is_spoken(turn: StoredTurn) -> bool:
    heard = turn.heard
    return heard.start_s is not None or bool(heard.emotion or heard.style or heard.sounds)


def manners_of(turn: StoredTurn) -> list[str]:
    return turn.heard.style + ([turn.heard.emotion.label] if turn.heard.emotion else [])


def sounds_of(turn: StoredTurn) -> list[str]:
    return [sound.label for sound in turn.heard.sounds]


def read_cues(plan: Plan, query: Query, said: Sequence[StoredTurn], embedder: Embedder) -> Cues:
    """`said` brings the labels that only this user has: taught sounds, and another model's."""
    manners = sounds = None
    if plan.manner:
        manners = frozenset().union(*(manner_labels(m, embedder) for m in plan.manner.split(",")))
        if not any(manners.intersection(manners_of(turn)) for turn in said):
            manners |= {_SHOWN_AS[label] for label in manners if label in _SHOWN_AS}
    if plan.sound:
        heard = {label for turn in said for label in sounds_of(turn)}
        sounds = frozenset().union(
            *(sound_labels(s, heard, embedder) for s in plan.sound.split(","))
        )
    who = speaker_ids(plan.speaker, query)
    if who and plan.acoustic and who == {query.speaker}:
        # A whisper or a noisy room hides whose voice it is, and the cue has done the choosing.
        who = None if query.speaker == speakers.UNKNOWN else who | {speakers.UNKNOWN}
    return Cues(who, manners, sounds, plan.without)


def speaker_ids(said: str, query: Query) -> frozenset[str] | None:
    words, names = plain_words(said), query.profile.names
    if not words or {"we", "us", "our"} & set(words):
        return None
    if found := names.find(said):
        return frozenset([query.speaker if said.lower() == speakers.DEFAULT else found])
    if _OTHERS & set(words):
        return frozenset({*names, speakers.DEFAULT} - {query.speaker})
    if {*lexicon.FIRST_PERSON, speakers.DEFAULT} & set(words):
        return frozenset([query.speaker])
    scores = {
        id: max(1 - unlikeness(word, part) for word in words for part in name.lower().split())
        for id, name in names.items()
        if names.given(id)
    }
    best = max(scores.values(), default=0)
    return frozenset(id for id, score in scores.items() if score == best >= _SAME_NAME)


def manner_labels(said: str, embedder: Embedder) -> frozenset[str]:
    words = plain_words(said)
    keys = set(map(stem, words))
    if "no hurry" in said or "no rush" in said:
        return frozenset(["slow_speech"])
    if labels := frozenset(label for label, own in known.STYLE_WORDS.items() if own & keys):
        return labels
    for label, pattern in known.STYLE_PHRASES.items():
        if re.search(pattern, " ".join(words)):
            return frozenset([label])
    if labels := frozenset(label for label, own in known.EMOTION_WORDS.items() if own & keys):
        return labels
    if {"down", "low"} & keys:
        return frozenset(["sad"])
    described = {label: phrase for label, (phrase, _) in known.STYLES.items()}
    return _nearest(said, described | {e: e for e in known.EMOTIONS}, _SAME_MANNER, embedder)


def sound_labels(said: str, heard: Collection[str], embedder: Embedder) -> frozenset[str]:
    words = [word for word in plain_words(said) if word not in lexicon.FUNCTION_WORDS]
    keys = set(map(stem, words))
    own = {label: " ".join(plain_words(label.replace("_", " "))) for label in heard}
    own = {label: text for label, text in own.items() if label not in known.SOUNDS}
    wanted = (keys - _ABOUT_SOUND) or keys
    shared = {
        label: len(stems(text) & wanted) or 2 * (text.replace(" ", "") in "".join(words))
        for label, text in own.items()
    }
    if _OTHER_SOURCES.isdisjoint(keys):
        shared |= {label: len(each & wanted) for label, each in known.SOUND_WORDS.items()}
    if best := max(shared.values(), default=0):
        return frozenset(label for label, count in shared.items() if count == best)
    described = {label: phrase for label, (phrase, _) in known.SOUNDS.items()}
    described = described if _OTHER_SOURCES.isdisjoint(keys) else {}
    return _nearest(" ".join(words), described | own, _SAME_SOUND, embedder)


def _nearest(
    said: str, described: dict[str, str], least: float, embedder: Embedder
) -> frozenset[str]:
    if not described:
        return frozenset()
    cosines = embedder.embed(list(described.values())) @ embedder.encode(said).vector
    return frozenset([list(described)[int(cosines.argmax())]] * bool(cosines.max() >= least))
