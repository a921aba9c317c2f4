"""Chooses among the ways to write some speech, with the help of what memory knows.

Memory only proposes. The audio decides, and no proposal may change a number, a negation or a name
that was plainly heard: a speaker who differs from memory may well be correcting it.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from earmark.language.numbers import digits_of
from earmark.language.phonetics import sound, unlikeness
from earmark.memory.left.search.words import content_words
from earmark.models.whisper.model import EncodedAudio, Hypothesis
from earmark.models.words import stem
from earmark.pipeline.speech.transcript import Hints
from earmark.pipeline.speech.vocabulary import WORD, spans
from earmark.text import bare_words

# Set with `earmark bench spoken --tuning`.
_MEMORY_WEIGHT = 0.85
# Added to the log likelihood of a question for each word that it shares with one known fact.
_ANSWERABLE = 2.0
_PROPOSED_WITHIN, _ALLOWED_WITHIN = 0.5, 0.6
# Whisper has one token for a common name. One that it makes up takes several, or is improbable.
_PLAIN_NAME, _MADE_UP_TOKENS = math.log(0.25), 3
# Another word that was heard so surely gives way only to one that is nearly as likely.
_PLAIN_WORD, _NEARLY = math.log(0.5), 4.5
_SURE = math.log(0.85)
_LONGEST_QUESTION = 16
_FINALISTS = 4
# After these, Whisper is readier to hear a question.
_QUESTIONS = "Who is that? What does it mean? Where does it go?"
_NEGATION = re.compile(r"n['’]t\b|\b(?:not|no|never|cannot)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Rescoring:
    audio: EncodedAudio
    prompt: str
    """The one that `heard` was decoded with."""
    heard: Sequence[Hypothesis]
    hints: Hints

    def best(self) -> Hypothesis:
        first = self.heard[0]
        text = self._respelt(first.text)
        drafts = [text]
        if self._listens_again:
            again = self.audio.decode("en", self._memory)
            drafts += [self._respelt(each.text) for each in (*again, *self.heard[1:])]
        likeliest = [*drafts[:2], *[draft for draft in drafts if draft.endswith("?")][:1]]
        proposed = [
            new for draft in dict.fromkeys(likeliest) for new in self._with_known_words(draft)
        ]
        if self._listens_again:
            asked = (draft for draft in dict.fromkeys(likeliest) if draft.endswith("?"))
            proposed += [self._about(fact, draft) for draft in asked for fact in self.hints.facts]
        texts = list(dict.fromkeys(self._allowed(text, each) for each in (*drafts, *proposed)))
        if texts == [text]:
            return Hypothesis(text, first.likelihood, first.tokens)
        helped = dict(zip(texts, self.audio.likelihoods(texts, "en", self._memory), strict=True))
        texts.sort(key=lambda each: -helped[each] - self._answerable(each))
        texts = texts[:_FINALISTS]
        alone = dict(zip(texts, self.audio.likelihoods(texts, "en", self.prompt), strict=True))
        scores = {t: alone[t] + _MEMORY_WEIGHT * (helped[t] - alone[t]) for t in texts}
        text = max(texts, key=lambda each: scores[each] + self._answerable(each))
        return Hypothesis(text, max(scores[text], first.likelihood), first.tokens)

    @property
    def _listens_again(self) -> bool:
        """A short turn that was not surely heard is decoded again, with memory as the prompt."""
        first = self.heard[0]
        knows = self.hints.words or self.hints.names
        return bool(knows) and first.likelihood < _SURE and first.tokens <= _LONGEST_QUESTION

    @cached_property
    def _known(self) -> list[str]:
        usual = self.hints.names if self._listens_again else ()
        return list(dict.fromkeys([*usual, *self.hints.words]))

    @cached_property
    def _distinctive(self) -> set[str]:
        """Known words that a recogniser does not write by accident."""
        unusual = (word for word in self._known if word[0].isupper() or len(word) > 5)
        return set(bare_words(" ".join(unusual)))

    @cached_property
    def _memory(self) -> str:
        facts = " ".join(f"{fact.rstrip('.')}." for fact in self.hints.facts)
        others = ", ".join(word for word in self._known if word not in facts)
        ending = _QUESTIONS if self._listens_again else self.prompt
        return " ".join(filter(None, [others and f"{others}.", facts, ending]))

    def _answerable(self, text: str) -> float:
        if not text.endswith("?"):
            return 0
        asked, known = _stems(text), (*self.hints.facts, *self._known)
        return _ANSWERABLE * max((len(asked & _stems(each)) for each in known), default=0)

    def _respelt(self, text: str) -> str:
        """With each name that sounds exactly like a known one in that one's spelling."""
        known = {sound(word): word for word in self.hints.words if word[0].isupper()}

        def spelt(word: re.Match[str]) -> str:
            as_known = word[0] in self.hints.words or not _is_name(word)
            return word[0] if as_known else known.get(sound(word[0]), word[0])

        return re.sub(r"\w+", spelt, text)

    def _with_known_words(self, text: str) -> Iterator[str]:
        """The text with each known word in place of what sounds most like it."""
        words = list(self._known)
        if text.endswith("?") and self._listens_again:
            words += [word for fact in self.hints.facts for word in _asked_with(fact)]
        for word in dict.fromkeys(words):
            if place := _place_for(word, text, list(spans(text))):
                yield text[: place[1]] + word + text[place[2] :]

    def _about(self, fact: str, text: str) -> str:
        """The question with several words of one fact at once: each alone may make it no better."""
        told = _stems(fact)
        for _ in told:
            free = [(a, b) for a, b in spans(text) if not _stems(text[a:b]) & told]
            places = ((_place_for(word, text, free), word) for word in _asked_with(fact))
            best = min(((place, word) for place, word in places if place), default=None)
            if best is None:
                break
            (_, start, end), word = best
            text = text[:start] + word + text[end:]
        return text

    def _allowed(self, text: str, proposal: str) -> str:
        """The proposal, less each of its changes that memory has no right to make."""
        old, new = list(WORD.finditer(text)), list(WORD.finditer(proposal))
        asks = proposal.endswith("?")
        changes = SequenceMatcher(None, [w[0].lower() for w in old], [w[0].lower() for w in new])
        for kind, a, b, c, d in reversed(changes.get_opcodes()):
            if kind == "equal" or self._may_change(old[a:b], new[c:d], asks):
                continue
            if kind != "replace":
                return text
            restored = text[old[a].start() : old[b - 1].end()]
            proposal = proposal[: new[c].start()] + restored + proposal[new[d - 1].end() :]
        # Whether the same words ask or tell is not for memory to say.
        return text if bare_words(proposal) == bare_words(text) else proposal

    def _may_change(
        self, old: Sequence[re.Match[str]], new: Sequence[re.Match[str]], asks: bool
    ) -> bool:
        before, after = (" ".join(word[0] for word in words) for words in (old, new))
        known = set(bare_words(" ".join(self._known)))
        if known & set(bare_words(after)) and sound(before.replace(" ", "")) == sound(after):
            return True
        # A statement adds to memory, so only a question may be drawn towards what is there.
        return (
            (asks or bool(known & set(bare_words(after))))
            and (unlikeness(before, after) <= _ALLOWED_WITHIN or not _stems(f"{before} {after}"))
            and digits_of(before) == digits_of(after)
            and bool(_NEGATION.search(before)) == bool(_NEGATION.search(after))
            and not self._distinctive & set(bare_words(before)) - set(bare_words(after))
            and not (_stems(before) and self._plainly_heard(old, after, asks))
        )

    def _plainly_heard(self, words: Sequence[re.Match[str]], rival: str, asks: bool) -> bool:
        text, start = words[0].string, words[0].start()
        texts = [text[:start].rstrip(), text[: words[-1].end()], text[:start] + rival]
        before, heard, other = self.audio.likelihoods(texts, "en", self.prompt, ended=False)
        spelt = (re.sub(r"['’]s$", "", word[0]) for word in words if _is_name(word))
        if names := [self.audio.token_count(name) for name in spelt]:
            if min(names) == 1 and not rival.islower():
                return True
            return heard - before >= _PLAIN_NAME and not (asks and min(names) >= _MADE_UP_TOKENS)
        return heard - before >= _PLAIN_WORD and heard - other > _NEARLY


def _asked_with(fact: str) -> list[str]:
    """ "She lives there" is asked after as "where does she live"."""
    told = [fact[word.start : word.end] for word in content_words(fact, "en")]
    return [*(word[:-1] for word in told if word.endswith("s")), *told]


def _place_for(
    word: str, text: str, places: Sequence[tuple[int, int]]
) -> tuple[float, int, int] | None:
    """How unlike the word its nearest place sounds, with its start and end, if near enough."""
    if not places or stem(word) in _stems(text):
        return None
    unlike, start, end = min((unlikeness(word, text[a:b]), a, b) for a, b in places)
    # A name's spelling may say little of its sound.
    made_up = any(map(_is_name, WORD.finditer(text, start, end))) and word[0].isupper()
    near = unlike <= (_ALLOWED_WITHIN if made_up else _PROPOSED_WITHIN)
    return (unlike, start, end) if near else None


def _stems(text: str) -> set[str]:
    return {word.stem for word in content_words(text, "en")}


def _is_name(word: re.Match[str]) -> bool:
    return (
        word[0][0].isupper() and word.start() > 0 and not re.match(r"(?:I|Dr|Mrs?|Ms)\b", word[0])
    )
