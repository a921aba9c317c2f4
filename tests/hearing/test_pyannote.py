"""The `pyannote` extra against the real library, with small untrained checkpoints."""

import json
import os
from importlib.util import find_spec

import numpy as np
import pytest

from earmark.errors import Unavailable
from earmark.models.audio import RATE
from earmark.pipeline.audio_buffer import Clip
from earmark.pipeline.hearing.interface import Segment
from earmark.pipeline.hearing.models import load_hearing_models
from earmark.pipeline.hearing.segments import split_by_voice
from earmark.settings import Settings

INSTALLED = find_spec("pyannote") is not None
needs_pyannote = pytest.mark.skipif(not INSTALLED, reason="needs torch: run `make test-pyannote`")
NOISE = np.random.default_rng(0).normal(0, 0.1, 256 * 512).astype(np.float32)


@pytest.mark.skipif(INSTALLED, reason="the extra is installed")
def test_without_the_extra_the_error_says_how_to_get_it():
    with pytest.raises(Unavailable, match=r"pip install '\.\[pyannote\]'"):
        load_hearing_models(Settings(speaker_model="pyannote/wespeaker-voxceleb-resnet34-LM"))


def save(model, specifications, folder):
    import lightning
    import torch

    model.specifications = specifications
    model.build()
    checkpoint = {
        "pytorch-lightning_version": lightning.__version__,
        "hyper_parameters": dict(model.hparams),
        "state_dict": model.state_dict(),
    }
    model.on_save_checkpoint(checkpoint)
    folder.mkdir()
    torch.save(checkpoint, folder / "pytorch_model.bin")
    return str(folder)


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    os.environ["PYANNOTE_METRICS_ENABLED"] = "false"
    import torch
    from pyannote.audio.core.task import Problem, Resolution, Specifications
    from pyannote.audio.models.embedding import XVectorSincNet
    from pyannote.audio.models.segmentation import PyanNet

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("pyannote")
    of_voices = Specifications(Problem.REPRESENTATION, Resolution.CHUNK, duration=2)
    embedding = save(XVectorSincNet(dimension=16), of_voices, folder / "embedding")
    of_frames = Specifications(
        Problem.MULTI_LABEL_CLASSIFICATION,
        Resolution.FRAME,
        duration=4,
        classes=["a", "b"],
        permutation_invariant=True,
    )
    segmenter = PyanNet(lstm={"hidden_size": 8, "num_layers": 1}, linear={"hidden_size": 8})
    # VBx is the only clustering that reads these, but the pipeline always loads them.
    (folder / "plda").mkdir()
    zeros, eye = np.zeros(16), np.eye(16)
    np.savez(folder / "plda/xvec_transform.npz", mean1=zeros, mean2=zeros, lda=eye)
    np.savez(folder / "plda/plda.npz", mu=zeros, tr=eye, psi=np.ones(16))
    parts = {
        "segmentation": save(segmenter, of_frames, folder / "segmentation"),
        "embedding": embedding,
        "plda": str(folder / "plda"),
        "clustering": "AgglomerativeClustering",
        "segmentation_step": 0.5,
    }
    config = {
        "pipeline": {"name": "pyannote.audio.pipelines.SpeakerDiarization", "params": parts},
        "params": {
            "segmentation": {"threshold": 0.1, "min_duration_off": 0.0},
            "clustering": {"method": "centroid", "min_cluster_size": 1, "threshold": 0.7},
        },
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    return Settings(speaker_model=embedding, diarization_model=str(folder))


@needs_pyannote
def test_embeddings_are_the_librarys_own(settings):
    import torch
    from pyannote.audio import Inference, Model

    embedder = load_hearing_models(settings).speakers
    whole = Inference(Model.from_pretrained(settings.speaker_model), window="whole")
    expected = whole({"waveform": torch.tensor(NOISE[None, :RATE]), "sample_rate": RATE})
    assert embedder.embed(NOISE[:RATE]) == pytest.approx(expected / np.linalg.norm(expected), 1e-3)
    assert np.isfinite(embedder.embed(NOISE[:512])).all()
    assert embedder.name.startswith("pyannote-")


@needs_pyannote
def test_a_pipeline_diarizes_a_recording(settings):
    diarizer = load_hearing_models(settings).diarizer
    stretches = diarizer.diarize(NOISE, [])
    assert sum(each.end_s - each.start_s for each in stretches) > 6
    pieces = split_by_voice([Segment(0, Clip(NOISE, [1.0] * 256, NOISE[:0]))], diarizer)
    assert np.array_equal(np.concatenate([piece.clip.audio for piece in pieces]), NOISE)
    assert {piece.voice for piece in pieces} <= {each.voice for each in stretches}


@needs_pyannote
def test_telemetry_is_turned_off(settings, monkeypatch):
    from pyannote.audio.telemetry import metrics

    # Were Earmark to leave it on, this test must still send nothing.
    monkeypatch.setattr(metrics, "tracer", None)
    monkeypatch.setenv("PYANNOTE_METRICS_ENABLED", "true")
    load_hearing_models(settings)
    assert not metrics.is_metrics_enabled()


@needs_pyannote
def test_a_broken_checkpoint_is_named(settings, tmp_path):
    (tmp_path / "pytorch_model.bin").write_bytes(b"not a checkpoint")
    with pytest.raises(Unavailable, match="could not load"):
        load_hearing_models(Settings(speaker_model=str(tmp_path)))
