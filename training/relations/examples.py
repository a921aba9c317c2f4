"""Reads the marked sentences, and varies their names, case and company.

In most of the files, <label words> is the speaker's, <label@Word words>
belongs to that word, and a minus before the label says that it has ended. In pronouns.txt,
<Word pronoun> stands for that earlier word, and <- pronoun> for none. chat.txt gives a turn of MSC
by its dialogue and its place there, and then only the marks.
"""

import csv
import random
import re
import runpy
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from earmark.bench.facts.dialogues import read_msc
from earmark.language.grammar import spoken_words
from earmark.language.lexicon import FUNCTION_WORDS
from earmark.memory.left.graph.roles import role_of
from earmark.models.relations import MAX_WORDS, NONE

HERE = Path(__file__).parent
MARK = re.compile(r"<([^ <>]+) ([^<>]+)>")
KEPT_BACK_EVERY = 20
ROLES = set(re.findall(r"<-?([\w-]+)[ @]", (HERE / "people.txt").read_text())) - {"pet"}
SWAPPED = ("medicine", "allergy", "condition", "language", "trip")
_TIE = re.compile(
    r"(?i)\b(our|lad|lass\w*|boys?|girls?|\w+est|marri\w+|engaged|missus|next door|vet|baby)\b"
)
# Around these, a word that was never marked elsewhere may still be a member.
_MAY_HOLD_ONE = re.compile(
    r"(?i)\b(tak(e|es|ing)|allerg|prescri|milligram|mg|tablet|pill|dog|cat|pupp|kitten|vet|been to)"
)
RELATIONS = {
    "have_pet": "pet",
    "like_food": "food",
    "favorite_food": "food",
    "like_drink": "drink",
    "like_music": "music",
    "favorite_music": "music",
    "favorite_music_artist": "music",
    "have_vehicle": "vehicle",
    "favorite_movie": "film",
}


class Example(NamedTuple):
    """Each column has a value for every word, which is None where it is not known."""

    words: list[str]
    kinds: list[str | None]
    roles: list[str | None]
    ended: list[bool | None]
    pointers: list[list[int] | None]
    """The places of the words that it may point at."""
    asks_for: str | None = None


def lines(name, kept_back=False):
    every = [line for line in (HERE / name).read_text().splitlines() if line[0] != "#"]
    return [line for at, line in enumerate(every) if (at % KEPT_BACK_EVERY == 0) == kept_back]


def _labelled(line):
    """Each word with its label, or with an empty one."""
    pieces = MARK.split(line)
    text, spans = pieces[0], []
    for label, words, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        spans.append((len(text), len(text) + len(words), label))
        text += words + after
    return [
        (word.text, next((label for a, b, label in spans if a <= word.start < b), ""))
        for word in spoken_words(text)
    ]


def example(line, source, bare=False):
    """`bare` drops its capitals and punctuation, as some recognisers do."""
    pairs = [pair for pair in _labelled(line) if not (bare and pair[0][0] in ".,!?;:")][:MAX_WORDS]
    lower = [word.lower() for word, _ in pairs]
    rows = []
    for at, (word, marked) in enumerate(pairs):
        label, _, owner = marked.lstrip("-").partition("@")
        if source == "pronouns":
            meant = [n for n in range(at) if lower[n] == label.lower()] if label else [at]
            rows.append((None, None, None, meant if marked and meant else None))
            continue
        owners = [n for n, each in enumerate(lower) if each == owner.lower()] if owner else [at]
        is_name = word[0].isupper()
        if source == "rambling":
            of_people = label in ROLES
            kind = NONE if of_people else label or NONE
            role = label if of_people or (label == "pet" and is_name) else NONE
        elif source == "people":
            kind = label if label == "pet" else NONE if label else None
            role = label or NONE
        else:
            kind = label or (None if source == "chat" else NONE)
            role = None if is_name and label in ("", "pet") else NONE
            role = "pet" if is_name and label == "pet" and at else role
        if source == "chat" or (source == "msc" and role == NONE and is_name and not label):
            role = None
        rows.append(
            (kind, role, marked[0] == "-", owners or None) if label else (kind, role, None, None)
        )
    words = lower if bare else [word for word, _ in pairs]
    return Example(words, *(list(column) for column in zip(*rows, strict=True)))


def _swappable(line, source):
    """Pairs of a pool's name, and words that any others of that pool could replace."""
    for label, words in MARK.findall(line):
        if source != "pronouns":
            kind = label.lstrip("-").partition("@")[0]
            if kind in ROLES or kind in SWAPPED or (kind == "pet" and words.istitle()):
                yield kind, words
        elif label.istitle() and len(label) > 3 and words.lower()[:2] in ("he", "hi", "sh"):
            yield ("she" if words.lower() in ("she", "her", "hers") else "he"), label


def _varied(name, source, times):
    marked, pools = lines(name), defaultdict(list)
    for line in marked:
        for pool, words in _swappable(line, source):
            pools[pool].append(words)
    for number in range(times):
        for line in marked:
            for pool, words in sorted(set(_swappable(line, source))) if number else ():
                other = random.choice(pools[pool])
                if other not in line and (
                    " " not in other or words not in re.findall(r"[<@](\w+)", line)
                ):
                    line = re.sub(rf"(?<![\w-]){re.escape(words)}(?![\w-])", other, line)
            # People run one subject into the next.
            alone = re.search(r"(?i)<- (he|she|hi|the)|@(he|she|hi|the)", line)
            if number and not alone and random.random() < 0.3:
                line = f"{random.choice(marked)} {line}"
            yield example(line, source, bare=bool(number) and random.random() < 0.12)


