"""Real servers, run from Earmark's own environment, for clients that live in another."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import httpx
import pytest

from tests.support.llm_server import Reply, ScriptedLLM, shape_of

ROOT = Path(__file__).parents[3]
PYTHON = str(ROOT / ".venv/bin/python")
KEY = "the-key"
PATIENCE_S = 90

# Mem0 reports usage unless told not to. Pipecat and LiveKit do so only when they are configured to.
os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": tempfile.mkdtemp()}
for name in list(os.environ):
    if name.startswith(("EARMARK_", "LIVEKIT_", "OTEL_", "OPENAI_")) and name != "EARMARK_MODELS":
        del os.environ[name]


class Earmark:
    key = KEY

    def __init__(self, url):
        self.url = url
        self._http = httpx.Client(
            base_url=url, headers={"Authorization": f"Bearer {KEY}"}, timeout=PATIENCE_S
        )

    def items(self, user, route):
        return self._http.get(f"/v1/users/{user}/{route}").raise_for_status().json()["items"]

    def said(self, user, role="user"):
        return [turn["text"] for turn in self.items(user, "turns") if turn["role"] == role]

    def post(self, user, route, **body):
        return self._http.post(f"/v1/users/{user}/{route}", json=body).raise_for_status().json()

    def remember(self, user, text):
        self.post(user, "turns?wait=true", turns=[{"text": text}])


@contextmanager
def serving(data, **environment):
    command = [PYTHON, "-m", "earmark", "serve", "--data", str(data), "--port", "0"]
    env = {**os.environ, "EARMARK_API_KEY": KEY, **environment}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            ready = next(line for line in process.stdout if line.startswith("Earmark is ready"))
            yield Earmark(ready.split()[-1].rstrip("/"))
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def earmark(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("data")) as server:
        yield server


def _weather_model(request):
    if shape_of(request):
        return Reply("Local rules draw the facts.", status=400)
    results = [m["content"] for m in request["messages"] if m["role"] == "tool"]
    if results:
        return "It snows." if "snow in Oslo" in results[-1] else "The result was lost."
    (tool,) = [t for t in request["tools"] if not t["function"]["name"].startswith("memory_")]
    return Reply(tool_calls=[(tool["function"]["name"], {"city": "Oslo"})])


@pytest.fixture(scope="session")
def earmark_with_model(tmp_path_factory):
    """Its model calls the client's one function, and then reports the result."""
    with ScriptedLLM(default=_weather_model) as llm:
        model = {"EARMARK_LLM_MODEL": "scripted", "EARMARK_LLM_BASE_URL": llm.base_url}
        with serving(tmp_path_factory.mktemp("data"), **model) as server:
            yield server


@pytest.fixture(scope="session")
def speech():
    """Gives a sentence and the silence that ends its turn, in 20 ms pieces at 24 kHz."""
    program = (
        "import sys; from tests.support.speech import *; "
        "sys.stdout.buffer.write(pcm16(speak(sys.argv[1], 'john', 24000), silence(1, 24000)))"
    )

    @cache
    def pieces(text):
        pcm = subprocess.check_output([PYTHON, "-c", program, text], cwd=ROOT)
        return [pcm[start : start + 960] for start in range(0, len(pcm) - 960, 960)]

    return pieces


@pytest.fixture
def until():
    async def wait(condition):
        async with asyncio.timeout(PATIENCE_S):
            while not condition():  # noqa: ASYNC110 (the conditions have no event)
                await asyncio.sleep(0.05)

    return wait


@pytest.fixture
def example(earmark):
    """Runs a script of examples/, and gives what it printed."""

    def run(name):
        env = {**os.environ, "EARMARK_URL": earmark.url, "EARMARK_API_KEY": KEY}
        command = [sys.executable, str(ROOT / "examples" / name)]
        return subprocess.check_output(command, env=env, text=True, timeout=2 * PATIENCE_S)

    return run


@pytest.fixture(autouse=True)
def nothing_leaves_this_machine(monkeypatch):
    strangers, resolve = [], socket.getaddrinfo

    def local_only(host, *rest, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            strangers.append(host)
            raise OSError(f"A test tried to reach {host}")
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", local_only)
    yield
    assert not strangers
