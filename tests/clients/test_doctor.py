"""`earmark doctor`."""

import asyncio

import pytest

from earmark.clients.endpoint import Endpoint
from earmark.commands.doctor import check_devices, check_language_model, doctor
from earmark.commands.reach import advertised
from earmark.doctor.models import check_models
from earmark.doctor.stores import check_stores
from earmark.errors import EarmarkError
from earmark.memory.store.database import Database
from earmark.server.hosting import bind, local_url
from earmark.settings import Settings
from tests.support.llm_server import Reply, ScriptedLLM
from tests.support.qdrant import stand_in


def by_subject(findings):
    found = {finding.subject: finding for finding in findings}
    assert all(finding.fix for finding in found.values() if finding.status != "ok")
    return found


def faults(findings):
    return {
        s: f"{f.detail} {f.fix}" for s, f in by_subject(findings).items() if f.status == "FAULT"
    }


@pytest.mark.models
def test_a_sound_install_has_no_fault_and_nothing_is_made(
    tmp_path, real_models, room, capsys, monkeypatch
):
    monkeypatch.setattr("earmark.doctor.models.load_text_models", lambda _: real_models.text)
    doctor(Settings(data=tmp_path / "data", port=0), fetch=False)
    *lines, verdict = capsys.readouterr().out.splitlines()
    assert [line for line in lines if not line.startswith("ok")] == []
    assert (len(lines), verdict) == (13, "No faults.")
    assert list(tmp_path.iterdir()) == []


def test_a_fault_fails_the_command_and_a_first_run_does_not(tmp_path, room, capsys):
    fresh = {"data": tmp_path / "data", "models": tmp_path / "models", "port": 0}
    room.missing.add("microphone")
    doctor(Settings(**fresh), fetch=False)
    assert "earmark doctor --fetch" in capsys.readouterr().out
    with pytest.raises(EarmarkError, match="2 faults"):
        doctor(Settings(**fresh, live_model=str(tmp_path / "typo"), voice="loud"), fetch=False)
    assert "EARMARK_LIVE_MODEL" in capsys.readouterr().out
    assert list(tmp_path.iterdir()) == []
    assert [finding.status for finding in check_devices()] == ["note", "ok"]


def test_a_model_that_does_not_load_is_a_fault(tmp_path):
    for name in ("model.bin", "tokenizer.json"):
        (tmp_path / name).write_text("damaged")
    found = faults(check_models(Settings(models=tmp_path / "no", live_model=str(tmp_path)), False))
    assert list(found) == ["Live transcript"]
    found = faults(check_models(Settings(models=tmp_path / "model.bin"), False))
    assert "EARMARK_MODELS" in found["Hearing"]


def test_damaged_and_unreachable_stores_are_faults(tmp_path):
    settings, path = Settings(data=tmp_path, port=0), tmp_path / "earmark.db"
    Database(path).close()
    assert faults(check_stores(settings)) == {}
    whole = path.read_bytes()
    for damaged in (b"junk" * 2000, whole[:-4096] + b"\xff" * 4096):
        path.write_bytes(damaged)
        assert "backup" in faults(check_stores(settings))["Database"]
        assert path.read_bytes() == damaged
    assert "--data" in faults(check_stores(Settings(data=path / "below")))["Data folder"]

    with bind("127.0.0.1", 0) as closed:
        url = local_url(closed)
        database = f"{url.replace('http://', 'postgresql://ana:secret@')}/earmark"
        found = faults(check_stores(Settings(data=tmp_path, database_url=database, qdrant_url=url)))
    assert "EARMARK_DATABASE_URL" in found["Database"]
    assert "EARMARK_QDRANT_URL" in found["Index"]
    assert "secret" not in str(found)


def test_postgres_and_qdrant_are_reached_and_left_empty(tmp_path, postgres):
    with stand_in(key="key") as qdrant:
        stores = {"data": tmp_path, "database_url": postgres.create(), "qdrant_url": qdrant.url}
        refused = faults(check_stores(Settings(**stores, port=0)))
        found = by_subject(check_stores(Settings(**stores, port=0, qdrant_api_key="key")))
        assert not qdrant.collections()
    assert list(refused) == ["Index"]
    assert {finding.status for finding in found.values()} == {"ok"}
    assert "still empty" in found["Database"].detail


async def test_it_works_beside_a_running_server(server, settings):
    await server.remember("I live in Turin.")
    with advertised(settings.data, Endpoint(server.url)):
        found = await asyncio.to_thread(by_subject, check_stores(settings))
    assert {finding.status for finding in found.values()} == {"ok"}
    assert server.url in found["Server"].detail


async def test_the_language_model_is_really_asked():
    with ScriptedLLM("OK.", Reply(status=401), "") as llm:
        settings = Settings(llm_model="scripted", llm_base_url=llm.base_url)
        works, refused, empty = [await check_language_model(settings) for _ in range(3)]
    assert [finding.status for finding in (works, refused, empty)] == ["ok", "FAULT", "FAULT"]
    assert "EARMARK_LLM_API_KEY" in refused.detail
    assert "cannot be reached" in (await check_language_model(settings)).detail
