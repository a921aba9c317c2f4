"""`make test-install`: the last commit, installed with no extra and no pins, outside the checkout.

It downloads every dependency, so `make test` leaves it out.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin

import httpx
import pytest

from tests.support import process
from tests.support.speech import silence, speak, wav

ROOT = Path(__file__).parents[2]


def run(*command):
    return subprocess.check_output(list(map(str, command)), text=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_install_does_the_main_job(tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    package, python = f"git+{ROOT.as_uri()}", tmp_path / "venv/bin/python"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", package)
        (package,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "venv")
    pip = ["uv", "pip"] if shutil.which("uv") and source == "git" else [python, "-m", "pip"]
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "venv"))
    run(*pip, "install", "-q", package)
    earmark = python.with_name("earmark")
    monkeypatch.setattr(process, "COMMAND", [str(earmark)])
    monkeypatch.setenv("EARMARK_DATA", str(tmp_path / "data"))

    said, asked = tmp_path / "said.wav", tmp_path / "asked.wav"
    said.write_bytes(wav(speak("My dog is afraid of the rain."), silence(1)))
    asked.write_bytes(wav(speak("What is my dog afraid of?"), silence(1)))
    with process.serving(tmp_path / "data") as url:
        run(earmark, "talk", "--user", "example", "--file", said)
        assert "rain" in run(earmark, "talk", "--user", "example", "--file", asked).splitlines()[-1]
        assert "No faults" in run(earmark, "doctor")
        assert _console_files(url) > 20
        assert httpx.get(f"{url}v1/users/demo/demo").json()["turns"]

        monkeypatch.setenv("EARMARK_URL", url)
        assert "rain" in run(python, ROOT / "examples/own_agent.py", asked)
        examples = (
            "python_client",
            "openai_sdk",
            "chat_completions",
            "own_recogniser",
            "own_models",
        )
        for example in examples:
            assert "Lisbon" in run(python, ROOT / "examples" / f"{example}.py")
        assert "earmark[mcp]" in httpx.post(f"{url}v1/mcp", json={}).text


def _console_files(url):
    """Fetches the page, and all that it loads."""
    found = [url]
    for address in found:
        text = httpx.get(address).raise_for_status().text
        links = re.findall(r'(?:src=|href=|from )"([^":#]+\.(?:js|css|svg))"', text)
        found += {urljoin(address, link) for link in links} - set(found)
    return len(found)
