"""`thi run`, carried out by the service's process that has done the imports."""

import os
import subprocess
import sys
from datetime import date

import pytest

from tests.waiting import eventually
from thi_platform.hosting import standby
from thi_platform.hosting.instance import open_instance
from thi_platform.store.connection import exclusive

THI = [sys.executable, "-X", "importtime", "-m", "thi_platform"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("standby") / ("long" * 30)
    environment = os.environ | {"THI_HOME": str(home)}
    with subprocess.Popen([*THI, "serve", "standby"], env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: (home / "service" / "standby.sock").exists() or process.poll() is not None)
            yield home
        finally:
            process.kill()


@pytest.fixture
def served(home, settings, monkeypatch):
    monkeypatch.setenv("THI_HOME", str(home))


def test_the_run_uses_the_callers_folder_settings_and_streams(served, settings, db, tmp_path):
    (tmp_path / "lab.csv").write_text(f"unit_id,sampled_on,c2h2_ppm\nT1,{date.today()},500\n")
    result = subprocess.run([*THI, "run", "lab.csv", "absent.csv"], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, "T1  grade 5" in result.stdout) == (1, True)
    assert "Refused absent.csv" in result.stderr
    assert "| dagster\n" not in result.stderr
    with open_instance(settings) as instance:
        (run,) = instance.get_runs()
    assert db.execute("SELECT dagster_run_id, status FROM thi.runs").fetchall() == [(run.run_id, "published")]


def test_the_run_ends_with_its_caller(served, db):
    with exclusive(db, "run"), subprocess.Popen([*THI, "run"], stdout=subprocess.PIPE) as caller:
        eventually(lambda: db.execute("SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted").rowcount)
        caller.kill()
        # The output ends once the fork, which shares it, has gone too.
        assert caller.communicate(timeout=60)[0] == b""
    assert not db.execute("SELECT FROM thi.runs").rowcount


def test_other_code_or_no_service_leaves_the_work_to_the_caller(home, tmp_path, monkeypatch):
    assert standby.hand_over(tmp_path, ["run"]) is None
    monkeypatch.setattr(sys, "prefix", "another installation")
    assert standby.hand_over(home, ["run"]) is None
