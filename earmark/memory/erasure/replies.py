"""Finds the replies that give erased words away without quoting them.

A reply rests on the turn that it answers, on the turns that its prompt was drawn from, and on the
conversation before it. Only replies that rest on something erased are read.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import Connection, select

from earmark.language.quotations import Span
from earmark.memory.erasure.clues import Matcher
from earmark.memory.erasure.plan import Cut
from earmark.memory.left.facts import quotes
from earmark.memory.left.facts.claims import Claim, key_of
from earmark.memory.left.search.words import content_words
from earmark.memory.store import turns
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.tables.base import in_chunks
from earmark.memory.store.tables.working import prompt_sources, reply_prompts
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile
from earmark.memory.working.messages import BUILT_IN
from earmark.models.arrays import Floats
from earmark.models.embedder import Embedder

# The cosine from which a sentence retells another. Set on tests/trust/test_exact_erasure.py.
_RETELLS = 0.32
# Of a reply whose prompt is not known, only this much of the conversation before it counts.
_TURNS_BACK = 4
# A model's reply is compared with this many of the erased turns before it, the latest first.
_MOST_COMPARED = 20


@dataclass
class _Loss:
    """What one turn loses."""

    turn: StoredTurn
    texts: list[str]
    words: frozenset[str]
    left: str


@dataclass
class _Suspect:
    losses: list[_Loss] = field(default_factory=list)
    answers: StoredTurn | None = None


class Paraphrases:
    def __init__(
        self, conn: Connection, profile: Profile, embedder: Embedder, matcher: Matcher
    ) -> None:
        self._conn = conn
        self._profile = profile
        self._embedder = embedder
        self._matcher = matcher
        self._vectors: dict[str, Floats] = {}

    def find(
        self, said: Mapping[int, StoredTurn], cuts: Mapping[int, Cut], facts: Sequence[StoredFact]
    ) -> list[tuple[StoredTurn, list[Span]]]:
        losses = {loss.turn.id: loss for loss in self._losses(said, cuts, facts)}
        suspects = self._suspects(losses)
        user, found = self._profile.user, []
        for ids in in_chunks(suspects):
            given = select(reply_prompts).filter_by(user=user).where(reply_prompts.c.id.in_(ids))
            prompts = {row.id: row for row in self._conn.execute(given)}
            for reply in turns.by_ids(self._conn, user, ids).values():
                suspect, prompt = suspects[reply.id], prompts.get(reply.id)
                lines = (
                    zip(prompt.memory.split("\n"), prompt.line_turns, strict=True) if prompt else ()
                )
                # A line begins with labels, then its speaker.
                kept = [
                    line.partition(": ")[2]
                    for line, of in lines
                    if of and losses.keys().isdisjoint(of)
                ]
                # The built-in responder says back the words that it was given.
                rewords = prompt is None or prompt.writer != BUILT_IN
                quoted = cuts[reply.key].spans if reply.key in cuts else []
                if spans := self._giving_away(reply, suspect, losses, kept, quoted, rewords):
                    found.append((reply, spans))
        return found

    def _losses(
        self, said: Mapping[int, StoredTurn], cuts: Mapping[int, Cut], facts: Sequence[StoredFact]
    ) -> Iterator[_Loss]:
        drawn = defaultdict(list)
        for fact in facts:
            drawn[fact.turn].append(fact)
        for key, cut in cuts.items():
            if said[key].role == "user" and (cut.spans or drawn[key]):
                gists = [quotes.gist(Claim.model_validate(fact.claim)) for fact in drawn[key]]
                words = frozenset().union(*gists) or self._content(" ".join(cut.quotes))
                texts = [fact.text for fact in drawn[key]] or cut.quotes
                yield _Loss(said[key], texts, words, quotes.blank(cut.text, cut.spans))

    def _suspects(self, losses: Mapping[str, _Loss]) -> dict[str, _Suspect]:
        """By id, the replies that rest on these turns."""
        conn, user, prompt = self._conn, self._profile.user, reply_prompts.c
        suspects: dict[str, _Suspect] = defaultdict(_Suspect)
        by_session = defaultdict(list)
        for loss in losses.values():
            by_session[loss.turn.session].append(loss)
            before = loss.turn
            for turn in turns.after(conn, loss.turn, _TURNS_BACK):
                if turn.role == "assistant":
                    suspects[turn.id].losses.append(loss)
                    suspects[turn.id].answers = before if before.role == "user" else None
                before = turn
        for ids in in_chunks(losses):
            drawing = select(prompt.id, prompt_sources.c.turn_id).join(prompt_sources)
            drawing = drawing.where(prompt_sources.c.turn_id.in_(ids), prompt.user + "" == user)
            for reply, source in conn.execute(drawing):
                suspects[reply].losses.append(losses[source])
        for sessions in in_chunks(by_session):
            # Only a model is given the conversation, as a revision of its context.
            reading = select(prompt.id, prompt.session, prompt.at).filter_by(user=user)
            reading = reading.where(prompt.session.in_(sessions), prompt.revision.is_not(None))
            for reply, session, at in conn.execute(reading):
                if earlier := [loss for loss in by_session[session] if loss.turn.at <= at]:
                    suspects[reply].losses += earlier[-_MOST_COMPARED:]
        return suspects

    def _giving_away(
        self,
        reply: StoredTurn,
        suspect: _Suspect,
        losses: Mapping[str, _Loss],
        kept: list[str],
        quoted: list[Span],
        rewords: bool,
    ) -> list[Span]:
        """The sentences that the erased words explain better than anything that stays."""
        whole = [(0, len(reply.text))]
        if reply.erased or quotes.blank(reply.text, quoted) == quotes.MARKER:
            return []
        asked = suspect.answers or (rewords and self._answered_by(reply)) or None
        direct = losses.get(asked.id) if asked else None
        if direct and direct.left == quotes.MARKER:
            return whole
        kept = [*kept, *(loss.left for loss in suspect.losses)]
        words = frozenset().union(*(loss.words for loss in suspect.losses))
        words -= self._matcher.forms(" ".join(kept))
        kept += [asked.text] if asked and not direct else []
        lost = [text for loss in suspect.losses for text in loss.texts]
        spans = list(quoted)
        for span in quotes.sentence_spans(reply.text):
            sentence = reply.text[slice(*span)]
            if words & self._matcher.forms(sentence) or (
                rewords and span not in quoted and self._retells(sentence, lost, kept)
            ):
                spans.append(span)
        # "Yes. [erased]." still answers "Do I have it?"
        rest = self._content(quotes.blank(reply.text, spans).replace(quotes.MARKER, " "))
        return whole if spans and not rest - {key_of("yes")} else spans

    def _answered_by(self, reply: StoredTurn) -> StoredTurn | None:
        return next((t for t in turns.before(self._conn, reply, 1) if t.role == "user"), None)

    def _retells(self, sentence: str, lost: list[str], kept: list[str]) -> bool:
        if not self._content(sentence):
            return False
        likeness = self._nearest(sentence, lost)
        staying = [text.replace(quotes.MARKER, " ") for text in kept if text != quotes.MARKER]
        return likeness >= _RETELLS and likeness > self._nearest(sentence, staying)

    def _nearest(self, sentence: str, texts: list[str]) -> float:
        for text in {sentence, *texts} - self._vectors.keys():
            self._vectors[text] = self._embedder.encode(text).vector
        own = self._vectors[sentence]
        return max((float(np.dot(own, self._vectors[text])) for text in texts), default=0)

    def _content(self, text: str) -> frozenset[str]:
        words = content_words(text, self._profile.language)
        return frozenset(key_of(text[word.start : word.end]) for word in words)
