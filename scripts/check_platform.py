"""Says at once if the pinned dependencies have no wheels for this Python. Runs on any Python 3."""

import platform
import sys

SUPPORTED = (
    "Python 3.11 to 3.14, on Linux with glibc 2.28 or newer (x86-64 or ARM64), "
    "or macOS 14 or newer on Apple silicon"
)


def numbers(version):
    return tuple(int(part) for part in version.split(".")[:2] if part.isdigit())


def lacking(python, system, machine, libc, macos):
    """What has no wheels, if anything. onnxruntime sets most of these bounds."""
    if not (3, 11) <= numbers(python) <= (3, 14):
        return "Python " + python + ". Name another, as in: make run PYTHON=python3.12"
    if system == "Darwin":
        fits = machine == "arm64" and numbers(macos) >= (14,)
        return None if fits else "macOS " + macos + " on " + machine + ". Use Docker"
    glibc = libc[0] == "glibc" and numbers(libc[1]) >= (2, 28)
    fits = system == "Linux" and machine in ("x86_64", "aarch64") and glibc
    return None if fits else " ".join([system, machine, *libc]).strip() + ". Use Docker or WSL"


if __name__ == "__main__":
    here = platform.system(), platform.machine(), platform.libc_ver(), platform.mac_ver()[0]
    problem = lacking(platform.python_version(), *here)
    sys.exit(
        problem and "There are no wheels for " + problem + ".\nEarmark needs " + SUPPORTED + "."
    )
