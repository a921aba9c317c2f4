"""Picks the clauses of a turn that are worth the appraiser's time, which is most of the cost."""

from collections.abc import Sequence

from earmark.language.lexicon import FIRST_PERSON, SECOND_PERSON
from earmark.memory.right.clauses import Stretch
from earmark.models.hearing.word_emotion import WordEmotion

# A short turn is cheap to read closely. In a long one, only what stands out is: this chance from
# the quick head, set on the tuning cases of `bench persona` and by `bench recall`.
_CLEAR = 0.8
_SHORT_TURN = 20
_AT_LEAST, _WORDS_FOR_ONE_MORE = 2, 40


def shortlist(
    said: Sequence[Stretch], text: str, word_emotion: WordEmotion, unasked: bool = False
) -> list[int]:
    """Indexes into `said`, in order. `unasked` if the turn follows another's remark."""
    own = [at for at, stretch in enumerate(said) if _may_be_own(stretch, unasked)]
    words = len(text.split())
    if not own or words <= _SHORT_TURN:
        return own
    chances = word_emotion.stirring(text, [(said[at].start, said[at].end) for at in own])
    ranked = sorted(zip(chances, own, strict=True), reverse=True)
    most = _AT_LEAST + words // _WORDS_FOR_ONE_MORE
    return sorted(at for chance, at in ranked[:most] if chance >= _CLEAR)


def _may_be_own(stretch: Stretch, unasked: bool) -> bool:
    """Not courtesy, the listener's own affairs, or a "that's great" about their news."""
    lower = {word.lower for word in stretch.words}
    if not stretch.asserted or lower & SECOND_PERSON:
        return False
    subjects = (word for word in stretch.words if word.dep.startswith(("nsubj", "csubj")))
    names_subject = any(word.pos != "PRON" for word in subjects)
    return not unasked or names_subject or bool(lower & FIRST_PERSON)
