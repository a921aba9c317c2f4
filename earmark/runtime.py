"""Every thread pool and child process, named for its job.

Work that can wait a long time, for the write lock or for a user's index, has a pool of its own, so
that it cannot use up the threads of other work. Short reads use `asyncio.to_thread`.
"""

import asyncio
import contextvars
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from typing import ParamSpec, TypeVar
from weakref import WeakValueDictionary

from earmark import heap
from earmark.errors import Unavailable

P = ParamSpec("P")
Result = TypeVar("Result")

Child = subprocess.Popen[str]

_CORES = os.cpu_count() or 1
_BACKGROUND_NICENESS, _CHILD_NICENESS = 10, 19


class Pool:
    """Threads that all users share. Calls beyond a user's share wait without holding a thread."""

    def __init__(self, job: str, threads: int, per_user: int) -> None:
        self.threads = threads
        self._executor = ThreadPoolExecutor(threads, f"earmark-{job}")
        self._per_user = per_user
        self._shares = WeakValueDictionary[tuple[object, str], asyncio.Semaphore]()

    async def run(
        self, user: str, work: Callable[P, Result], /, *args: P.args, **kwargs: P.kwargs
    ) -> Result:
        loop = asyncio.get_running_loop()
        share = self._shares.setdefault((loop, user), asyncio.Semaphore(self._per_user))

        def release(_: object) -> None:
            # Work may outlast the loop that asked for it.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(share.release)

        await share.acquire()
        call = partial(work, *args, **kwargs)
        running = self._executor.submit(contextvars.copy_context().run, call)
        # The share is free when the thread is, even if the caller was cancelled before that.
        running.add_done_callback(release)
        return await asyncio.wrap_future(running)


WRITES = Pool("writes", threads=32, per_user=4)
"""Whatever takes the write lock, except for a live turn."""
LIVE = Pool("live", threads=32, per_user=8)
"""Hearing and storing live turns, which therefore never queue behind other writes for a thread."""
RECALL = Pool("recall", threads=4 * _CORES + 8, per_user=_CORES + 2)
"""A recall first waits until its user's index has caught up."""
RECALL_STAGES = ThreadPoolExecutor(RECALL.threads, "earmark-recall-stages")
"""Stages of a recall that run while its own thread is inside a model, free of Python's lock."""
INDEXING = Pool("indexing", threads=_CORES + 6, per_user=1)
"""Brings a user's index up to date after writes."""
HEALTH = Pool("health", threads=4, per_user=1)
"""The checks behind `/healthz`. Each check has a thread, under its own name in place of a user."""


def speech_lanes(lanes: int) -> ThreadPoolExecutor:
    """For the live speech model. The scheduler decides what enters a lane."""
    return ThreadPoolExecutor(lanes, "earmark-speech")


def voice_learning() -> ThreadPoolExecutor:
    """Updates voiceprints shortly after a turn, when its reply is under way."""
    return ThreadPoolExecutor(1, "earmark-voice-learning")


class BackgroundThread:
    """Where background steps run their models: one thread that gives way to live turns."""

    def __init__(self, job: str = "steps", niceness: int = _BACKGROUND_NICENESS) -> None:
        self._executor = ThreadPoolExecutor(1, f"earmark-{job}", _give_way, (niceness,))

    def call(self, work: Callable[P, Result], *args: P.args, **kwargs: P.kwargs) -> Result:
        """Blocking."""
        return self._executor.submit(work, *args, **kwargs).result()

    async def run(self, work: Callable[P, Result], *args: P.args, **kwargs: P.kwargs) -> Result:
        call = partial(work, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._executor, call)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


class BackgroundProcess:
    """One child of the lowest priority. It starts at its first call, and again if it dies."""

    def __init__(self, job: str) -> None:
        self._job = job
        self._executor = self._start()

    async def run(self, work: Callable[P, Result], *args: P.args, **kwargs: P.kwargs) -> Result:
        executor = self._executor
        try:
            return await asyncio.wrap_future(executor.submit(work, *args, **kwargs))
        except BrokenProcessPool as error:
            if self._executor is executor:
                self._executor = self._start()
            raise Unavailable(f"The {self._job}'s process died, and was restarted") from error

    def close(self) -> None:
        """Waits for the call in progress."""
        self._executor.shutdown(cancel_futures=True)

    def _start(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare_child)


def schedule_compaction(delay_s: float, compact: Callable[[], None]) -> threading.Timer:
    """A thread that starts the index's compactor after a delay, and waits for it."""
    timer = threading.Timer(delay_s, compact)
    timer.name, timer.daemon = "earmark-compaction", True
    timer.start()
    return timer


def start_compactor(*arguments: str | os.PathLike[str]) -> Child:
    """Builds a fresh shard of the index. The engine holds Python's lock while it does."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "earmark.memory.store.index.compactor", *arguments],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def download_wheel(requirement: str, folder: str) -> subprocess.CompletedProcess[str]:
    """Through pip, so that the index, proxy and certificates that are configured apply."""
    quiet = ["--no-input", "--no-cache-dir", "--disable-pip-version-check"]
    wanted = ["--no-deps", "--only-binary=:all:", "--dest", folder, requirement]
    command = [sys.executable, "-m", "pip", "download", *quiet, *wanted]
    return subprocess.run(command, capture_output=True, text=True)


def lower_process_priority() -> None:
    if sys.platform != "win32":
        os.nice(_CHILD_NICENESS)


def _give_way(niceness: int) -> None:
    """Lower the priority of this thread, and of those it starts. Only Linux can."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        now = os.getpriority(os.PRIO_PROCESS, thread)
        os.setpriority(os.PRIO_PROCESS, thread, max(niceness, now))


def _prepare_child() -> None:
    # Ctrl-C reaches every process of the terminal. The server decides when this one stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    lower_process_priority()
    heap.share()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
