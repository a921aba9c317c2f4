"""Draws labelled questions from the grammar, and spoils some as a recogniser would.

"$name: a | b" adds choices to a slot, {name} fills one, (a|b) picks one, [words] are optional,
and <part words> marks the part that words play. Slots add to those of ../facts/sentences.txt.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from earmark.language.grammar import spoken_words
from earmark.language.lexicon import FUNCTION_WORDS
from earmark.language.plans.planner import MAX_WORDS, ORDINARY

HERE = Path(__file__).parent
DRAWS_A_SLOT, DRAWS_A_WORDING, ORDINARY_DRAWS = 120, 24, 17000
ASPECTS = ["speaker", "delivery", "sound", "delivery", "sound"]
_SLIPS = (
    "the:a a:the that:the in:and and:in or:where from:for for:from whom:home how:are you:do "
    "been:bin is:as as:is has:is was:is of:off on:in were:where where:were hear:here heard:hurt "
    "which:with said:set did:do sooner:soon than:then whose:who to:the our:are me:be"
)
MISHEARD_AS = dict(pair.split(":") for pair in _SLIPS.split())

Slots = dict[str, list[str]]


@dataclass(frozen=True)
class Example:
    words: list[str]
    want: str
    operation: str | None
    parts: list[str]


def read_slots(goemotions: Path) -> Slots:
    own = [HERE / f"{name}.txt" for name in ("phrases", "questions", "ordinary")]
    slots = read_rules([HERE.parent / "facts/sentences.txt"]) | read_rules(own)
    texts = [line.split("\t")[0].replace("’", "'") for line in goemotions.read_text().splitlines()]
    said = [part for text in texts for part in re.split(r"(?<=[.?!]) ", text)]
    plain = [t for t in said if re.fullmatch(r"[\w ,']+[.?!]", t) and 4 <= len(t.split()) <= 14]
    named = re.findall(
        r"\b(?:the|my) ([a-z]{3,}(?: [a-z]{3,})?)(?: is| was| of|\.)", " ".join(texts)
    )
    named = sorted({each for each in named if FUNCTION_WORDS.isdisjoint(each.split())})
    common = Counter(re.findall(r"\b[a-z]{3,}\b", " ".join(texts)))
    real = [text[:-1] for text in plain if re.match(r"(I|My|The|We) [^,]+\.", text)]
    return slots | {
        "real": real,
        "real_question": [text[:-1] for text in plain if text.endswith("?")],
        "real_words": [" ".join(text.split()[-random.randint(2, 5) :]) for text in real],
        "real_np": [each for each in named if not re.search(r"first|last|same|most|est\b", each)],
        "noun": [each for each in named if " " not in each and not each.endswith("st")],
        "word": [word for word, _ in common.most_common(8000)],
        "made_up": ["Ana", "Ben", "Mira", "Okoro", "Yuki", "Dana", "Raj", "Noor"],
    }


def read_rules(files: list[Path]) -> Slots:
    slots: Slots = defaultdict(list)
    for line in (line for file in files for line in file.read_text().splitlines()):
        if line.startswith("$"):
            name, choices = line[1:].split(": ", 1)
            slots[name] += choices.split(" | ")
    return dict(slots)


def expand(text: str, slots: Slots, aspect: str) -> str:
    changes = 1
    while changes:
        text, picked = re.subn(r"\(([^()]*)\)", lambda m: random.choice(m[1].split("|")), text)
        text, kept = re.subn(r"\[([^][]*)\]", lambda m: m[1] * (random.random() < 0.35), text)
        changes = picked + kept

    def fill(match: re.Match[str]) -> str:
        choices = slots.get(match[1]) or slots[match[1].replace("_any", f"_{aspect}")]
        return expand(random.choice(choices), slots, aspect)

    return re.sub(r"\{(\w+)\}", fill, text)


def tagged(text: str) -> list[tuple[str, str]]:
    pairs, part = [], "frame"
    for piece in re.split(r"(<\w+ |>)", text):
        if piece.startswith("<") or piece == ">":
            part = piece[1:-1] or "frame"
        else:
            pairs += [("'s", part)] * piece.startswith("'s")
            pairs += [(word.text, part) for word in spoken_words(piece.removeprefix("'s"))]
    return pairs


def transcribed(pairs: list[tuple[str, str]], alike: Slots) -> list[tuple[str, str]]:
    """Punctuated, cased and misheard as a transcript might be."""
    marks, errors = random.choice([0, 0, 0, 0.5, 1]), random.choice([0, 0, 0.04, 0.08])
    heard: list[tuple[str, str]] = []
    for word, part in pairs:
        if word in ",.?;:":
            word = "" if random.random() < marks else word if word in ",.?" else random.choice(",.")
        elif word in MISHEARD_AS and random.random() < 1.5 * errors:
            word = MISHEARD_AS[word]
        elif word in ("is", "the", "a", "that") and random.random() < errors:
            word = ""
        elif len(word) > 3 and random.random() < errors / 2:
            word = random.choice(alike.get(_shape(word), [word]))
        if word:
            opens = not heard or heard[-1][0] in ".?"
            heard.append((word[0].upper() + word[1:] if opens else word, part))
            heard += [(",", part)] * (random.random() < errors / 5)
    return [(word.lower(), part) for word, part in heard] if random.random() < 0.1 else heard


def _shape(word: str) -> str:
    return f"{word[:2]}{len(word) // 2}"


def examples(slots: Slots) -> Iterator[Example]:
    alike: Slots = defaultdict(list)
    for word in slots["word"]:
        alike[_shape(word)].append(word)
    for slot in [slot for slot in slots if slot.startswith("ask.")]:
        _, want, *operation = slot.split(".")
        draws = DRAWS_A_SLOT + DRAWS_A_WORDING * len(slots[slot]) * (3 if want == "any" else 1)
        for number in range(ORDINARY_DRAWS if want == ORDINARY else draws):
            aspect, wording = random.choice(ASPECTS), slots[slot][number % len(slots[slot])]
            text = "{lead} " * (random.random() < 0.14) + wording + random.choice("???.")
            text += " {trail}" * (random.random() < 0.07)
            pairs = transcribed(tagged(expand(text, slots, aspect)), alike)
            if 0 < len(pairs) <= MAX_WORDS:
                words, parts = map(list, zip(*pairs, strict=True))
                yield Example(words, aspect if want == "any" else want, *operation or [None], parts)
