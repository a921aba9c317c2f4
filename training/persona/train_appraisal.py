"""Trains the heads that read a clause's feeling and its target, earmark/models/heads/appraisal.npz.

    python training/persona/train_appraisal.py DATA

Needs scikit-learn, and a folder with msc and primock. It learns from clauses.txt and talk.txt, and
prints its scores on clauses that it was not trained on, by cross-validation. The screening head
also sees the facts of training/facts.
"""

import random
import re
import runpy
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from earmark.bench.facts.dialogues import read_msc, read_primock
from earmark.models.appraisal import VALENCES, WEIGHTS, Features, at_a_glance
from earmark.models.embedder import load_embedder
from earmark.models.entailment import CrossEncoderEntailment
from earmark.models.hearing.word_emotion import EMBEDDER, FEELINGS, WordEmotionHead
from earmark.models.hub import ModelCache
from earmark.models.syntax import Parser
from earmark.settings import Settings

# A star marks the head of a phrase whose last word is not its head.
FILLERS = {
    "p": "my boss,my sister,Maya,Tom,my landlord,Dad,my neighbour,Dr. Chen,my ex,my best friend,"
    "the new manager,Grandma,my roommate,Luis,my son,Aisha,my coach,my mother-in-law,my husband,"
    "my little brother,our dog,my cat,Mr. Okafor,my colleague,Hannah,the plumber,my wife,Jin,Mum,"
    "that *guy from accounts,my *friend Rosa,our teacher,my niece,my supervisor,Oliver",
    "t": "jazz,my job,the commute,the garden,my thesis,the new flat,the project,the paperwork,"
    "the piano,sushi,the budget,my laptop,this app,opera,the new schedule,my motorbike,broccoli,"
    "work,school,money,the weather,winter,social media,my new phone,this book,the bus,maths,"
    "my student loan,the renovation,spicy food,the night shift,country music,my career,football,"
    "the *noise from upstairs,my back pain,the news,chocolate,this course,my inbox,the divorce",
    "a": "running,cooking,yoga,chess,swimming,flying,painting,knitting,driving,cycling,tennis,"
    "dancing,gardening,meditation,rock climbing,*walking the dog,*doing the dishes,teaching,"
    "*working from home,*playing the violin,ironing,reading,*singing in the choir,networking",
    "l": "Berlin,the office,the gym,the library,my hometown,Toronto,the cabin,the lake,Japan,"
    "the clinic,this city,the park,the new school,Siemens,the supermarket,our neighbourhood",
    "e": "the interview,the wedding,the exam,the meeting,the trip,the surgery,the move,the party,"
    "my presentation,the review,the concert,the dentist appointment,the reunion,the audit,"
    "my driving test,the *call with the bank,the *trip to Peru,our holiday,the marathon,the launch,"
    "the *dinner with my in-laws,the conference,Christmas,the Monday stand-up,my date,the audition",
}
FILLERS["x"] = ",".join(FILLERS.values())
OPENERS = [""] * 12 + ["honestly ", "lately ", "to be honest, ", "actually ", "right now "]
CLOSERS = [""] * 12 + [" these days", " at the moment", " to be honest", " right now", " though"]
COPIES = 3
TALK_WEIGHT = 3
# The few features that are not the encoder's would otherwise drown among its thousands.
OWN_SCALE = 4.0
CLAUSE_C, TOPIC_C, SCREEN_C = 0.01, 0.02, 0.003
SCREEN_LOSES = 0.01
TOPIC_LEAN = 1.5
"""Added to each word's log-odds: one word among many is the topic, so each looks unlikely."""


@dataclass
class Example:
    template: int
    label: str
    whole: np.ndarray
    words: np.ndarray
    topic: int | None
    in_talk: bool = False
    """Its topic is not marked."""


def templates() -> list[tuple[str, str]]:
    lines = (Path(__file__).parent / "clauses.txt").read_text().splitlines()
    rows = (line.split(": ", 1) for line in lines if not line.startswith("#"))
    return [(clause, label) for label, row in rows for clause in row.split(" | ")]


def talk(data: Path) -> list[tuple[str, str]]:
    talks = read_msc(data / "msc") + read_primock(data / "primock")
    turns = {
        f"@{each.name}-{at}": line.text for each in talks for at, line in enumerate(each.lines)
    }
    found = []
    for line in (Path(__file__).parent / "talk.txt").read_text().splitlines():
        if not line.startswith("#"):
            label, text = line.split(": ", 1)
            if text.startswith("@"):
                turn, start, end = text.split()
                text = turns[turn][int(start) : int(end)]
            found.append((text, label))
    return found


def filled(template: str) -> tuple[str, int | None]:
    """A clause, and where the head of its target starts."""

    def fill(slot: re.Match[str]) -> str:
        phrase = random.choice(FILLERS[slot[1].lower()].split(","))
        if slot[1].islower():
            return phrase.replace("*", "")
        if random.random() < 0.07:
            subject = slot.start() == 0
            phrase = ("she" if subject else "her") if slot[1] == "P" else "it"
        return f"[{phrase}]"

    def mark(target: re.Match[str]) -> str:
        rest, space, last = target[1].rpartition(" ")
        return target[1] if "*" in target[1] else f"{rest}{space}*{last}"

    text = re.sub(r"\[(.+?)\]", mark, re.sub(r"\{(.)\}", fill, template))
    text = random.choice(OPENERS) + text + random.choice(CLOSERS)
    text = text.lower() if random.random() < 0.15 else text
    return text.replace("*", ""), text.index("*") if "*" in text else None


