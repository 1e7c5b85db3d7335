"""Scoring on two Dask workers, on loopback."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from tests.waiting import eventually
from thi_platform.hosting.database import connect
from thi_platform.simulation.fleet import simulate

distributed = pytest.importorskip("distributed")
UNITS = 64


@pytest.fixture
def workers(settings, monkeypatch):
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        monkeypatch.setenv("THI_DASK_SCHEDULER", cluster.scheduler_address)
        monkeypatch.setenv("THI_DASK_FROM_UNITS", "1")
        command = [sys.executable, "-m", "thi_platform", "worker", "--host", "127.0.0.1"]
        started = [subprocess.Popen(command) for _ in range(2)]
        try:
            yield started, cluster
        finally:
            for worker in started:
                worker.kill()
                worker.wait()


def test_a_worker_killed_mid_run_loses_nothing_and_nothing_partial_shows(workers, service, settings):
    (victim, _), cluster = workers
    fleet = simulate(UNITS, seed=2, samples=2, end=date.today())
    service.load(fleet.units, fleet.samples)
    service.night()
    alone, published = service.results(), service.rows("SELECT DISTINCT run_id FROM thi.fleet_health")
    service.db.execute("UPDATE thi_data.published SET basis = 'another model'")
    eventually(lambda: len(cluster.scheduler.workers) == 2)

    # Holding the table that every step writes to keeps both workers in the middle of a step.
    waiting = "SELECT count(*) FROM pg_locks WHERE relation = 'thi_data.history'::regclass AND NOT granted"
    hidden = "SELECT count(*) FROM thi_data.scores WHERE run_id > (SELECT run_id FROM thi_data.published)"
    with ThreadPoolExecutor() as pool, connect(settings) as holder:
        run = pool.submit(subprocess.run, [sys.executable, "-m", "thi_platform", "run"], capture_output=True, text=True)
        eventually(lambda: run.done() or service.rows(hidden)[0]["count"])
        with holder.transaction():
            holder.execute("LOCK thi_data.history IN SHARE MODE")
            eventually(lambda: run.done() or service.rows(waiting)[0]["count"] == 2)
            assert not run.done(), run.result().stderr
            victim.kill()
            assert 0 < service.rows(hidden)[0]["count"] < UNITS
            assert service.rows("SELECT DISTINCT run_id FROM thi.fleet_health") == published
            assert service.results() == alone
        assert run.result().returncode == 0, run.result().stderr

    assert service.rows("SELECT units_scored FROM thi.runs ORDER BY run_id DESC LIMIT 1") == [{"units_scored": UNITS}]
    assert service.rows("SELECT DISTINCT run_id FROM thi.fleet_health") != published
    assert service.results() == alone
