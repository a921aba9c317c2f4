"""Whose voice a turn is. Decides from vectors alone, and changes nothing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from earmark.memory.store.speakers import DEFAULT, UNKNOWN
from earmark.memory.voices.known import KnownVoice
from earmark.models.hearing.baseline import raising
from earmark.models.hearing.delivery import is_shouted
from earmark.models.hearing.prosody import Tone
from earmark.models.hearing.speakers import Likeness, Voice

# Set on the tuning speakers that docs/benchmarks/hearing.md names.
_TOO_SHORT_S = 0.8
"""Speech under this says nothing about who is speaking."""
_NEW_VOICE_S = 1.5
"""Speech under this cannot show that someone new has joined."""
_LONG_S = 3.0
_MARGIN = 0.05
_ALTERED = 0.35
_LONGEST_SHOUT_S = 6.0
_PLAIN_SHOUT, _PLAIN_SHOUT_DB, _PLAIN_SHOUT_LOSS = 0.45, 7, 0.1
"""How far a voice is plainly raised, and how far under `Likeness.altered` it may then score."""
_NOISE_LOSS, _MOST_NOISE_LOSS = 0.1, 0.2
"""What a sound 10 dB under the speech often takes from a person's own score, and nearly at most."""
_SAME_NAME = 0.6


@dataclass(frozen=True)
class Sample:
    voice: Voice | None
    tone: Tone | None = None
    whispered: bool = False
    name: str | None = None
    """The name that the speaker gave."""
    noisy: bool = False


@dataclass(frozen=True)
class Verdict:
    speaker: str | None
    """None for someone new."""
    sure: bool = False
    typical: bool = False
    """The turn is a fair sample of this speaker's voice."""
    clear: bool = False
    """No name that the speaker gave would change it."""
    like: str | None = None
    """For an unknown speaker, whose usual voice the turn is judged against."""


@dataclass(frozen=True)
class _Match:
    speaker: str
    known: KnownVoice
    score: float
    seconds: float
    """Of the shorter of the two voices."""
    alteration: float
    """0 to 1. A raised or whispered turn makes a person sound like someone else."""

    @property
    def glimpsed(self) -> bool:
        known = self.known
        briefly = known.here is not None and known.here.seconds < _LONG_S
        return briefly and self.speaker != DEFAULT and not known.prints

    @property
    def altered(self) -> bool:
        return self.alteration >= _ALTERED


def identify(
    sample: Sample,
    known: Mapping[str, KnownVoice],
    likeness: Likeness,
    others: Collection[str] = (),
) -> Verdict:
    """`others` are speakers whom a diarizer has already told apart from this voice."""
    voice = sample.voice
    here = [speaker for speaker, each in known.items() if each.here]
    if voice is None:
        return Verdict(UNKNOWN if len(here) > 1 else next(iter(here), DEFAULT))
    matches = [
        match
        for match in _matches(sample, voice, known, likeness)
        if match.speaker not in others or match.altered or match.seconds < _NEW_VOICE_S
    ]
    long_enough = voice.seconds >= _NEW_VOICE_S and not sample.whispered
    if matches and _is_clear(matches, likeness):
        sure = long_enough and matches[0].score >= likeness.known
        return Verdict(matches[0].speaker, sure, typical=long_enough, clear=True)
    if named := _named(sample, known):
        return Verdict(named, typical=long_enough)
    possible = [
        match
        for match in matches
        if not _is_ruled_out(match, likeness) and not _gave_another_name(sample, match.known)
    ]
    # A voice heard for a moment may itself have been somebody's odd turn, and gives way.
    possible = [match for match in possible if not match.glimpsed] or possible
    # Unclear speech most likely comes from someone who is already there, or from the owner.
    expected = [match for match in possible if match.known.here] or [
        match for match in possible if match.speaker == DEFAULT
    ]
    if expected and (verdict := _likeliest(expected, possible, voice)):
        return verdict
    if sample.whispered and possible:
        return Verdict(UNKNOWN, like=possible[0].speaker)
    if expected:
        return Verdict(UNKNOWN, like=_shouter(sample, voice, matches, likeness))
    if not here and _may_be_default(sample, voice, known[DEFAULT]):
        return Verdict(DEFAULT, typical=long_enough or not (possible or sample.whispered))
    if shouter := _shouter(sample, voice, matches, likeness):
        # A shout proves neither whose voice it is nor that the voice is new.
        return Verdict(UNKNOWN, like=shouter)
    if masked := _masked(sample, matches, likeness):
        return masked
    almost_known = any(match.score >= likeness.known - _MARGIN for match in possible)
    if sample.name or (long_enough and not almost_known):
        return Verdict(None, typical=True)
    return Verdict(UNKNOWN)


def _matches(
    sample: Sample, voice: Voice, known: Mapping[str, KnownVoice], likeness: Likeness
) -> list[_Match]:
    """Every speaker with a voice to compare, the closest first."""
    matches = []
    for speaker, each in known.items():
        if voices := [other for other in (each.here, *each.prints) if other]:
            closest = max(voices, key=lambda other: likeness.score(voice, other))
            seconds = min(voice.seconds, closest.seconds)
            score = likeness.score(voice, closest)
            matches.append(_Match(speaker, each, score, seconds, _alteration(sample, each)))
    return sorted(matches, key=lambda match: -match.score)


