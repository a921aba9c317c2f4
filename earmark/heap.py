"""Keeps freed memory from piling up in the process."""

import ctypes
import os
import platform

# glibc keeps what each thread has freed for that thread's next use. Models run on many threads,
# so the process would come to hold the largest working set of each, all at once.
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share() -> None:
    """An arena for each core, where glibc would make eight. Call it before starting threads."""
    if _GLIBC and "MALLOC_ARENA_MAX" not in os.environ:
        _GLIBC.mallopt(_M_ARENA_MAX, len(os.sched_getaffinity(0)))


def trim() -> None:
    """Blocks for some milliseconds. Other C libraries need no asking."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
