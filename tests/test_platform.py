import runpy
from pathlib import Path

import pytest

lacking = runpy.run_path(str(Path(__file__).parents[1] / "scripts/check_platform.py"))["lacking"]
GLIBC, NONE = ("glibc", "2.36"), ("", "")


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        (("3.10.4", "Linux", "x86_64", GLIBC, ""), "Python 3.10.4"),
        (("3.15.0", "Linux", "x86_64", GLIBC, ""), "Python 3.15.0"),
        (("3.12.1", "Linux", "x86_64", ("glibc", "2.17"), ""), "glibc 2.17"),
        (("3.12.1", "Linux", "armv7l", GLIBC, ""), "armv7l"),
        (("3.12.1", "Darwin", "x86_64", NONE, "15.1"), "x86_64"),
        (("3.12.1", "Darwin", "arm64", NONE, "13.6"), "macOS 13.6"),
    ],
)
def test_what_has_no_wheels_is_named(machine, cause):
    assert cause in lacking(*machine)


def test_what_has_wheels_passes():
    assert lacking("3.14.0", "Linux", "aarch64", GLIBC, "") is None
    assert lacking("3.11.9", "Darwin", "arm64", NONE, "26.0") is None
