"""The talk that the selector learns from, and the statements that are read out of it."""

import random
import re
import tomllib
from datetime import date

from grammar import HERE

from earmark.bench.conversation import run as conversation
from earmark.bench.facts.dialogues import Dialogue, Line, read_msc, read_primock
from earmark.bench.facts.scoring import Drawn
from earmark.language.analysis import ConversationSoFar, EarlierTurn
from earmark.language.statements import statements
from earmark.memory.left.facts.extraction import candidate

TODAY = date(2025, 3, 3)
CHATS, LIVES, LINES = 800, 17, 1500


def dialogues(data):
    """None of those that a benchmark holds out."""
    chats = [each for each in read_msc(data / "msc") if not each.held_out]
    random.Random(0).shuffle(chats)
    yield from chats[:CHATS]
    yield from (each for each in read_primock(data / "primock") if not each.held_out)
    lives = tomllib.loads((conversation.HERE / "tuning.toml").read_text())["life"][:LIVES]
    for talk in (talk for life in lives for talk in life["conversation"]):
        yield Dialogue("written", [Line("user", text) for text in talk["turns"]], False)
    asked = (HERE.parent / "reader/asked.txt").read_text().splitlines()
    marked = (HERE.parent / "relations/rambling.txt").read_text().splitlines()[1:]
    turns = [line.partition(" | ")[0] for line in asked if line[0].isupper()][:LINES]
    turns += [re.sub(r"<[^ <>]+ ([^<>]+)>", r"\1", line) for line in marked[:LINES]]
    yield from (Dialogue("written", [Line("user", text)], False) for text in turns)


def drawn(dialogue, analyser):
    """Each statement, as verdicts know it and as the selector meets it."""
    for number, line in enumerate(dialogue.lines):
        before = dialogue.lines[max(0, number - 4) : number]
        earlier = [EarlierTurn(each.text, each.speaker == line.speaker) for each in before]
        turn = analyser.analyse(line.text, ConversationSoFar(TODAY, earlier))
        for each in statements(turn) if line.speaker != "doctor" else ():
            yield Drawn(dialogue, number, each.text), candidate(each, turn)
