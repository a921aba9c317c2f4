import gc
import os
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import settings as hypothesis_settings

from earmark.settings import Settings

# As the command does. Its threads would spin between products, and it is read when numpy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

hypothesis_settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None)
hypothesis_settings.load_profile("quick")

# The developer's own settings must not reach the tests. Their model cache may.
for name in [name for name in os.environ if name.startswith("EARMARK_")]:
    if name != "EARMARK_MODELS" and not name.startswith("EARMARK_TEST_"):
        del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="keep memories in PostgreSQL")


@pytest.fixture(scope="module", autouse=True)
def short_collections():
    """FastAPI caches every app that was made. Walking them all would pause a test for seconds."""
    gc.collect()
    gc.freeze()


class VirtualClock:
    def __init__(self):
        self.now = datetime(2025, 3, 10, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **delta):
        self.now += timedelta(**delta)


@pytest.fixture
def clock():
    return VirtualClock()


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import throwaway_cluster

    with throwaway_cluster() as cluster:
        yield cluster


@pytest.fixture
def settings(tmp_path, request):
    cluster = request.config.getoption("postgres") and request.getfixturevalue("postgres")
    return Settings(data=tmp_path / "data", database_url=cluster.create() if cluster else None)


@pytest.fixture(scope="session")
def text_models():
    from earmark.memory.assemble import load_text_models

    return load_text_models(Settings())


@pytest.fixture
async def core(settings, text_models, clock):
    """Memory with the real text models, on the virtual clock."""
    from earmark.memory.assemble import open_core

    async with open_core(settings, text_models, clock=clock) as opened:
        yield opened


@pytest.fixture
def bank(core):
    from earmark.memory import MemoryBank

    return MemoryBank(core)


@pytest.fixture(scope="session")
def real_models(text_models):
    from earmark.pipeline.assemble import load_models

    with closing(load_models(Settings(), text_models)) as models:
        yield models


@pytest.fixture
def fake_models(real_models):
    """With the models that listen and speak replaced by those of tests/support/fake_audio.py."""
    from tests.support.fake_audio import (
        FakeCareful,
        FakeEndOfTurn,
        FakeInterjections,
        FakeLive,
        FakeVad,
        FakeVoice,
    )
    from tests.support.fake_hearing import fake_hearing

    fakes = {"vad": FakeVad(), "live": FakeLive(), "careful": FakeCareful(), "voice": FakeVoice()}
    fakes |= {"small": fakes["live"], "end_of_turn": FakeEndOfTurn()}
    return replace(real_models, hearing=fake_hearing(), interjections=FakeInterjections(), **fakes)


@pytest.fixture
async def server(settings, fake_models, clock):
    from tests.support.server import running

    async with running(settings, fake_models, clock) as started:
        yield started


@pytest.fixture
async def real_server(settings, real_models):
    from tests.support.server import running

    async with running(settings, real_models) as started:
        yield started
