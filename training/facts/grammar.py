"""Draws random sentences from the grammars in this folder."""

import random
import re
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
SLOT_KINDS = {"name": "person", "surname": "person", "petname": "person", "city": "place"}
SLOT_KINDS |= {"org": "org", "brand": "name"}
SYLLABLES = "ka ri mo ta len vi sor na bel du mi zo ran el ash ko li ver an ti gu ra ne ber".split()  # noqa: SIM905


class Grammar:
    def __init__(self, *files):
        lines = [line for file in files for line in (HERE / file).read_text().splitlines()]
        rules = (line[1:].split(": ", 1) for line in lines if line.startswith("$"))
        self.slots = {name: choices.split(" | ") for name, choices in rules}
        self.kinds = {}

    def draw(self, slot):
        if slot == "made_up":
            return "".join(random.choices(SYLLABLES, k=random.choice([2, 2, 3]))).title()
        text = random.choice(self.slots[slot])
        text = re.sub(r"\[(.*?)\]", lambda m: m[1] if random.random() < 0.4 else "", text)
        text = " ".join(re.sub(r"\{(\w+)\}", lambda m: self.draw(m[1]), text).split())
        if slot in SLOT_KINDS:
            self.kinds |= dict.fromkeys(text.split(), SLOT_KINDS[slot])
        return text

    def case(self, slot):
        """Both sides of "earlier >> later", which share what stands in angle brackets."""
        shared = cache(self.draw)
        text = as_said(re.sub(r"<(\w+)>", lambda m: shared(m[1]), self.draw(slot)))
        return [f"{side[0].upper()}{side[1:]}." for side in text.split(" >> ")]

    def sentence(self):
        """A sentence, and the kind of each name in it, which the teacher would have to guess."""
        self.kinds = {}
        text = re.sub(r" ([.,?])", r"\1", self.draw("sentence"))
        return text[0].upper() + text[1:], self.kinds


def as_said(text):
    return re.sub(r"~\w+", "", text)


def as_taught(text):
    """With the plain word for each that is easy to misread."""
    return re.sub(r"\S+~", "", text)
