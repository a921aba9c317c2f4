"""Synthetic speakers. Each is called with a text, and gives a voice's name and 16 kHz audio."""

import io
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import soxr
from huggingface_hub import hf_hub_download
from piper.phonemize_espeak import EspeakPhonemizer

from earmark.models.audio import RATE
from earmark.models.hub import ModelCache
from earmark.models.voice import load_voice
from earmark.pipeline.decoding import decode
from earmark.settings import Settings

KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
ESPEAK = ["m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "f5", "klatt", "klatt3"]
FLITE = ["kal16", "awb", "rms", "slt"]


def piper(name, rng):
    voice = load_voice(name, ModelCache(Settings().models))
    return lambda text: (
        name,
        soxr.resample(voice.speak(text, rng.uniform(0.75, 1.35)), voice.rate, RATE),
    )


def _output(*command):
    wav = subprocess.run(command, capture_output=True, check=True).stdout
    return np.concatenate(list(decode(io.BytesIO(wav))))


def espeak(rng):
    def say(text):
        voice = f"{rng.choice(['en-us', 'en-gb'])}+{rng.choice(ESPEAK)}"
        options = ["-v", voice, "-s", str(rng.integers(130, 200)), "-p", str(rng.integers(25, 75))]
        return "espeak", _output("espeak-ng", "--stdout", *options, text)

    return say


def flite(rng):
    def say(text):
        voice, pace = str(rng.choice(FLITE)), f"duration_stretch={rng.uniform(0.75, 1.25)}"
        options = ["-voice", voice, "--setf", pace, "-o", "/dev/stdout"]
        return voice, _output("flite", *options, "-t", text)

    return say


def kokoro(folder, rng):
    """`folder` holds the voices of the npm package kokoro-js. Two in three are English ones."""
    model = onnx.load(hf_hub_download(KOKORO, "onnx/model.onnx"))
    # A speed for each phoneme varies the rhythm, and skips silence that is slow to make.
    model.graph.input[2].type.tensor_type.shape.dim[0].dim_param = "phonemes"
    del model.graph.value_info[:]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    ids = json.loads(Path(hf_hub_download(KOKORO, "tokenizer.json")).read_bytes())["model"]["vocab"]
    phonemizer, voices = EspeakPhonemizer(), sorted(folder.glob("*.bin"))
    voices += [voice for voice in voices if voice.name[0] in "ab"]

    def say(text):
        voice = voices[rng.integers(len(voices))]
        if "[[" in text:
            phonemes = re.sub(r"[\[\]]", "", text)
        else:
            phonemes = "".join(map("".join, phonemizer.phonemize("en-us", text)))
            phonemes = phonemes.replace("jˈɛh", rng.choice(["jˈæ", "jˈɛə", "jˈɛ"]))
        tokens = [0, *(ids[each] for each in phonemes if each in ids), 0]
        speed = rng.uniform(0.85, 1.35) * rng.uniform(0.85, 1.15, len(tokens))
        speed[[0, -1]] = 7, 20
        if not text[-1].isalpha() and text[-1] != "]":
            speed[-2] = 8
        style = np.fromfile(voice, np.float32).reshape(-1, 1, 256)[len(tokens) - 2]
        inputs = {"input_ids": [tokens], "style": style, "speed": speed.astype(np.float32)}
        return voice.stem, soxr.resample(session.run(None, inputs)[0][0], 24_000, RATE)

    return say
