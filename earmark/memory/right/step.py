"""The background step that reads a turn's final text for emotion, and ties feelings to entities."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

from sqlalchemy import Connection

from earmark.errors import Unavailable
from earmark.memory.background.steps import Commit
from earmark.memory.conversations import new_id
from earmark.memory.left.facts.quotes import MARKER
from earmark.memory.left.graph import links
from earmark.memory.right import language_model, sameness
from earmark.memory.right.attribution import Attribution, Attributor, belies
from earmark.memory.right.emotions import VALENCE
from earmark.memory.right.nodes import content
from earmark.memory.store import feelings, turns
from earmark.memory.store.database import Database
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile
from earmark.memory.voices.merging import is_identified
from earmark.models.hearing.feeling import SUBDUED, Feeling, combine
from earmark.models.hearing.word_emotion import FEELINGS
from earmark.models.structured import StructuredModel
from earmark.runtime import BackgroundThread

log = logging.getLogger(__name__)

STEP = "feelings"

_EARLIER_TURNS = 3
_VOICE_ALONE = 0.5
"""Confidence in a feeling that the words deny."""
_NEAREST_LABEL = {"averse": "angry", "lonely": "sad"}


@dataclass
class FeelingStep:
    db: Database
    background: BackgroundThread
    attributor: Attributor
    model: StructuredModel | None

    async def prepare(self, turn: StoredTurn, profile: Profile) -> Commit | None:
        if turn.role != "user" or not profile.emotion:
            return None
        english = profile.language == "en"
        # A visitor or the television has an emotion, but no persona.
        identified = is_identified(profile.names, turn.speaker)
        earlier = await self.background.run(self._earlier, turn)
        found = await self._attribute(turn, earlier, english) if identified else []
        found = [each for each in found if MARKER not in f"{each.quote}{each.target}{each.cause}"]
        read = self.attributor.word_emotion.read
        words = await self.background.run(read, turn.text) if english else None
        if identified and belies(turn.text, turn.heard) and not any(map(_says_more, found)):
            found = [Attribution(SUBDUED, _VOICE_ALONE, None, None, turn.text)]
        else:
            words = _agreeing(words, found)
        return partial(_record, turn=turn, earlier=earlier, words=words, found=found)

    def _earlier(self, turn: StoredTurn) -> list[StoredTurn]:
        with self.db.read() as conn:
            return turns.before(conn, turn, _EARLIER_TURNS)

    async def _attribute(
        self, turn: StoredTurn, earlier: Sequence[StoredTurn], english: bool
    ) -> list[Attribution]:
        if self.model:
            try:
                return await language_model.attribute(self.model, turn, earlier)
            except Unavailable as error:
                if not english:
                    raise  # There is no local path, so the job waits for another try.
                log.warning("Attributing feelings with the local models. %s", error)
        return await self.background.run(self.attributor.read, turn, earlier) if english else []


def _says_more(found: Attribution) -> bool:
    """Than "I'm good", which a voice can belie."""
    return found.target is not None or VALENCE[found.emotion] < 0


def _agreeing(words: Feeling | None, found: Sequence[Attribution]) -> Feeling | None:
    """Attribution reads more closely, so it overrules a quick reading that missed the sign."""
    signs = {VALENCE[each.emotion] > 0 for each in found}
    named = FEELINGS[words.label][0] if words else 0
    if not found or (named and (named > 0) in signs):
        return words
    surest = max(found, key=lambda each: each.confidence)
    label = _NEAREST_LABEL.get(surest.emotion, surest.emotion)
    valence, arousal = FEELINGS[label]
    return Feeling(label, round(valence * surest.confidence, 3), arousal)


def _record(
    tx: Connection,
    turn: StoredTurn,
    earlier: Sequence[StoredTurn],
    words: Feeling | None,
    found: Sequence[Attribution],
) -> None:
    if words:
        voice = turn.heard.voice_emotion
        both = combine(words, Feeling(**voice.model_dump()) if voice else None) or words
        turns.change(tx, turn, word_emotion=asdict(words), emotion=asdict(both))
    if any(each.antecedent for each in found):
        # The words that named a target may have been erased meanwhile.
        now = turns.by_keys(tx, [other.key for other in earlier])
        intact = {None, *(other.key for other in earlier if now[other.key].text == other.text)}
        found = [each for each in found if each.antecedent in intact]
    feelings.put(tx, turn, [row(tx, turn, each) for each in found])


def row(tx: Connection, turn: StoredTurn, found: Attribution) -> dict[str, object]:
    named = [e for key in (turn.key, found.antecedent) if key for e in links.mentioned(tx, key)]
    entity, companion = _entities(found.target or "", named)
    made = {"id": new_id("feeling"), "valence": VALENCE[found.emotion]}
    return {**asdict(found), **made, "entity": entity, "companion": companion}


def _entities(target: str, named: Sequence[tuple[int, str]]) -> tuple[int | None, int | None]:
    """Of the turn's entities, the one that the target is, and one that says which it is."""
    said, head = content(target), sameness.up_to_head(target)
    inside = [(key, words) for key, text in named if (words := content(text)) and words <= said]
    last, another = sameness.head(target), content(head) & sameness.ANOTHER
    heads = [(key, words) for key, words in inside if last & words and another <= words]
    if not heads:
        return None, None
    entity, words = max(heads, key=lambda each: len(each[1]))
    tail = (said - content(head)) | content(head.rpartition("'s ")[0])
    return entity, next((key for key, other in inside if other <= tail - words), None)
