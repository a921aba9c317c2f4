"""Builds the parser's training set: text parsed by a teacher, then made to look like speech.

    python training/facts/parser_corpus.py GOEMOTIONS_TSV MSC PRIMOCK TEACHER OUT.pickle

TEACHER is spaCy's en_core_web_md 3.8 (MIT), by name or folder. The text is GoEmotions
(Demszky et al. 2020, Apache-2.0), the parts of Multi-Session Chat (Xu et al. 2022) and PriMock57
(Papadopoulos Korfiatis et al. 2022) that `bench facts` does not hold out, and sentences.txt.
"""

import pickle
import random
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import spacy
from grammar import Grammar, as_said, as_taught
from spacy.tokens import Doc

from earmark.bench.facts.dialogues import read_msc, read_primock
from earmark.language.lexicon import HESITATIONS
from earmark.models.hub import ModelCache
from earmark.models.word_states import WordStates
from earmark.models.words import split_words
from earmark.settings import Settings

POSTS, CHAT, WRITTEN, MAX_WORDS = 7_000, 19_000, 18_000, 64
KINDS = {"PERSON": "person", "ORG": "org", "DATE": "time", "TIME": "time"}
KINDS |= dict.fromkeys(["GPE", "LOC", "FAC"], "place")
KINDS |= dict.fromkeys(["NORP", "PRODUCT", "WORK_OF_ART", "EVENT", "LANGUAGE"], "name")
FILLERS = ["like", "like", "you know", "I mean", "well", "basically", "you know like"]
EDITS = ["no", "no", "no", "no wait", "wait no", "I mean", "I mean", "sorry", "or rather"]
EDITS += ["no sorry", "sorry I mean", "actually", "no actually", "actually no", "make that", "wait"]
EDITS += ["no make that", "scratch that", "actually make it", "no I meant", "oops", "no no"]


@dataclass(eq=False)
class Node:
    text: str
    tag: str = "UH"
    pos: str = "INTJ"
    dep: str = "intj"
    kind: str = ""
    head: "Node | None" = None


def real_texts(path, grammar):
    texts = [line.split("\t")[0] for line in path.read_text().splitlines()]
    texts = [t for t in texts if not re.search(r'[*>^/"“]|\[(?!NAME)', t) and not t.isupper()]
    # Talk about one's own life is the most useful.
    texts.sort(key=lambda t: not re.search(r"\b(I|[Mm]y|[Ww]e)\b", t))
    for text in texts[:POSTS]:
        grammar.kinds = {}
        text = re.sub(r"\[NAME\]", lambda _: grammar.draw("name"), text.replace("’", "'"))
        yield text.encode("ascii", "ignore").decode(), grammar.kinds


def chat_texts(dialogues):
    """Sentences with no stumble in them, since the teacher cannot read those."""
    turns = (line.text for d in dialogues if not d.held_out for line in d.lines)
    texts = [s for turn in turns for s in re.split(r"(?<=[.!?])\s+", turn.replace("’", "'"))]
    random.shuffle(texts)
    texts.sort(key=lambda t: not re.search(r"\b(I|[Mm]y|[Ww]e|[Ss]?[Hh]e)\b", t))
    for text in texts:
        words = re.findall(r"[\w']+", text.lower())
        pairs = list(pairwise(words))
        repeats = any(a == b for a, b in pairs) or len(set(pairs)) < len(pairs)
        if len(words) > 2 and not repeats and HESITATIONS.isdisjoint(words):
            yield text, {}


def parse(teacher, texts, whole=False):
    """With `whole`, each text is one sentence, and is left out if its root is no verb."""
    texts = [
        ([p.text for p in split_words(as_said(t))], [p.text for p in split_words(as_taught(t))], k)
        for t, k in texts
    ]
    texts = [text for text in texts if 0 < len(text[0]) == len(text[1]) < 40]
    docs = (
        Doc(teacher.vocab, w, sent_starts=[True] + [False] * (len(w) - 1) if whole else None)
        for _, w, _ in texts
    )
    for doc, (said, _, kinds) in zip(teacher.pipe(docs, batch_size=128), texts, strict=True):
        nodes = [Node(said[t.i], t.tag_, t.pos_, t.dep_, KINDS.get(t.ent_type_, "")) for t in doc]
        for node, token in zip(nodes, doc, strict=True):
            node.head = None if token.head == token else nodes[token.head.i]
            if node.text in kinds and node.text[0].isupper():
                node.tag, node.pos, node.kind = "NNP", "PROPN", kinds[node.text]
            elif node.text != token.text and node.pos == "PROPN":
                node.kind = "" if node.text.islower() else node.kind
        root = next(node for node in nodes if node.head is None)
        if not whole or root.pos in ("VERB", "AUX") or len(nodes) < 4:
            yield contracted(nodes)


