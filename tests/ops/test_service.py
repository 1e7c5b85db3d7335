"""The real daemon, web server and browser."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from urllib.parse import urlsplit

import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.ops.instigators import set_state
from tests.waiting import eventually
from thi_platform.hosting.cluster import Cluster
from thi_platform.hosting.control import UI, WORKBENCH, Service
from thi_platform.hosting.database import connect
from thi_platform.hosting.instance import open_instance
from thi_platform.hosting.plots import plot_path
from thi_platform.settings import Settings


def thi(home, *arguments, input=None):
    environment = os.environ | {"THI_HOME": str(home), "THI_DATABASE_URL": ""}
    command = [sys.executable, "-m", "thi_platform", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=400, input=input)


def deliver(settings):
    """A new file, dated so that it counts as having finished arriving."""
    file = settings.inbox / f"{time.time_ns()}.csv"
    file.write_text(f"unit_id,sampled_on,c2h2_ppm\nT1,{date.today() - timedelta(days=2)},500\n")
    os.utime(file, (time.time() - 60,) * 2)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    settings = Settings(home=tmp_path_factory.mktemp("service") / "poste électrique")
    settings.inbox.mkdir(parents=True)
    due = datetime.now(UTC) - timedelta(minutes=10)
    (settings.home / "thi.toml").write_text(f'nightly_at = "{due:%R}"\ntimezone = "UTC"\ninbox_check_seconds = 1')
    try:
        # The scheduler makes up a missed night as it starts, so no test waits for the clock.
        set_state(settings, "nightly_schedule", "RUNNING", f"{due.minute} {due.hour} * * *", due.timestamp() - 60)
        set_state(settings, "retraining_schedule", "STOPPED")
        started = thi(settings.home, "up")
        assert started.returncode == 0, started.stderr
        assert Service(settings).url() in started.stdout
        assert Service(settings).link("") in started.stdout
        assert "Retraining  paused" in started.stdout
        yield Service(settings)
    finally:
        thi(settings.home, "down")


@pytest.fixture(scope="module")
def runs(service):
    """The ids of a successful run that the sensor started, and of one that the schedule started."""
    with open_instance(service.settings) as instance:

        def succeeded(tag):
            every = instance.get_runs()
            assert not [run for run in every if run.is_failure], (service.logs / "code.log").read_text()
            return next((run.run_id for run in every if tag in run.tags and run.is_success), None)

        by_schedule = eventually(lambda: succeeded("dagster/schedule_name"))
        deliver(service.settings)
        return eventually(lambda: succeeded("dagster/sensor_name")), by_schedule


def test_the_daemon_fires_the_sensor_and_the_schedule(service, runs):
    with connect(service.settings) as db:
        published = {row[0] for row in db.execute("SELECT dagster_run_id FROM thi.runs WHERE status = 'published'")}
        assert db.execute("SELECT unit_id, grade FROM thi.fleet_health").fetchall() == [("T1", 5)]
    assert published >= set(runs)
    (problem,) = json.loads(thi(service.settings.home, "status", "--json").stdout)["problems"]
    assert "`retraining_schedule` is paused" in problem["text"]


def wide_png():
    Image.new("RGB", (1200, 300)).save(png := io.BytesIO(), "png")
    return png.getvalue()


def test_a_browser_sees_the_run_succeed(service, runs):
    with sync_playwright() as playwright:
        programs = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
        if not (program := next(filter(None, map(shutil.which, programs)), None)):
            pytest.skip("no browser is installed")
        page = playwright.chromium.launch(executable_path=program).new_page()
        thi(service.settings.home, "users", "add", "Ana", "--role", "admin", "--password-stdin", input="twelve letters")
        hosts = set()

        def stay_local(route):
            hosts.add(urlsplit(route.request.url).hostname)
            route.continue_() if route.request.url.startswith(service.url()) else route.abort()

        page.route("**/*", stay_local)
        page.goto(f"{service.url()}/runs/{runs[1]}")
        page.get_by_label("Name").fill("Ana")
        page.get_by_label("Password").fill("twelve letters")
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_text("Success", exact=True).first).to_be_visible(timeout=90_000)
        expect(page.get_by_text("nightly_schedule").first).to_be_visible(timeout=90_000)
        with connect(service.settings) as db:
            db.execute("INSERT INTO thi_data.model_plots VALUES (1, 'A wide plot', %s)", [wide_png()])
        plot = page.request.get(f"{service.url()}{plot_path(1, 0)}?small")
        assert Image.open(io.BytesIO(plot.body())).size == (400, 100)
    assert hosts == {"127.0.0.1"}


def test_only_loopback_is_listened_on_and_no_password_is_logged(service, runs):
    password = Cluster(service.settings).address()["password"]
    listening = []
    for process in service.processes():
        with suppress(psutil.NoSuchProcess):
            listening += [each.laddr for each in process.net_connections() if each.status == "LISTEN"]
            assert password not in repr(process.cmdline())
    assert sorted(listening) == sorted(("127.0.0.1", urlsplit(service.url(role)).port) for role in (UI, WORKBENCH))
    for file in [*service.logs.iterdir(), service.settings.home / "dagster" / "dagster.yaml"]:
        assert password not in file.read_text()


def test_a_killed_process_comes_back_and_down_stops_them_all(service, runs):
    def daemons():
        with suppress(psutil.NoSuchProcess):
            return [each for each in service.processes() if each.cmdline()[-1:] == ["daemon"]]
        return daemons()

    again = thi(service.settings.home, "up").stdout
    assert ("already up" in again, "`retraining_schedule` is paused" in again) == (True, True)
    (daemon,) = daemons()
    daemon.kill()
    eventually(lambda: set(daemons()) - {daemon})
    supervisor = service.processes()[0]
    supervisor.kill()
    assert "service has died" in thi(service.settings.home, "status").stdout
    assert thi(service.settings.home, "down").returncode == 0
    assert not service.processes()
    assert not Cluster(service.settings).is_running()
