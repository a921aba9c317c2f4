"""Names a voice from "I'm Dana"."""

import re

from sqlalchemy import Connection

from earmark.memory.background.steps import Commit
from earmark.memory.store import speakers
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile
from earmark.memory.voices.merging import read_again
from earmark.models.syntax import Syntax, Word
from earmark.runtime import BackgroundThread

STEP = "introductions"

_BE = {"am", "'m", "’m", "is", "'s", "’s"}
_LONGEST_NAME = 60
_MAY_INTRODUCE = re.compile(
    r"(?i:\bname\b|\bcall me\b)|(?i:\b(?:i\W?m|i am|this is|it\W?s|it is))\W+(?:\w+\W+)?[^\W\da-z]"
)


def may_introduce(text: str) -> bool:
    """Spares nearly every live turn a parse. A transcript with capitals gives a name one."""
    return text.islower() or bool(_MAY_INTRODUCE.search(text))


def introduced_name(text: str, syntax: Syntax) -> str | None:
    """The name that the speaker gives as their own."""
    words = syntax.parse(text)
    for word in words:
        if word.kind == "person" and word.tag == "NNP" and _names_the_speaker(word):
            name = " ".join(part.text for part in (*word.having("compound"), word))
            return (name.title() if name.islower() else name)[:_LONGEST_NAME]
    return None


def _names_the_speaker(name: Word) -> bool:
    speaking = name.head is not None and name.head.lower == "speaking"
    if speaking and name.dep == "compound":
        name = name.head or name
    verb = name.head
    # A subordinate clause reports or supposes: "she thinks I'm Dana".
    if verb is None or verb.child("neg", "mark") or _is_reported(verb):
        return False
    if name.dep == "oprd":
        called = verb.child("dobj")
        return verb.stem == "call" and called is not None and called.lower == "me"
    subject = verb.child("nsubj")
    if name.dep != "attr" or verb.lower not in _BE or not subject or subject.index > verb.index:
        return False
    if subject.lower in ("this", "it"):
        # With no greeting, "this is Tom" more likely presents someone else.
        announces = speaking or any(w.dep == "intj" or w.lower == "here" for w in verb.children)
        return announces and not name.child("appos")
    owner = subject.child("poss")
    return subject.lower == "i" or (
        subject.lower == "name" and owner is not None and owner.lower == "my"
    )


def _is_reported(verb: Word) -> bool:
    # The parser also makes the first of two run-on sentences a complement of the second.
    return verb.head is not None and verb.dep != "conj" and verb.head.index < verb.index


class IntroductionStep:
    """Runs on the careful transcript, which spells a name better than the fast one."""

    def __init__(self, syntax: Syntax, background: BackgroundThread) -> None:
        self._syntax = syntax
        self._background = background

    async def prepare(self, turn: StoredTurn, profile: Profile) -> Commit | None:
        spoken = turn.heard.start_s is not None
        unnamed = turn.speaker in profile.names and not profile.names.given(turn.speaker)
        # Without voiceprints the default speaker is whoever speaks first, and a name would stick.
        told_apart = profile.voiceprints or turn.speaker != speakers.DEFAULT
        if not (spoken and unnamed and told_apart and profile.language == "en"):
            return None
        name = await self._background.run(introduced_name, turn.text, self._syntax)
        if name is None or profile.names.find(name):
            return None

        def commit(tx: Connection) -> None:
            read_again(tx, turn.user, turn.speaker)
            speakers.rename(tx, turn.user, turn.speaker, name)

        return commit