def contracted(nodes):
    """The teacher takes "Lotte's allergic" for a possessive, so it reads "Lotte is allergic"."""
    for before, node in pairwise(nodes):
        helps = node.text == "is" or (node.text == "has" and node.dep in ("aux", "auxpass"))
        if helps and before.pos in ("NOUN", "PROPN", "PRON") and random.random() < 0.3:
            node.text = "'s"
    return nodes


def phrases(nodes):
    """The short phrases that a speaker might get wrong: (sort, first index, words)."""
    for index, node in enumerate(nodes):
        if node.dep in ("pobj", "dobj", "attr", "acomp", "nummod", "npadvmod", "oprd", "appos"):
            start = index
            while start and nodes[start - 1].head is node and nodes[start - 1].pos != "PUNCT":
                start -= 1
            if node.pos != "PRON":
                yield (node.tag, node.kind), start, nodes[start : index + 1]


def aside(text, dep, head):
    return [Node(word, dep=dep, head=head) for word in text.split()]


def mark(head):
    return [Node(random.choice([",", ",", ",", "...", "-", "."]), ",", "PUNCT", "punct", "", head)]


def stumble(nodes, pool):
    """Add a self-correction, a filler or a repeated start."""
    chance, options = random.random(), list(phrases(nodes))
    if chance < 0.11 and options:
        sort, at, right = random.choice(options)
        wrong, head = random.choice(pool[sort]), right[-1]
        if at and nodes[at - 1].pos == "ADP" and random.random() < 0.3:
            at, wrong = at - 1, [nodes[at - 1], *wrong]
        extra = [replace(node, dep="reparandum", head=head) for node in wrong]
        extra += mark(head) + aside(random.choice(EDITS), "edit", head) + mark(head)
    elif chance < 0.22:
        at = random.randrange(len(nodes))
        extra = aside(random.choice(FILLERS), "intj", nodes[at])
        if random.random() < 0.6:
            extra = [replace(node, text=",") for node in mark(nodes[at])] + extra
            extra += [replace(extra[0])]
    elif chance < 0.26:
        at = random.choice([0, random.randrange(len(nodes))])
        again = nodes[at : at + random.choice([1, 1, 2, 3])]
        extra = [replace(n, dep="reparandum", head=nodes[at]) for n in again if n.pos != "PUNCT"]
    else:
        return nodes
    if nodes[at].pos == "PUNCT" or "'" in nodes[at].text:
        return nodes
    return nodes[:at] + extra + nodes[at:]


def transcribe(nodes):
    """Lose the punctuation, the capitals or both, as recognisers and typists do."""
    style = random.random()
    if style < 0.5:
        nodes = [node for node in nodes if node.pos != "PUNCT"]
    elif style < 0.6:
        nodes = [node for node in nodes if node.text != ","]
    lower = style < 0.42 or style > 0.95
    return nodes, [node.text.lower() if lower else node.text for node in nodes]


def examples(parsed, states):
    pool = defaultdict(list)
    for nodes in parsed:
        for sort, _, words in phrases(nodes):
            pool[sort].append(words)
    random.shuffle(parsed)
    while parsed:
        count = min(len(parsed), random.choice([1, 1, 1, 2, 2, 3]))
        nodes, words = transcribe([n for _ in range(count) for n in stumble(parsed.pop(), pool)])
        if 0 < len(nodes) <= MAX_WORDS:
            place = {node: index for index, node in enumerate(nodes)}
            yield {
                "states": states(words).astype(np.float16),
                "head": [place.get(node.head, place[node]) for node in nodes],
                **{key: [getattr(n, key) for n in nodes] for key in ("tag", "pos", "dep", "kind")},
            }


def main(goemotions, msc, primock, teacher, out):
    random.seed(0)
    grammar, teacher = Grammar("sentences.txt"), spacy.load(teacher, exclude=["lemmatizer"])
    texts = [
        *real_texts(Path(goemotions), grammar),
        *islice(chat_texts(read_msc(Path(msc))), CHAT),
        *chat_texts(read_primock(Path(primock))),
    ]
    written = [grammar.sentence() for _ in range(WRITTEN)]
    parsed = [*parse(teacher, texts), *parse(teacher, written, whole=True)]
    states = WordStates(ModelCache(Settings().models))
    Path(out).write_bytes(pickle.dumps(list(examples(parsed, states))))


if __name__ == "__main__":
    main(*sys.argv[1:])
