"""The wheel holds the whole package. `make test-install` goes on to install it and serve."""

import ast
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

from hatchling.build import build_wheel

ROOT = Path(__file__).parents[2]
PACKAGE = [
    path for path in (ROOT / "earmark").rglob("*") if path.is_file() and path.suffix != ".pyc"
]


def test_every_file_of_the_package_ships_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert shipped == {path.relative_to(ROOT).as_posix() for path in PACKAGE}


def test_no_module_needs_an_extra_or_the_checkout_to_be_imported():
    def canonical(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    # The first three come with FastAPI and pydantic, and the last is behind a check of its own.
    allowed = {"starlette", "pydantic-core", "anyio", "psycopg"}
    allowed |= set(map(canonical, project["dependencies"]))
    providers, strays = packages_distributions(), set()
    for path in (path for path in PACKAGE if path.suffix == ".py"):
        for node in ast.parse(path.read_bytes()).body:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) else []
            for name in {name.partition(".")[0] for name in names} - sys.stdlib_module_names:
                if name != "earmark" and allowed.isdisjoint(
                    map(canonical, providers.get(name, []))
                ):
                    strays.add((path.name, name))
    # These are imported only under `needing`, which names the extra that is missing.
    assert strays == {
        ("tools.py", "mcp"),
        ("service.py", "wyoming"),
        ("call.py", "aioice"),
        ("call.py", "aiortc"),
        ("speaker.py", "aiortc"),
        ("doors.py", "aiortc"),
        ("doors.py", "wyoming"),
    }


def test_the_server_and_the_command_load_no_extra():
    program = "import sys, earmark.cli, earmark.server.opening; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"mcp", "wyoming", "aiortc"}.isdisjoint(loaded)
