import pytest

from earmark.errors import Unavailable
from earmark.models import hub
from earmark.models.hub import ModelCache


def test_a_model_is_built_once_and_again_only_if_damaged(tmp_path):
    cache, builds = ModelCache(tmp_path), []

    def build(into):
        builds.append(into)
        (into / "weights").write_bytes(b"12345678")

    folder = cache.ensure("maker/model", build)
    assert cache.ensure("maker/model", build) == folder
    assert len(builds) == 1
    (folder / "weights").write_bytes(b"1234")
    assert (cache.ensure("maker/model", build) / "weights").read_bytes() == b"12345678"


def test_a_half_finished_download_says_what_to_do_and_keeps_its_files(tmp_path, monkeypatch):
    online = {"a"}

    def hf_hub_download(repo, file, revision, local_dir):
        if file not in online:
            raise ConnectionError("connection reset")
        (local_dir / file).write_text(file)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", hf_hub_download)
    cache = ModelCache(tmp_path)
    with pytest.raises(
        Unavailable, match=r"(?s)maker/model.*connection reset.*run the command again"
    ):
        cache.ensure("maker/model", lambda into: hub.download("maker/model", ["a", "b"], into))
    assert not (tmp_path / "maker--model").exists()

    online.add("b")
    folder = cache.ensure("maker/model", lambda into: hub.download("maker/model", ["b"], into))
    assert (folder / "a").read_text() + (folder / "b").read_text() == "ab"
