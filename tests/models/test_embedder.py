import json
import shutil

import numpy as np
import pytest

from earmark.errors import Unavailable
from earmark.models.embedder import load_embedder
from earmark.models.encoder import Encoder
from earmark.models.hub import ModelCache, download
from earmark.models.minilm import load_minilm
from earmark.models.word_states import WordStates
from earmark.settings import Settings

DEFAULT = Settings.model_fields["embedder"].default
SISTER = "My sister lives in Lisbon"


@pytest.fixture(scope="module")
def cache():
    return ModelCache(Settings().models)


@pytest.fixture(scope="module")
def embedder(cache):
    return load_embedder(DEFAULT, cache)


@pytest.mark.models
def test_a_question_is_nearest_to_its_answer(embedder):
    question, answer, other = embedder.embed(["Where is my sibling?", SISTER, "The boiler broke"])
    assert question @ answer > question @ other + 0.2
    assert np.linalg.norm(answer) == pytest.approx(1, abs=1e-5)


@pytest.mark.models
def test_a_vector_does_not_depend_on_the_rest_of_the_batch(embedder, cache):
    crowded = load_embedder(DEFAULT, cache).embed(["word " * 2000, SISTER, ""])
    assert np.array_equal(crowded[1], embedder.embed([SISTER])[0])
    assert embedder.embed([]).shape == (0, embedder.dimension)


@pytest.mark.models
def test_tokens_point_into_the_text_and_are_computed_once(embedder):
    embedding = embedder.encode(SISTER)
    assert [SISTER[start:end] for start, end in embedding.spans[1:-1]] == SISTER.split()
    assert embedding.states.shape == (7, embedder.dimension)
    assert embedder.encode(SISTER).vector is embedding.vector


@pytest.mark.models
def test_a_converted_checkpoint_agrees_with_its_makers_graph(embedder, cache):
    converted = load_embedder("sentence-transformers/all-MiniLM-L6-v2", cache)
    assert converted.encode(SISTER).vector @ embedder.encode(SISTER).vector > 0.97
    assert converted.name != embedder.name


@pytest.mark.models
def test_a_folder_is_named_by_its_weights(embedder, cache, tmp_path):
    files = ["onnx/model_quantized.onnx", "tokenizer.json"]
    source = cache.ensure(DEFAULT, lambda folder: download(DEFAULT, files, folder))
    first, second = (load_embedder(str(shutil.copytree(source, tmp_path / n)), cache) for n in "ab")
    assert first.name == second.name
    assert np.array_equal(first.embed([SISTER]), embedder.embed([SISTER]))


@pytest.mark.models
def test_the_parser_and_the_embedder_share_one_pass_of_the_lower_layers(
    embedder, cache, monkeypatch
):
    WordStates(cache)(["We", "moved", "to", "Ghent", "."])
    monkeypatch.setattr(load_minilm(cache), "_run_lower", pytest.fail)
    assert embedder.encode("We moved to Ghent.").states.shape == (7, embedder.dimension)


def test_a_folder_without_a_model_names_what_is_missing(tmp_path):
    with pytest.raises(Unavailable, match=r"model\.safetensors"):
        load_embedder(str(tmp_path), ModelCache(tmp_path / "cache"))


def test_another_architecture_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "t5"}))
    (tmp_path / "tokenizer.json").touch()
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(Unavailable, match="not t5"):
        Encoder(str(tmp_path), ModelCache(tmp_path / "cache"))
