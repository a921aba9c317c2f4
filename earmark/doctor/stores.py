"""The data folder, the database, the index, and the server that may have them open."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from importlib import import_module
from pathlib import Path

import httpx

from earmark.commands.reach import running_on
from earmark.doctor.findings import Finding, nearest_existing, why_unwritable
from earmark.errors import EarmarkError
from earmark.memory.store import database
from earmark.memory.store.sqlite import read_only
from earmark.server.hosting import bind
from earmark.settings import Settings, revealed

_LOW_MB, _FULL_MB = 1000, 20
_PATIENCE_S = 10


def check_stores(settings: Settings) -> Iterator[Finding]:
    folder = _folder(settings.data)
    yield folder
    yield _postgres(url) if (url := revealed(settings.database_url)) else _sqlite(settings.data)
    yield _qdrant(url, settings) if (url := settings.qdrant_url) else _embedded_index()
    if folder.status != "FAULT":
        yield _server(settings)


def _folder(data: Path) -> Finding:
    subject = "Data folder"
    if cause := why_unwritable(data):
        fix = "Make it writable, or choose another with --data or EARMARK_DATA."
        return Finding("FAULT", subject, f"{data} cannot be written to: {cause}", fix)
    free = shutil.disk_usage(nearest_existing(data)).free >> 20
    detail = f"{data}{'' if data.exists() else ' will be made'}, {free / 1024:.1f} GB free"
    if free < _LOW_MB:
        fix = "Free some disk space. Erasing needs room for a copy of the database."
        return Finding("FAULT" if free < _FULL_MB else "note", subject, detail, fix)
    return Finding("ok", subject, detail)


def _sqlite(data: Path) -> Finding:
    path = data / "earmark.db"
    fix = "Follow docs/data.md to restore a backup, or move the file away to start empty."
    try:
        if database.inspect(path) is None:
            return Finding("ok", "Database", "SQLite, made at the first start")
        with read_only(path) as file:
            (verdict,) = file.execute("PRAGMA quick_check(1)").fetchone()
    except (EarmarkError, OSError) as error:
        return Finding("FAULT", "Database", str(error), fix)
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        return Finding("FAULT", "Database", f"{path} is damaged: {verdict}", fix)
    return Finding("ok", "Database", f"SQLite, {path.stat().st_size / 2**20:.1f} MB, intact")


def _postgres(url: str) -> Finding:
    try:
        format = database.inspect(url)
    except EarmarkError as error:
        fix = "Check EARMARK_DATABASE_URL, that PostgreSQL runs, and that the database exists."
        return Finding("FAULT", "Database", str(error), fix)
    return Finding("ok", "Database", "PostgreSQL" + ("" if format else ", still empty"))


def _embedded_index() -> Finding:
    try:
        import_module("qdrant_edge")
    except ImportError as error:
        fix = "Install Earmark again, or set EARMARK_QDRANT_URL."
        return Finding("FAULT", "Index", f"The embedded index does not load: {error}", fix)
    return Finding("ok", "Index", "embedded, and rebuilt from the database whenever it is damaged")


def _qdrant(url: str, settings: Settings) -> Finding:
    from earmark.memory.store.index import remote  # Slow to import.

    try:
        key, patience_s = revealed(settings.qdrant_api_key), settings.qdrant_timeout_s
        with closing(remote.connect(url, key, patience_s)) as client:
            remote.ping(client)
    except EarmarkError as error:
        fix = "Check EARMARK_QDRANT_URL and EARMARK_QDRANT_API_KEY, and that Qdrant runs."
        return Finding("FAULT", "Index", str(error), fix)
    return Finding("ok", "Index", f"Qdrant at {url}")


def _server(settings: Settings) -> Finding:
    server = running_on(settings.data)
    if server is None:
        try:
            bind(settings.host, settings.port).close()
        except EarmarkError as error:
            return Finding("note", "Server", "not running on this data", str(error))
        return Finding("ok", "Server", f"not running, and port {settings.port} is free")
    try:
        answer = httpx.get(f"{server.url}/healthz", timeout=_PATIENCE_S, trust_env=False)
        if answer.status_code == httpx.codes.SERVICE_UNAVAILABLE:
            detail = f"{server.url} is not healthy: {answer.json()['error']['message']}"
            return Finding("FAULT", "Server", detail, "It recovers once the store does.")
        health = answer.raise_for_status().json()
    except httpx.HTTPError as error:
        detail = f"{server.url} has the data open, but is not healthy: {error}"
        return Finding("FAULT", "Server", detail, "Read its log, and restart it.")
    if health["failing"]:
        detail = f"{health['failing']} background jobs keep failing at {server.url}"
        return Finding("FAULT", "Server", detail, "Its log says why. They are tried again.")
    causes = ("index_failure", "language_model_failure", "step_failure")
    if failure := " ".join(filter(None, map(health.get, causes))):
        return Finding("note", "Server", f"running at {server.url}. {failure}", "Read its log.")
    return Finding("ok", "Server", f"running at {server.url}, {health['pending']} jobs waiting")
