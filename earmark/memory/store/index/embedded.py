"""The embedded shard's life: refilled after a crash, and swapped for a compacted one as it grows.

Compaction is also what takes an erased memory's vectors off the disk.
"""

import logging
import os
import secrets
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from earmark import runtime
from earmark.errors import Unavailable
from earmark.memory.store.index.catalog import Catalog
from earmark.memory.store.index.edge import EdgeVectors, require_room
from earmark.memory.store.index.entry import Entry
from earmark.memory.store.index.seal import Seal
from earmark.memory.store.index.vectors import Lookup

log = logging.getLogger(__name__)

# New points are scanned one by one until a compaction links them (`earmark bench recall`).
LOOSE_POINTS = 2_000
_LOOSE_SHARE = 0.1
ERASED_FOR_S = 60.0
_REPLAY_BATCH = 64


class EmbeddedVectors:
    """Callers hold `lock`, which also guards the catalog."""

    def __init__(
        self, catalog: Catalog, dimension: int, seal: Seal | None, lock: threading.RLock
    ) -> None:
        self._catalog = catalog
        self._dimension = dimension
        self._lock = lock
        self._folder = catalog.path.parent
        self._loose_before = 0
        self._loose: set[int] = set()
        self._holds_erased = False
        self._broken = False
        self._closed = False
        self._timer: threading.Timer | None = None
        self._builder: runtime.Child | None = None
        self._touched: set[int] = set()
        self._compacting = threading.Lock()
        self._shard = (seal and self._load(seal)) or self._refill()
        self._plan_compaction()

    def upsert(self, entries: Sequence[Entry]) -> None:
        self._note([entry.point for entry in entries])
        with self._writing():
            self._shard.upsert(entries)
        self._plan_compaction()

    def delete(self, points: Sequence[int]) -> None:
        self._note(points)
        self._holds_erased = True
        with self._writing():
            self._shard.delete(points)
        self._plan_compaction()

    def find(self, lookups: Sequence[Lookup]) -> list[list[int]]:
        return self._shard.find(lookups)

    def close(self) -> Seal | None:
        """What `Seal` to reopen it with, if it can be reopened."""
        self._closed = True
        if self._timer:
            self._timer.cancel()
        if self._builder:
            self._builder.kill()
            self._builder.wait()
        self._close(self._shard)
        keep = not (self._holds_erased or self._broken)
        remove_shards(self._folder, but=self._shard.folder if keep else None)
        return Seal(self._shard.folder.name, self._loose_count()) if keep else None

    def compact(self, *, only_if_due: bool = False) -> None:
        """Blocks until done. Call it without the lock: searches and writes go on meanwhile."""
        with self._compacting:
            with self._lock:
                if self._closed or (only_if_due and self._due_in() is None):
                    return
                folder = self._new_folder()
                self._builder = builder = runtime.start_compactor(
                    self._catalog.path, folder, str(self._dimension)
                )
                self._touched = set()
            try:
                errors = builder.communicate()[1].strip().rpartition("\n")[2]
                if builder.returncode and not self._closed:
                    shutil.rmtree(folder, ignore_errors=True)
                    raise Unavailable(f"Could not compact the index: {errors or 'it was killed'}")
                self._adopt(folder)
            finally:
                self._builder = None

    def _adopt(self, folder: Path) -> None:
        with self._lock:
            if self._closed:
                return
            fresh, old = EdgeVectors(folder, self._dimension), self._shard
        # Closing the old shard syncs it while holding the GIL, so leave it little to sync.
        _sync(old.folder)
        replayed: set[int] = set()
        erased = False
        while True:
            with self._lock:
                if self._closed:
                    fresh.close()
                    return
                if not self._touched:
                    self._shard, self._loose, self._loose_before = fresh, replayed, 0
                    self._holds_erased = erased
                    self._close(old)
                    self._broken = False
                    break
                points = set(islice(self._touched, _REPLAY_BATCH))
                self._touched -= points
                entries = self._catalog.entries(points)
                gone = points - {entry.point for entry in entries}
                fresh.upsert(entries)
                fresh.delete(list(gone))
                replayed |= points
                erased |= bool(gone)
        shutil.rmtree(old.folder, ignore_errors=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """After one failed write the engine refuses all others, so the next gets a new shard."""
        require_room(self._folder)
        if self._broken and not self._builder:
            old = self._shard
            try:
                self._shard = self._filled()
                self._close(old)
            finally:
                remove_shards(self._folder, but=self._shard.folder)
            self._loose, self._broken = set(), False
        try:
            yield
        except Unavailable:
            self._broken = True
            raise

    def _close(self, shard: EdgeVectors) -> None:
        """A broken shard only repeats the error that was reported when it broke."""
        with suppress(*[Unavailable] if self._broken else []):
            shard.close()

    def _note(self, points: Sequence[int]) -> None:
        self._loose.update(points)
        if self._builder:
            self._touched.update(points)

    def _loose_count(self) -> int:
        return self._loose_before + len(self._loose)

    def _due_in(self) -> float | None:
        loose = self._loose_count()
        if loose > LOOSE_POINTS and loose > _LOOSE_SHARE * self._shard.count():
            return 0
        return ERASED_FOR_S if self._holds_erased else None

    def _plan_compaction(self, not_before_s: float = 0) -> None:
        if self._timer is None and not self._closed and (delay := self._due_in()) is not None:
            delay = max(delay, not_before_s)
            self._timer = runtime.schedule_compaction(delay, self._compact_unasked)

    def _compact_unasked(self) -> None:
        pause = 0.0
        try:
            self.compact(only_if_due=True)
        except (Unavailable, OSError):
            if not self._closed:
                log.exception("Compacting the index failed, and will be tried again")
            pause = ERASED_FOR_S
        with self._lock:
            self._timer = None
            self._plan_compaction(pause)

    def _load(self, seal: Seal) -> EdgeVectors | None:
        try:
            shard = EdgeVectors(self._folder / seal.shard, self._dimension)
        except Unavailable as error:
            log.warning("Refilling the index: %s", error.__cause__)
            return None
        self._loose_before = seal.loose
        return shard

    def _refill(self) -> EdgeVectors:
        remove_shards(self._folder)
        return self._filled()

    def _filled(self) -> EdgeVectors:
        shard = EdgeVectors(self._new_folder(), self._dimension)
        for batch in self._catalog.batches():
            shard.upsert(batch)
        self._loose_before = shard.count()
        return shard

    def _new_folder(self) -> Path:
        # Never an earlier name: the compactor of a process that was killed may still be writing.
        return self._folder / f"shard-{secrets.token_hex(4)}"


def remove_shards(index: Path, but: Path | None = None) -> None:
    for folder in index.glob("shard-*"):
        if folder != but:
            shutil.rmtree(folder, ignore_errors=True)


def _sync(folder: Path) -> None:
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
