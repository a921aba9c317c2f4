"""How something was said. Nothing here looks at loudness, so gain changes none of it."""

import re
import unicodedata

from earmark.models.hearing.baseline import Baseline
from earmark.models.hearing.prosody import Prosody, Tone

# Each limit lies just outside the read speech of the tuning speakers (`earmark bench hearing`).
_WHISPER_VOICED = 0.15
_WHISPER_S = 0.6
_SHOUT_RISE, _SHOUT_FOR_ANYONE = (4.5, 3.5, 11), (15, -8, 10.5)
"""The least pitch in semitones, the least effort in decibels, and the least of their sum."""
_OVER_LIVELY_SEMITONES = 2.5
_FAST, _SLOW = 1.3, 0.75
_FAST_FOR_ANYONE, _RATES_TO_KNOW = 1.43, 4
_FEWEST_SYLLABLES = 6
_FASTEST = 12
"""Nobody says more syllables in a second, so part of such a turn went unheard."""
_SILENT_SHARE = {2: 0.42, 3: 0.33}
"""For two pauses, and for three or more."""

# A character of Chinese, Japanese or Korean, a digit, or a run of Latin, Greek or Cyrillic vowels.
_SYLLABLE = re.compile(r"[\u3040-\u9fff\uac00-\ud7af\d]|[aeiouyøæαεηιουωаеиоуыэюяіє]+")
_ENGLISH_SILENT_E = re.compile(
    r"[aeiouy](?:[^aeiouy\W]*[^aeiouyl\W]|l)e\b|[aeiouy]\w*[^aeiouytd\W]ed\b"
    r"|[aeiouy][^aeiouyscgxz\W]es\b|[aeiouy][^aeiouy\W]e(?=ly|ment|ful|less|thing|times|body)"
)
# Syllables that the count of vowels misses: "go-ing", "rad-i-o", "sev-en". A sign is "dol-lars".
_ENGLISH_UNWRITTEN = re.compile(r"[aeiouy]ing\b|[^cgstln\W]i[ao]|7|[^\d.,]\d(?=00\b)")
_SIGNS = re.compile(r"[$€%]")
_CONSONANT = re.compile(r"th|sh|ch|ck|ng|ph|wh|gh|([b-df-hj-np-tv-xz])\1?")
_PER_SYLLABLE, _PER_CONSONANT, _CONSONANTS_PER_SIGN = 0.4, 0.37, 2
"""English syllables differ in length: "strengths" takes as long as "radio"."""


def speaking_rate(prosody: Prosody, text: str, language: str) -> float | None:
    """Average syllables a second between the pauses. None when there are too few to tell."""
    plain = unicodedata.normalize("NFD", text.lower())
    plain = unicodedata.normalize("NFC", "".join(c for c in plain if not unicodedata.combining(c)))
    syllables = len(_SYLLABLE.findall(plain))
    if language == "en":
        syllables += len(_ENGLISH_UNWRITTEN.findall(plain)) + 2 * len(_SIGNS.findall(plain))
        syllables -= len(_ENGLISH_SILENT_E.findall(plain))
    if syllables < _FEWEST_SYLLABLES or syllables > _FASTEST * prosody.speaking_s:
        return None
    if language != "en":
        return syllables / prosody.speaking_s
    signs = sum(map(str.isdigit, plain)) + len(_SIGNS.findall(plain))
    consonants = len(_CONSONANT.findall(plain)) + _CONSONANTS_PER_SIGN * signs
    return (_PER_SYLLABLE * syllables + _PER_CONSONANT * consonants) / prosody.speaking_s


def is_whispered(prosody: Prosody) -> bool:
    return prosody.voiced < _WHISPER_VOICED and prosody.speaking_s >= _WHISPER_S


def delivery(prosody: Prosody, rate: float | None, baseline: Baseline) -> list[str]:
    pauses = prosody.pauses_s
    silent_share = _SILENT_SHARE.get(min(len(pauses), 3))
    fast = _FAST if len(baseline.rates) >= _RATES_TO_KNOW else _FAST_FOR_ANYONE
    halting = silent_share and sum(pauses) >= silent_share * prosody.span_s
    heard = {
        "whispering": is_whispered(prosody),
        "shouting": prosody.tone and is_shouted(prosody.tone, baseline),
        "fast_speech": rate and rate >= fast * baseline.rate,
        # A word before a pause is drawn out at any pace.
        "slow_speech": rate and rate <= _SLOW * baseline.rate and not halting,
        "pause_heavy": halting,
    }
    return [style for style, present in heard.items() if present]


def is_shouted(tone: Tone, baseline: Baseline) -> bool:
    rise = tone.above(baseline.tone) if baseline.tone else None
    if _reaches(tone, *_SHOUT_FOR_ANYONE):
        # A child may talk that way. Until that is known, the first turns may all have been shouts.
        return rise is None or not baseline.settled or rise.pitch >= _SHOUT_RISE[0]
    if rise is None or not _reaches(rise, *_SHOUT_RISE):
        return False
    return tone.pitch >= baseline.lively_pitch + _OVER_LIVELY_SEMITONES


def _reaches(tone: Tone, pitch: float, effort: float, both: float) -> bool:
    return tone.pitch >= pitch and tone.effort >= effort and tone.pitch + tone.effort >= both
