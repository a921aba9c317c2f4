"""Hands freed memory back to the system."""

import ctypes
import platform

# glibc keeps what each thread has freed for that thread's next use. Models run on many threads,
# so the process would come to hold the largest working set of each, all at once.
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def trim() -> None:
    """Blocks for some milliseconds. Other C libraries need no asking."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