def examples(said: list[tuple[str, str]]) -> list[Example]:
    cache = ModelCache(Settings().models)
    parser = Parser(cache)
    word_emotion = WordEmotionHead(load_embedder(EMBEDDER, cache))
    features = Features(CrossEncoderEntailment(cache).encoder, word_emotion)
    random.seed(0)
    found = []
    for number, (template, label) in enumerate(templates()):
        for text, start in dict.fromkeys(filled(template) for _ in range(COPIES)):
            words = parser.parse(text)
            topic = next((word.index for word in words if word.start == start), None)
            found.append(Example(number, label, *features(words), topic))
    for number, (text, label) in enumerate(said, len(found)):
        found.append(Example(number, label, *features(parser.parse(text)), None, in_talk=True))
    return found


def fit(name, inputs, targets, groups, own, strength, in_talk=None):
    """Weights and bias for unscaled inputs, whose last `own` columns are not the encoder's."""
    scale = 1 / (inputs.std(axis=0) + 1e-6)
    scale[len(scale) - own :] = OWN_SCALE
    centre = inputs.mean(axis=0)
    scaled = (inputs - centre) * scale
    model = LogisticRegression(C=strength, max_iter=150, tol=1e-3)
    weighted = {} if in_talk is None else {"sample_weight": np.where(in_talk, TALK_WEIGHT, 1)}
    if groups is not None:
        folds = {"groups": groups, "cv": GroupKFold(4), "params": weighted}
        report(name, cross_val_predict(model, scaled, targets, **folds), targets, in_talk)
    model.fit(scaled, targets, **weighted)
    weight = model.coef_ * scale
    bias = model.intercept_ - weight @ centre
    return {f"{name}.weight": weight.astype(np.float32), f"{name}.bias": bias.astype(np.float32)}


def report(name, guesses, targets, in_talk):
    for part, chosen in (("written", ~in_talk), ("talk", in_talk)):
        right, found, felt = (each[chosen] for each in (guesses == targets, guesses, targets))
        print(
            f"{name}, unseen {part}: {right[found != 0].mean():.1%} of {np.sum(found != 0)} found"
            f" are right, and {right[felt != 0].mean():.1%} of {np.sum(felt != 0)} are found"
        )


def plain_facts() -> list[str]:
    grammar = runpy.run_path(str(Path(__file__).parents[1] / "facts/grammar.py"))["Grammar"]
    facts, drawn = grammar("sentences.txt", "attributes.txt"), []
    for slot in sorted(facts.slots.keys() - {"is_likes", "is_dislikes", "is_chat"}):
        for wording in facts.slots[slot] if slot.startswith("is_") else ():
            facts.slots["this"] = [wording]
            drawn.append(facts.draw("this"))
    return drawn


def screen(said: list[tuple[str, str]]) -> dict[str, np.ndarray]:
    """Its log-odds are shifted so that `SCREEN_LOSES` of unseen feelings fall below zero."""
    cache = ModelCache(Settings().models)
    parser, embedder = Parser(cache), load_embedder(EMBEDDER, cache)
    random.seed(0)
    rows = [
        (text, label != "neutral", template)
        for template, label in templates()
        for text, _ in dict.fromkeys(filled(template) for _ in range(COPIES))
    ]
    rows += [(text, label != "neutral", text) for text, label in said]
    texts, felt, groups = zip(*rows, *((fact, False, fact) for fact in plain_facts()), strict=True)
    inputs = np.array([at_a_glance(parser.parse(text), embedder) for text in texts])
    model = make_pipeline(StandardScaler(), LogisticRegression(C=SCREEN_C, tol=1e-3))
    unseen = cross_val_predict(
        model, inputs, felt, groups=groups, cv=GroupKFold(4), method="decision_function"
    )
    cut = np.quantile(unseen[np.array(felt)], SCREEN_LOSES)
    print(f"screen: spares {np.mean(unseen[~np.array(felt)] < cut):.1%} of unseen plain clauses")
    weights = fit("screen", inputs, felt, None, 0, SCREEN_C)
    weights["screen.bias"] -= cut
    return weights


def train(said: list[tuple[str, str]]) -> None:
    found = examples(said)
    in_talk = np.array([example.in_talk for example in found])
    whole = np.array([example.whole for example in found])
    labels = np.array([example.label for example in found])
    groups = np.array([example.template for example in found])
    signs = np.sign([VALENCES[label] for label in labels])
    felt, own = signs != 0, len(FEELINGS) + 2
    weights = fit("sign", whole, signs, groups, own, CLAUSE_C, in_talk)
    weights |= fit("emotion", whole[felt], labels[felt], groups[felt], own, CLAUSE_C, in_talk[felt])
    # A neutral clause with no topic marked may still have one, so it teaches nothing here.
    marked = [e for e in found if e.topic is not None or (e.label != "neutral" and not e.in_talk)]
    words = np.concatenate([example.words for example in marked])
    topics = np.array([at == e.topic for e in marked for at in range(len(e.words))])
    own = words.shape[1] - (whole.shape[1] - own) // 3
    weights |= fit("topic", words, topics, None, own, TOPIC_C)
    weights["topic.bias"] += TOPIC_LEAN
    np.savez(WEIGHTS, labels=np.unique(labels[felt]), **weights, **screen(said))


if __name__ == "__main__":
    train(talk(Path(sys.argv[1])))
