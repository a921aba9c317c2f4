"""Keeps deleted rows out of a SQLite file, at a cost that follows what was written.

`secure_delete` zeroes a row where it stands. But when SQLite rebalances a tree, it leaves copies of
the rows that it moved in the unallocated middle of their old page, and no statement short of VACUUM
clears those. So every page that a checkpoint copies into the file has its unallocated bytes zeroed
here. SQLite never reads them. The layouts are in https://www.sqlite.org/fileformat2.html.
"""

import logging
import os
import struct
from collections.abc import Iterable
from pathlib import Path

log = logging.getLogger(__name__)

_FILE_HEADER, _LOG_HEADER, _FRAME_HEADER = 100, 32, 24
_PAGE_HEADER = {2: 12, 5: 12, 10: 8, 13: 8}
"""Its length, by the first byte of a tree's page."""
# Other pages begin with a page number, whose first byte is below 2 in a file smaller than this.
_MOST_PAGES = 1 << 25
_LOCK_BYTE = 1 << 30


class Sweeper:
    """Its caller keeps every writer and checkpoint out meanwhile.

    Close it only after the last connection: closing any handle drops a process's locks on a file.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._log = path.with_name(f"{path.name}-wal")
        self._seal = path.with_name(f"{path.name}-swept")
        # Nothing tells which pages a crash, an older release or another program has written.
        self._all_due = not (self._seal.is_file() and self._seal.read_bytes() == self._state())
        self._file = path.open("r+b", buffering=0)
        self._log_header = b""
        self._frames_swept = 0

    def sweep(self, frames: int) -> None:
        """After a checkpoint that copied the whole log, which has this many frames."""
        header = self._read(0, _FILE_HEADER)
        size = _size(header[16:18])
        count = os.fstat(self._file.fileno()).st_size // size
        if any(header[52:56]) or count >= _MOST_PAGES:
            raise OSError(f"pages cannot be cleared with auto_vacuum, or beyond {_MOST_PAGES}")
        log_header, written = self._written(frames, size)
        for page in range(1, count + 1) if self._all_due else sorted(written):
            if page <= count and page != _LOCK_BYTE // size + 1:
                self._clear(page, size)
        self._all_due, self._log_header, self._frames_swept = False, log_header, frames

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def close(self, *, swept: bool) -> None:
        """If all is `swept`, the next start need not read the whole file."""
        self._file.close()
        try:
            if swept:
                self._seal.touch(mode=0o600)
                self._seal.write_bytes(self._state())
        except OSError as error:
            log.warning("The next start will read all of %s: %s", self._path, error.strerror)

    def _state(self) -> bytes:
        stat = self._path.stat()
        return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}".encode()

    def _written(self, frames: int, size: int) -> tuple[bytes, Iterable[int]]:
        """The log's header, which changes when it starts over, and the pages yet to be swept."""
        pages = set()
        with self._log.open("rb", buffering=0) as file:
            header = file.read(_LOG_HEADER)
            for frame in range(self._frames_swept if header == self._log_header else 0, frames):
                file.seek(_LOG_HEADER + frame * (_FRAME_HEADER + size))
                pages.add(int.from_bytes(file.read(4), "big"))
        return header, pages

    def _clear(self, number: int, size: int) -> None:
        place = (number - 1) * size
        page, at = self._read(place, size), _FILE_HEADER if number == 1 else 0
        if page[at] not in _PAGE_HEADER:
            return
        (cells,) = struct.unpack_from(">H", page, at + 3)
        start, end = at + _PAGE_HEADER[page[at]] + 2 * cells, _size(page[at + 5 : at + 7])
        if start < end <= size and page[start:end] != (zeros := bytes(end - start)):
            self._file.seek(place + start)
            self._file.write(zeros)

    def _read(self, place: int, length: int) -> bytes:
        self._file.seek(place)
        return self._file.read(length)


def _size(field: bytes) -> int:
    """Two bytes cannot hold 65,536, so SQLite writes it as 0 or 1."""
    value = int.from_bytes(field, "big")
    return value if value > 1 else 65_536
