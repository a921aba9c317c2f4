"""Trains the heads of earmark/language/acts.py, each in ten minutes of one core. Needs torch.

python training/questions/train_acts.py DATA

DATA holds msc/, primock/ and goemotions/. With --score, it only measures the shipped heads.
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import onnx
import torch
from draw_acts import Example, examples, punctuated, written
from torch import nn
from torch.nn import functional

from earmark.language import acts
from earmark.language.sentences import sentences
from earmark.models import minilm
from earmark.models.embedder import load_embedder
from earmark.models.hub import ModelCache
from earmark.settings import Settings

EXAMPLES, BATCH, UNKNOWN_SHARE = 1_000_000, 96, 0.1
# The commonest words learn a vector. All have a fixed one from the embedder, so that a word which
# no wording holds is read like those that mean the same.
LEARNT, VOCABULARY, MEANING = 3000, 12_000, 48
# Words this common are never hidden in training: they carry the grammar.
ALWAYS_KNOWN = 250


class Head(nn.Module):
    def __init__(self, vocabulary: list[str]) -> None:
        super().__init__()
        self.embedding = nn.Embedding(LEARNT, 32)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.register_buffer("meanings", meanings(vocabulary))
        shapes = torch.tensor([acts.SHAPES.index(acts.shape(word)) for word in vocabulary])
        ids = torch.arange(len(vocabulary))
        self.register_buffer("shapes", shapes)
        self.register_buffer("learnt", torch.where(ids < LEARNT, ids, shapes))
        self.recurrent = nn.LSTM(
            32 + MEANING, 80, num_layers=2, batch_first=True, bidirectional=True
        )
        self.output = nn.Linear(160, 2 + len(acts.ACTS))

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        """For each word: whether it starts a sentence, whether it is frame, then each act."""
        learnt = self.learnt[words]
        if self.training:
            hidden = (words > ALWAYS_KNOWN) & (torch.rand(words.shape) < 2 * UNKNOWN_SHARE)
            learnt = torch.where(hidden, self.shapes[words], learnt)
        vectors = torch.cat([self.embedding(learnt), self.meanings[words].float()], -1)
        return self.output(self.recurrent(vectors)[0])


def meanings(vocabulary: list[str]) -> torch.Tensor:
    """The main components of each word's embedding. A shape has none."""
    embedder = load_embedder(minilm.REPO, ModelCache(Settings().models))
    vectors = torch.from_numpy(embedder.embed(vocabulary))
    vectors -= vectors.mean(0)
    reduced = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:MEANING].T
    reduced[: len(acts.SHAPES)] = 0
    return (0.4 * reduced / reduced.std(0)).half()


def train(drawn: list[Example], ids: dict[str, int]) -> Head:
    def number(word: str) -> int:
        known = ids.get(word.lower())
        hidden = known is None or (known > ALWAYS_KNOWN and random.random() < UNKNOWN_SHARE / 2)
        return ids[acts.shape(word.lower())] if hidden else known

    by_length = defaultdict(list)
    for each in drawn:
        by_length[len(each.words)].append(each)
    batches = [g[at : at + BATCH] for g in by_length.values() for at in range(0, len(g), BATCH)]
    random.shuffle(batches)
    head = Head(list(ids))
    optimiser = torch.optim.AdamW(head.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=len(batches))
    for batch in batches:
        scores = head(torch.tensor([[number(word) for word in each.words] for each in batch]))
        marks = torch.tensor([[each.starts, each.frames] for each in batch]).transpose(1, 2)
        labels = torch.tensor([[acts.ACTS.index(label) for label in each.labels] for each in batch])
        loss = 4 * functional.binary_cross_entropy_with_logits(scores[..., :2], marks.float())
        loss += functional.cross_entropy(scores[..., 2:].transpose(1, 2), labels)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(head.parameters(), 1)
        optimiser.step()
        schedule.step()
    return head.eval()


def export(head: Head, vocabulary: list[str], path: Path) -> None:
    torch.onnx.export(
        head,
        (torch.zeros(1, 9, dtype=torch.int64),),
        path,
        input_names=["words"],
        output_names=["scores"],
        dynamic_axes={"words": {1: "length"}, "scores": {1: "length"}},
        opset_version=17,
        dynamo=False,
    )
    exported = onnx.load(path)
    notes = {"vocabulary": json.dumps(vocabulary)}
    onnx.helper.set_model_props(exported, notes)
    onnx.save(exported, path)


def score(data: Path) -> None:
    """Whether a held-out turn asks, once it has lost its case and punctuation. Its writer's
    question mark is the truth.
    """
    for name, turns in written(data, held_out=True).items():
        counts = Counter()
        for turn in filter(None, (" ".join(punctuated(turn)) for turn in turns)):
            heard = sentences(re.sub(r"[.,?!;:]", "", turn).lower())
            counts["?" in turn, any(each.asks for each in heard)] += 1
        asking, others = (counts[truth, True] + counts[truth, False] for truth in (True, False))
        print(
            f"{name}: found {counts[True, True] / asking:.1%} of {asking} turns that ask, "
            f"and took {counts[False, True] / others:.1%} of {others} others to ask"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--score", action="store_true")
    arguments = parser.parse_args()
    for seed, path in enumerate([] if arguments.score else acts.HEADS):
        random.seed(seed)
        torch.manual_seed(seed)
        torch.set_num_threads(1)
        drawn = list(examples(arguments.data, EXAMPLES))
        counts = Counter(word.lower() for each in drawn for word in each.words if word != "<")
        vocabulary = [*acts.SHAPES, *(word for word, _ in counts.most_common(VOCABULARY))]
        export(train(drawn, {word: at for at, word in enumerate(vocabulary)}), vocabulary, path)
    score(arguments.data)


if __name__ == "__main__":
    main()
