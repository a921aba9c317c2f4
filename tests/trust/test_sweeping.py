"""Deleted rows leave no byte in a SQLite file, though the file is never rewritten."""

import random
import re
import shutil
import sqlite3
import tempfile
import threading
from contextlib import closing

import pytest
from sqlalchemy import delete, func, insert, select, update

from earmark.memory.store import sqlite, sweeper, users
from earmark.memory.store.database import Database
from earmark.memory.store.tables.core import speakers

ROWS = 6000
DOOMED = speakers.c.name.like("%5.%")


def churn(execute, seed=1):
    """Rows that grow are moved between pages, and leave copies behind."""
    chance = random.Random(seed)
    rows = [{"user": "ana", "id": f"secret{n}.", "name": f"secret{n}."} for n in range(ROWS)]
    execute(insert(speakers).values(rows))
    for _ in range(12):
        some = speakers.c.key.in_(chance.sample(range(ROWS), 900))
        longer = speakers.c.name + "x" * chance.randrange(90)
        execute(update(speakers).where(some).values(name=longer))


def writing(db):
    def execute(statement):
        with db.write() as tx:
            tx.execute(statement)

    return execute


def opened(folder):
    db = Database(folder / "db")
    with db.write() as tx:
        users.ensure(tx, "ana")
    return closing(db)


def traces(folder):
    left = b"".join(path.read_bytes() for path in folder.iterdir())
    assert b"secret4." in left
    return re.findall(rb"secret\d*5\.", left)


def erase(db):
    writing(db)(delete(speakers).where(DOOMED))
    db.scrub()


@pytest.mark.parametrize("log_bytes", [1 << 16, 1 << 30])
def test_no_copy_stays_where_rows_were_moved_between_pages(tmp_path, monkeypatch, log_bytes):
    monkeypatch.setattr(sqlite, "_LOG_BYTES", log_bytes)
    with opened(tmp_path) as db:
        churn(writing(db))
        erase(db)
        assert traces(tmp_path) == []
        # A connection's cache must not bring an unswept page back.
        writing(db)(update(speakers).where(speakers.c.name > "").values(name=speakers.c.name + "y"))
        assert traces(tmp_path) == []
        with db.read() as conn:
            assert conn.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
            assert conn.scalar(select(func.count()).select_from(speakers)) == 1 + ROWS * 0.9


def test_copies_that_another_writer_left_go_too(tmp_path):
    with opened(tmp_path):
        pass
    with closing(sqlite3.connect(tmp_path / "db", isolation_level=None)) as other:
        other.execute("PRAGMA secure_delete=ON")

        def execute(statement):
            other.execute(str(statement.compile(compile_kwargs={"literal_binds": True})))

        churn(execute)
        execute(delete(speakers).where(DOOMED))
    assert traces(tmp_path)
    with opened(tmp_path):
        assert traces(tmp_path) == []


def test_a_kill_before_the_scrub_is_made_up_for_at_the_next_start(tmp_path):
    (tmp_path / "live").mkdir()
    with opened(tmp_path / "live") as db:
        churn(writing(db))
        writing(db)(delete(speakers).where(DOOMED))
        killed = shutil.copytree(tmp_path / "live", tmp_path / "killed")
    assert traces(killed)
    with opened(killed):
        assert traces(killed) == []


def test_only_the_pages_that_were_written_are_read(tmp_path, monkeypatch):
    with opened(tmp_path) as db:
        churn(writing(db))
    cleared, clear = [], sweeper.Sweeper._clear
    monkeypatch.setattr(sweeper.Sweeper, "_clear", lambda *a: cleared.append(clear(*a)))
    with opened(tmp_path) as db:
        writing(db)(delete(speakers).where(speakers.c.key == 500))
        db.scrub()
    assert 0 < len(cleared) < 10


def test_writers_go_on_while_a_scrub_waits_for_a_reader(tmp_path):
    with opened(tmp_path) as db:
        churn(writing(db))
        erasing = threading.Thread(target=db.scrub)
        with db.read() as conn:
            conn.scalar(select(func.count()).select_from(speakers))
            writing(db)(delete(speakers).where(DOOMED))
            erasing.start()
            for n in range(20):
                writing(db)(insert(speakers).values(user="ana", id=str(n)))
            assert erasing.is_alive()
        erasing.join()
        assert traces(tmp_path) == []


async def test_a_large_upload_waits_in_the_data_folder(server, settings, monkeypatch):
    folders, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda **k: folders.append(k["dir"]) or make(**k)
    )
    for body in ({"content": bytes(9 << 20)}, {"files": {"file": bytes(9 << 20)}}):
        await server.http.post("/v1/users/ana/audio", **body)
    assert folders == [settings.data] * 2
