import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.speech import silence, speak, wav

UNPLUGGED = ["unshare", "--map-root-user", "--net"]
SWITCHES = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")


def fresh_environment(**given):
    """With no switch of the developer's, nor any mark of CI, which some libraries take for one."""
    return {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ} | given


def test_importing_earmark_sets_the_switches_before_any_dependency_loads():
    check = (
        "import os, sys, earmark;"
        f"assert [os.environ[name] for name in {SWITCHES}] == ['1', '1'];"
        "assert not {'onnxruntime', 'huggingface_hub'} & set(sys.modules)"
    )
    env = fresh_environment(**dict.fromkeys(SWITCHES, "0"))
    subprocess.run([sys.executable, "-c", check], env=env, check=True)


@pytest.mark.models
def test_a_run_in_an_empty_home_leaves_no_identifier_and_tries_no_connection(
    settings, real_models, tmp_path, pytestconfig
):
    if not shutil.which("unshare") or subprocess.run([*UNPLUGGED, "true"]).returncode:
        pytest.skip("needs a network namespace, so that a failure sends nothing")
    home, temporary, recording = tmp_path / "home", tmp_path / "tmp", tmp_path / "said.wav"
    home.mkdir()
    temporary.mkdir()
    recording.write_bytes(wav(speak("My sister lives in Lisbon."), silence(1)))
    run = subprocess.run(
        [*UNPLUGGED, sys.executable, "-m", "tests.support.unplugged", settings.data, recording],
        env=fresh_environment(HOME=home, TMPDIR=temporary, EARMARK_MODELS=settings.models),
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert run.returncode == 0, run.stderr
    result = json.loads(run.stdout.splitlines()[-1])
    assert "sister" in result["recalled"].lower()
    left = [*home.rglob("*"), *temporary.rglob("*")]
    assert (left, set(result["attempts"].values())) == ([], {0}), result["attempts"]
