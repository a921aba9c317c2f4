"""Fetches and converts a model once. After that it loads with no network."""

import logging
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from filelock import FileLock

from earmark.errors import EarmarkError, Unavailable

log = logging.getLogger(__name__)

# The shipped heads and the published figures depend on these very weights.
REVISIONS = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "cross-encoder/nli-MiniLM2-L6-H768": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    "deepset/tinyroberta-squad2": "12b287c9df677e28b07f0a023850dba68c997dbf",
    "onnx-community/Kokoro-82M-v1.0-ONNX": "1939ad2a8e416c0acfeecc08a694d14ef25f2231",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-base.en": "911407f4214e0e1d82085af863093ec0b66f9cd6",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-small.en": "e8727524f962ee844a7319d92be39ac1bd25655a",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "rhasspy/piper-voices": "787e2bde51f316fdd6727dbe37b765f37c766413",
}

_COMPLETE = ".complete"
_may_fetch = ContextVar("may_fetch", default=True)


class NotFetched(Unavailable):
    def __init__(self, name: str, folder: Path) -> None:
        super().__init__(f"{name} is {'incomplete' if folder.exists() else 'not fetched yet'}")
        self.folder = folder


@contextmanager
def no_fetching() -> Iterator[None]:
    """Meanwhile a model that is not in the cache raises NotFetched."""
    token = _may_fetch.set(False)
    try:
        yield
    finally:
        _may_fetch.reset(token)


class ModelCache:
    """One folder per model. A folder appears whole or not at all."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def ensure(self, name: str, build: Callable[[Path], None]) -> Path:
        """The folder for `name`, which `build` fills on first use.

        `build` gets a staging folder that survives a failure, so finished downloads are kept.
        """
        folder = self.root / re.sub(r"[^\w.-]+", "--", name).strip(".-")
        if _is_whole(folder):
            return folder
        if not _may_fetch.get():
            raise NotFetched(name, folder)
        staging = folder.with_name(f"{folder.name}.partial")
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_name(f"{folder.name}.lock")):
                if not _is_whole(folder):
                    log.info("Fetching %s into %s (once)", name, self.root)
                    staging.mkdir(exist_ok=True)
                    build(staging)
                    _publish(staging, folder)
        except EarmarkError:
            raise
        except Exception as error:
            raise Unavailable(
                f"Could not prepare the model {name}: {error}. Check the disk space in "
                f"{self.root} and run the command again; if it keeps failing, delete {staging}."
            ) from error
        return folder


def _is_whole(folder: Path) -> bool:
    """Whether every file is still there at the size it was published with."""
    try:
        listing = (folder / _COMPLETE).read_text().splitlines()
        sizes = (line.split(" ", 1) for line in listing)
        return all((folder / name).stat().st_size == int(size) for size, name in sizes)
    except (OSError, ValueError):
        return False


def _publish(staging: Path, folder: Path) -> None:
    if (staging / ".cache").exists():
        shutil.rmtree(staging / ".cache")
    files = (path for path in staging.rglob("*") if path.is_file() and path.name != _COMPLETE)
    listing = [f"{path.stat().st_size} {path.relative_to(staging).as_posix()}" for path in files]
    (staging / _COMPLETE).write_text("\n".join(listing))
    if folder.exists():
        shutil.rmtree(folder)
    staging.rename(folder)


def list_files(repo: str) -> list[str]:
    """The files of a Hugging Face model."""
    from huggingface_hub import model_info

    try:
        info = model_info(repo, revision=REVISIONS.get(repo))
        return [sibling.rfilename for sibling in info.siblings or []]
    except Exception as error:
        raise _download_failed(repo, error) from error


def file_sizes(repo: str) -> dict[str, int]:
    """In bytes, of the weights at the top of a Hugging Face model."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    files = [file for file in list_files(repo) if file.endswith(".safetensors") and "/" not in file]
    try:
        urls = {file: hf_hub_url(repo, file, revision=REVISIONS.get(repo)) for file in files}
        return {file: get_hf_file_metadata(url).size or 0 for file, url in urls.items()}
    except Exception as error:
        raise _download_failed(repo, error) from error


def download(repo: str, files: Sequence[str], into: Path) -> None:
    """Download `files` from a Hugging Face model, with a progress bar each."""
    from huggingface_hub import hf_hub_download

    for file in files:
        try:
            hf_hub_download(repo, file, revision=REVISIONS.get(repo), local_dir=into)
        except Exception as error:
            raise _download_failed(repo, error) from error


def _download_failed(repo: str, error: Exception) -> Unavailable:
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    return Unavailable(
        f"Could not download {repo} from huggingface.co: {cause}\n"
        "Check the name, the connection and the disk space, then run the command again: finished "
        "files are kept. With no network, copy the EARMARK_MODELS folder from another machine or "
        "give a local folder in place of the model's name."
    )