def _alteration(sample: Sample, known: KnownVoice) -> float:
    usual = known.baseline.tone
    if sample.whispered or sample.tone is None or usual is None:
        return float(sample.whispered)
    rises = [sample.tone.above(usual)]
    if not known.baseline.settled:
        # So far they may only have been heard with a raised voice.
        rises.append(usual.above(sample.tone))
    return max(map(raising, rises))


def _shouter(sample: Sample, voice: Voice, matches: list[_Match], likeness: Likeness) -> str | None:
    """The closest voice, if this would be a shout from them."""
    if sample.tone is None or sample.name or voice.seconds > _LONGEST_SHOUT_S:
        return None
    # A shout scores low against everyone. A high score is somebody else's ordinary voice.
    odd = all(match.score < likeness.known - _NOISE_LOSS for match in matches)
    for match in matches:
        baseline = match.known.baseline
        if baseline.tone is None or match.score < likeness.altered - _PLAIN_SHOUT_LOSS:
            continue
        rise, shouted = sample.tone.above(baseline.tone), is_shouted(sample.tone, baseline)
        near = match is matches[0] and match.score >= likeness.altered
        # A stranger may be higher and brighter, but is seldom much louder as well.
        plain = odd and raising(rise) >= _PLAIN_SHOUT and rise.level >= _PLAIN_SHOUT_DB
        if raising(rise) >= _ALTERED and near + plain + shouted >= 2:
            return match.speaker
    return None


def _masked(sample: Sample, matches: list[_Match], likeness: Likeness) -> Verdict | None:
    """A sound behind a known voice must not make a new speaker of it."""
    if not (sample.noisy and matches) or sample.name:
        return None
    best = matches[0]
    ahead = len(matches) == 1 or best.score - matches[1].score >= 2 * _MARGIN
    if ahead and best.score >= likeness.known - _NOISE_LOSS:
        return Verdict(best.speaker)
    near = best.score >= likeness.known - _MOST_NOISE_LOSS
    return Verdict(UNKNOWN, like=best.speaker) if near else None


def _is_clear(matches: list[_Match], likeness: Likeness) -> bool:
    best = matches[0]
    if best.seconds < _TOO_SHORT_S:
        return False
    # A short question must still find its asker, if nobody else comes close.
    allowance = likeness.apart(_LONG_S) - likeness.apart(min(best.seconds, _LONG_S))
    margin = _MARGIN * (3 if best.glimpsed else 1)
    ahead = len(matches) == 1 or best.score - matches[1].score >= margin
    return best.score >= likeness.known - (min(allowance, 2 * _MARGIN) if ahead else 0)


def _is_ruled_out(match: _Match, likeness: Likeness) -> bool:
    if match.seconds < _TOO_SHORT_S:
        return False
    apart = likeness.apart(match.seconds)
    return match.score < apart - match.alteration * max(apart - likeness.altered, 0)


def _likeliest(expected: list[_Match], possible: list[_Match], voice: Voice) -> Verdict | None:
    best = expected[0]
    tied = len(expected) > 1 and best.score - expected[1].score < _MARGIN
    outscored = voice.seconds >= _TOO_SHORT_S and possible[0].score - best.score >= _MARGIN
    # A whisper or a shout that opens a conversation is the owner's only if it is most like them.
    rivalled = best.altered and not best.known.here and best is not possible[0]
    if tied or outscored or rivalled:
        return None
    # A voice that is barely known here, as on a new microphone, has to start somewhere.
    barely_known = best.known.here is None or best.known.here.seconds < _LONG_S
    # But a short guess against a print would make a stranger's later turns match the owner.
    printed = any(each.narrow == voice.narrow for each in best.known.prints)
    enough = voice.seconds >= (_LONG_S if printed else _TOO_SHORT_S)
    typical = barely_known and not best.altered and enough
    return Verdict(best.speaker, typical=typical)


def _may_be_default(sample: Sample, voice: Voice, default: KnownVoice) -> bool:
    """The first voice is the default speaker's, unless their print or their name says otherwise."""
    comparable = any(each.narrow == voice.narrow for each in default.prints)
    return (sample.whispered or not comparable) and not _gave_another_name(sample, default)


def _named(sample: Sample, known: Mapping[str, KnownVoice]) -> str | None:
    """The speaker of that name, if nothing is known of their voice to contradict it."""
    for speaker, each in known.items():
        same = sample.name and each.name and sample.name.casefold() == each.name.casefold()
        if same and not each.prints and not each.here:
            return speaker
    return None


def _gave_another_name(sample: Sample, known: KnownVoice) -> bool:
    """Allows for a transcript's spelling, and for a first name given alone."""
    if sample.name is None or known.name is None:
        return False
    return not any(
        SequenceMatcher(None, said, own).ratio() >= _SAME_NAME
        for said in sample.name.casefold().split()
        for own in known.name.casefold().split()
    )