def _drawn(data, count):
    grammar = runpy.run_path(str(HERE.parent / "questions/draw.py"))
    said = " ".join(
        line.text for talk in read_msc(data / "msc") if not talk.held_out for line in talk.lines
    )
    slots = grammar["read_rules"]([HERE / "wordings.txt"])
    members = set(re.findall(r"\w+", (HERE / "wordings.txt").read_text().lower()))
    slots["noun"] = sorted(
        set(re.findall(r"\b(?:the|my) ([a-z]{4,}) (?:is|was|of)\b", said)) - members
    )
    for _ in range(count):
        line = " ".join(grammar["expand"]("{turn}", slots, "").split()) + "."
        line = re.sub(r"^(<\S+ )?(\w)", lambda m: (m[1] or "") + m[2].upper(), line)
        drawn = example(re.sub(r" ([,.'])", r"\1", line), "things", bare=random.random() < 0.12)
        # The grammar does not say whose a thing is.
        yield drawn._replace(pointers=[None] * len(drawn.words))


def _labelled_by_people(file):
    for row in csv.DictReader(file.open(encoding="utf-8")):
        kind, text, tail = (
            RELATIONS.get(row["ground_reln"]),
            row["ground_sentence"],
            row["ground_tail"],
        )
        if (
            kind
            and re.search(rf"\b{re.escape(tail)}\b", text)
            and text.startswith(("i ", "my fav"))
        ):
            yield example(text.replace(tail, f"<{kind} {tail}>", 1), "chat")


def question(line, bare=False):
    label, text = line.split(": ", 1)
    words = [word.text for word in spoken_words(text) if word.text[0] not in ".,!?"]
    unknown = [None] * len(words)
    return Example([w.lower() for w in words] if bare else words, *[unknown] * 4, label)


def _with_plain_words(found, members):
    """Most words are of no kind, which the lines that were marked for kinds show too seldom."""
    if _MAY_HOLD_ONE.search(" ".join(found.words)):
        return found
    pairs = zip(found.words, found.kinds, strict=True)
    return found._replace(kinds=[k or (None if w.lower() in members else NONE) for w, k in pairs])


def _marked_chat(data, kept_back=False):
    talks = {talk.name: talk.lines for talk in read_msc(data / "msc")}
    for line in lines("chat.txt", kept_back):
        turn, _, marks = line.partition(" |")
        name, _, at = turn.rpartition("-")
        text = re.sub("[<>]", "", " ".join(talks[name][int(at)].text.split()))
        for label, words in (mark.split(maxsplit=1) for mark in marks.split(";") if mark.strip()):
            text = re.sub(rf"(?<![\w@<-]){re.escape(words)}(?![^<]*>)\b", rf"<{label} \g<0>>", text)
        yield text


def _unmarked(data, count):
    """The reader's turns, and what people wrote."""
    rows = (HERE.parent / "reader/asked.txt").read_text().splitlines()[1:]
    said = [row.partition(" |")[0] for row in rows if row[0].isupper()]
    talks = [talk for talk in read_msc(data / "msc") if not talk.held_out]
    said += random.sample([line.text for talk in talks for line in talk.lines], count)
    return (example(text, "chat") for text in said if not {"<", ">"} & {*text})


def _bare_names(count):
    """Sentences that name somebody, and hold no word for a tie or an animal."""
    rows = (HERE.parent / "reader/asked.txt").read_text().splitlines()[1:]
    turns = [row.partition(" |")[0] for row in rows if row[0].isupper()]
    turns += [MARK.sub(r"\2", line) for line in lines("pronouns.txt")]
    said = {*turns, *(each for turn in turns for each in re.split(r"(?<=[.?!]) ", turn))}
    named = [text for text in sorted(said) if re.search(r"[A-Z][a-z]{2,}('s)? ", text)]
    found = (example(text, "chat") for text in named if not _TIE.search(text) and "<" not in text)
    found = [each for each in found if not any(map(role_of, each.words))]
    people = {words for line in lines("people.txt") for _, words in MARK.findall(line)}
    found = [each for each in found if not people.isdisjoint(each.words)]
    names = sorted(name for name in people if name.isalpha())
    for each in random.choices(found, k=count):
        other = random.choice(names)
        first = next(word for word in each.words if word in people)
        words = [other if word == first else word for word in each.words]
        kinds = [NONE if word in people else None for word in words]
        yield each._replace(words=words, kinds=kinds, roles=[NONE] * len(words))


def examples(data):
    things = [*_varied("things.txt", "things", 6), *_drawn(data, 3000)]
    marked = (
        w.lower() for each in things for w, kind in zip(*each[:2], strict=True) if kind != NONE
    )
    members = set(marked) - FUNCTION_WORDS
    partly = [*_varied("people.txt", "people", 5), *_varied("pronouns.txt", "pronouns", 4)]
    unmarked = [*_unmarked(data, 1000), *_bare_names(6000)]
    yield from things
    yield from (_with_plain_words(each, members) for each in [*partly, *unmarked])
    yield from _varied("rambling.txt", "rambling", 6)
    yield from _varied("titles.txt", "things", 4)
    for number in range(3):
        yield from (example(line, "msc", bare=number == 2) for line in _marked_chat(data))
    yield from _labelled_by_people(data / "personal_attributes/triples.csv")
    for number in range(5):
        yield from (question(line, bare=number % 3 == 2) for line in lines("sets.txt"))


def kept_back(data):
    marked = ("things", "people", "rambling", "pronouns")
    found = {name: [example(line, name) for line in lines(f"{name}.txt", True)] for name in marked}
    found["chat"] = [example(line, "msc") for line in _marked_chat(data, True)]
    found["titles"] = [example(line, "things") for line in lines("titles.txt", True)]
    return found | {"sets": [question(line) for line in lines("sets.txt", True)]}
