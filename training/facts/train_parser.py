"""Trains the tagger and dependency parser on the output of parser_corpus.py. Needs torch.

python training/facts/train_parser.py CORPUS.pickle earmark/models/heads/syntax.onnx

Training goes on from the weights in that file. Without the file it starts afresh, and needs more
epochs.
"""

import json
import pickle
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import nn

from earmark.models.word_states import WIDTH

EPOCHS, WORDS_A_BATCH, HELD_OUT, HIDDEN, REACH = 3, 600, 1000, 128, 24
FIELDS = ["tag", "pos", "kind", "dep"]


class Parser(nn.Module):
    """A BiLSTM with biaffine arcs (Dozat and Manning 2017). A root is its own head."""

    def __init__(self, labels):
        super().__init__()
        self.narrow = nn.Sequential(nn.Linear(WIDTH, 192), nn.LayerNorm(192))
        self.lstm = nn.LSTM(192, HIDDEN, 2, batch_first=True, bidirectional=True)
        self.mix = nn.Sequential(nn.Linear(2 * HIDDEN + 192, 256), nn.ReLU())
        self.child, self.parent = nn.Linear(256, 96), nn.Linear(256, 96)
        self.distance = nn.Linear(256, 2 * REACH + 1)
        self.taggers = nn.ModuleList(nn.Linear(256, len(labels[field])) for field in FIELDS[:3])
        self.label = nn.Sequential(
            nn.Linear(512, 128), nn.ReLU(), nn.Linear(128, len(labels["dep"]))
        )

    def forward(self, states, heads=None):
        narrow = self.narrow(states)
        words = self.mix(torch.cat([self.lstm(narrow)[0], narrow], -1))
        place = torch.arange(states.shape[1])
        offsets = (place[None] - place[:, None]).clamp(-REACH, REACH) + REACH
        arcs = self.child(words) @ self.parent(words).transpose(1, 2) / 4
        arcs = arcs + self.distance(words).gather(2, offsets[None].expand(states.shape[0], -1, -1))
        heads = arcs.argmax(-1) if heads is None else heads
        parents = words.gather(1, heads[..., None].expand(-1, -1, 256))
        deps = self.label(torch.cat([words, parents], -1))
        return arcs, *(tagger(words) for tagger in self.taggers), deps


def batches(examples, labels):
    """Sentences of one length go together, so nothing is padded."""
    index = {field: {label: i for i, label in enumerate(labels[field])} for field in FIELDS}
    random.shuffle(examples)
    for length in {len(example["head"]) for example in examples}:
        alike = [example for example in examples if len(example["head"]) == length]
        size = min(64, WORDS_A_BATCH // length)
        for group in (alike[i : i + size] for i in range(0, len(alike), size)):
            answers = [[e["head"] for e in group]]
            answers += [[[index[f][label] for label in e[f]] for e in group] for f in FIELDS]
            yield torch.from_numpy(np.stack([e["states"] for e in group])), torch.tensor(answers)


@torch.no_grad()
def agreement(model, held_out):
    right, words = torch.zeros(5), 0
    for states, answers in held_out:
        guesses = torch.stack([scores.argmax(-1) for scores in model(states.float())])
        right += (guesses == answers).sum((1, 2))
        words += answers[0].numel()
    return dict(zip(["head", *FIELDS], (right / words).numpy().round(3).tolist(), strict=True))


def export(model, labels, out):
    with tempfile.TemporaryDirectory() as folder:
        full = Path(folder) / "full.onnx"
        torch.onnx.export(
            model,
            (torch.zeros(1, 7, WIDTH),),
            full,
            input_names=["states"],
            output_names=["arcs", *FIELDS],
            dynamic_axes={name: {1: "words"} for name in ["states", *FIELDS]}
            | {"arcs": {1: "words", 2: "words"}},
            dynamo=False,
        )
        # Seven bits, so that processors without VNNI do not saturate.
        quantize_dynamic(full, out, per_channel=True, reduce_range=True)
    small = onnx.load(out)
    onnx.helper.set_model_props(small, {"labels": json.dumps(labels)})
    onnx.save(small, out)


def resume(path):
    """The model and labels that `export` wrote, back in floating point."""
    saved = onnx.load(path)
    labels = json.loads(saved.metadata_props[0].value)
    arrays = {each.name: onnx.numpy_helper.to_array(each) for each in saved.graph.initializer}
    model = Parser(labels)
    state = {name: arrays[name] for name in model.state_dict() if name in arrays}

    def weights(name):
        scale, zero = (arrays[name.replace("quantized", part)] for part in ("scale", "zero_point"))
        shifted = arrays[name].astype(np.float32) - zero[..., None, :]
        return (shifted * scale[..., None, :]).swapaxes(-1, -2)

    def gates(rows):
        """ONNX orders an LSTM's gates otherwise than torch."""
        return np.concatenate([np.split(rows, 4)[n] for n in (0, 2, 3, 1)])

    for node in saved.graph.node:
        if node.op_type == "MatMulInteger":
            state[f"{node.name.split('/')[-2]}.weight"] = weights(node.input[1])
    layers = (node for node in saved.graph.node if node.op_type == "DynamicQuantizeLSTM")
    for layer, node in enumerate(layers):
        for way, suffix in enumerate((f"l{layer}", f"l{layer}_reverse")):
            biases = np.split(arrays[node.input[3]][way], 2)
            for part, name, bias in zip(("ih", "hh"), node.input[1:3], biases, strict=True):
                state[f"lstm.weight_{part}_{suffix}"] = gates(weights(name)[way])
                state[f"lstm.bias_{part}_{suffix}"] = gates(bias)
    model.load_state_dict({name: torch.tensor(array) for name, array in state.items()})
    return model, labels


def main(corpus, out):
    random.seed(0)
    torch.manual_seed(0)
    examples = pickle.loads(Path(corpus).read_bytes())
    labels = {field: sorted({label for e in examples for label in e[field]}) for field in FIELDS}
    model, labels = resume(out) if Path(out).exists() else (Parser(labels), labels)
    examples = [e for e in examples if all(set(e[f]) <= set(labels[f]) for f in FIELDS)]
    held_out, train = (list(batches(e, labels)) for e in (examples[:HELD_OUT], examples[HELD_OUT:]))
    print("At the start, agreement with the teacher:", agreement(model, held_out), flush=True)
    optimizer = torch.optim.AdamW(
        model.parameters(), betas=(0.9, 0.95), weight_decay=0.05, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 2e-3, EPOCHS * len(train), pct_start=0.05, anneal_strategy="linear"
    )
    for epoch in range(EPOCHS):
        random.shuffle(train)
        for states, answers in train:
            outputs = model(states.float(), answers[0])
            losses = (
                weight * nn.functional.cross_entropy(o.flatten(0, 1), a.flatten(), reduction="sum")
                for weight, o, a in zip([1, 0.5, 0.3, 0.5, 1], outputs, answers, strict=True)
            )
            optimizer.zero_grad()
            (sum(losses) / WORDS_A_BATCH).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 2)
            optimizer.step()
            schedule.step()
        print(
            f"Epoch {epoch + 1}, agreement with the teacher:",
            agreement(model, held_out),
            flush=True,
        )
        export(model, labels, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
