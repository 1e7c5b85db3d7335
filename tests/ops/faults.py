"""Disturbs `thi run` at random moments, and checks that nothing is lost or seen half done.

    python -m tests.ops.faults [--kills 100] [--seed N]

A trial starts from an empty home, or from a copy of one with a night behind it, and runs the next night while a
reader polls the views. The reader must see only the old results or the new ones. One plain `thi run` afterwards must
succeed and leave every view as an undisturbed night does. Filling the disk mounts a small tmpfs, and so needs root.
"""

import errno
import json
import multiprocessing
import os
import random
import secrets
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path

import click
import psutil
import psycopg

from thi_platform.cli.main import main
from thi_platform.errors import ThiError
from thi_platform.hosting.cluster import Cluster
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.simulation.fleet import simulate

TONIGHT = date(2024, 6, 1)
PUBLISHING = "publishing"
RESULTS = ("fleet_health", "unit_inputs", "unit_diagnostics", "health_history", "open_alerts", "alert_history")
RECORDS = ("inspections", "readings", "units", "data_issues", "source_files")
# A failed attempt uses up ids and time.
VOLATILE = "^(run|file|alert|event|model|imputer)_id$|_at$"

# Runs are forked from a process that has done the imports, so that faults strike real work.
_PROCESSES = multiprocessing.get_context("forkserver")
_PRELOADED = ["thi_platform.cli.launch", "dagster_postgres", "great_expectations"]
_PROCESSES.set_forkserver_preload(_PRELOADED)


def _thi(home, log, arguments):
    os.setsid()
    os.environ.update(THI_HOME=str(home), THI_DATABASE_URL="")
    output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(output, stream)
    main(arguments)


def fingerprints(db, views):
    """A hash of each view, all taken by one statement as a report would."""
    query = (
        "SELECT DISTINCT column_name FROM information_schema.columns WHERE table_schema = 'thi' AND column_name ~ %s"
    )
    volatile = ",".join(name for (name,) in db.execute(query, [VOLATILE]))
    hashes = (
        f"(SELECT md5(string_agg(line, '' ORDER BY line)) "
        f"FROM (SELECT (to_jsonb(v) - '{{{volatile}}}'::text[])::text AS line FROM thi.{view} v) AS lines)"
        for view in views
    )
    return dict(zip(views, db.execute(f"SELECT {', '.join(hashes)}").fetchone(), strict=True))


class Night:
    """One night's work, and what it does when left alone."""

    def __init__(self, folder, files, as_of, before=None):
        self.folder, self.before = folder, before
        self.arguments = ["run", *map(str, files), "--as-of", str(as_of)]
        self.log = folder / "output.log"
        self.old = {view: before.new[view] if before else None for view in RESULTS}
        with self.home() as home:
            # The first process waits for the imports.
            self.finish(self.start(home, ["--version"]))
            began = time.monotonic()
            self.finish(self.start(home))
            self.seconds = time.monotonic() - began
            self.new = self.state(home)
            Cluster(Settings(home=home)).stop()
            self.after = home.rename(folder / f"after {as_of}")
        assert all(self.new[view] != self.old[view] for view in RESULTS), "the night must change every view"

    @contextmanager
    def home(self, own_disk=False):
        disk = Path(tempfile.mkdtemp(dir=self.folder))
        if own_disk:
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", disk], check=True)
        try:
            if self.before:
                subprocess.run(["cp", "-a", self.before.after, disk / "home"], check=True)
            self.log.write_text("")
            yield disk / "home"
        finally:
            Cluster(Settings(home=disk / "home")).stop()
            if own_disk:
                subprocess.run(["umount", "--lazy", disk], check=True)
            shutil.rmtree(disk)

    def start(self, home, arguments=None):
        process = _PROCESSES.Process(target=_thi, args=(home, self.log, arguments or self.arguments))
        process.start()
        return process

    def finish(self, process, may_fail=False):
        process.join(600)
        process.kill()
        assert process.exitcode == 0 or (may_fail and process.exitcode), self.log.read_text()

    def state(self, home):
        with connect(Settings(home=home)) as db:
            return fingerprints(db, RESULTS + RECORDS)

    def trial(self, fault, moment):
        """`moment` is from 0 to 1, or PUBLISHING. Returns how far the run got, and how many reads were checked."""
        with self.home(own_disk=fault is fill_disk) as home, reading(home) as seen:
            with self._running_until(moment, home) as process:
                second = fault(self, home, process)
            self.finish(process, may_fail=not second)
            if second:
                self.finish(second)
            (home.parent / "ballast").unlink(missing_ok=True)
            reached = "finished" if process.exitcode == 0 else self._progress(home)
            if not second:
                began = time.monotonic()
                self.finish(self.start(home))
                # That was a whole night too, so the moments keep up with the machine's load.
                if reached in ("no database yet", "not loaded"):
                    self.seconds = time.monotonic() - began
            state = self.state(home)
            with connect(Settings(home=home)) as db:
                assert not db.execute("SELECT FROM thi_data.runs WHERE status = 'running'").rowcount
        assert state == self.new, f"these differ: {[view for view in state if state[view] != self.new[view]]}"
        whole = (self.old, {view: self.new[view] for view in RESULTS})
        for each in seen:
            assert each in whole, f"a reader saw a mixture: {each}"
        return reached, len(seen)

    @contextmanager
    def _running_until(self, moment, home):
        if moment != PUBLISHING:
            process = self.start(home)
            began = time.monotonic()
            process.join(moment * self.seconds)
            if not process.is_alive():
                self.seconds = time.monotonic() - began
            yield process
            return
        # The run stops at this lock with its scores swapped in and its alerts not yet written. Readers pass it.
        with closing(connect(Settings(home=home))) as db:
            db.execute("BEGIN; LOCK TABLE thi_data.alerts IN SHARE MODE")
            process = self.start(home)
            waiting = "SELECT FROM pg_locks WHERE relation = 'thi_data.alerts'::regclass AND NOT granted"
            while not db.execute(waiting).rowcount:
                process.join(0.05)
                assert process.is_alive(), self.log.read_text()
            yield process

    def _progress(self, home):
        if not Cluster(Settings(home=home)).data.exists():
            return "no database yet"
        state = self.state(home)
        if state["fleet_health"] == self.new["fleet_health"]:
            return "published"
        with connect(Settings(home=home)) as db:
            if db.execute("SELECT FROM thi_data.scores JOIN thi.runs USING (run_id) WHERE status = 'failed'").rowcount:
                return "scored"
        return "loaded" if state["inspections"] == self.new["inspections"] else "not loaded"


@contextmanager
def reading(home):
    cluster, seen, done = Cluster(Settings(home=home)), [], threading.Event()

    def read():
        while not done.wait(0.05):
            with suppress(psycopg.OperationalError, psycopg.errors.UndefinedTable, ThiError):
                if cluster.pid():
                    with psycopg.connect(**cluster.address(), autocommit=True) as db:
                        while not done.wait(0.15):
                            seen.append(fingerprints(db, RESULTS))

    reader = threading.Thread(target=read)
    reader.start()
    try:
        yield seen
    finally:
        done.set()
        reader.join()


def kill_job(night, home, process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()


def kill_database(night, home, process):
    with suppress(psutil.NoSuchProcess):
        if pid := Cluster(Settings(home=home)).pid():
            server = psutil.Process(pid)
            server.suspend()
            for each in [*server.children(), server]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()


def stop_database(night, home, process):
    Cluster(Settings(home=home)).stop()


def fill_disk(night, home, process):
    ballast = home.parent / "ballast"
    try:
        with ballast.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(2**20))
    except OSError as error:
        assert error.errno == errno.ENOSPC


def run_twice(night, home, process):
    return night.start(home)


def can_mount(folder):
    mounted = subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], capture_output=True).returncode == 0
    return mounted and subprocess.run(["umount", folder]).returncode == 0


def two_nights(folder, units):
    """The first night of an empty home, and one that brings a year's samples and a bad row."""
    fleet = simulate(units, seed=3, samples=6, end=TONIGHT)
    earlier = TONIGHT - timedelta(days=365)
    is_new = fleet.samples["sampled_on"].dt.date > earlier
    fleet.units.to_csv(folder / "units.csv", index=False)
    fleet.samples[~is_new].to_csv(folder / "history.csv", index=False)
    fleet.samples[is_new].to_csv(folder / "year.csv", index=False)
    unit = fleet.units["unit_id"].iloc[0]
    (folder / "urgent.csv").write_text(f"unit_id,sampled_on,c2h2_ppm\n{unit},{TONIGHT},500\n{unit},never,1\n")
    first = Night(folder, [folder / "units.csv", folder / "history.csv"], earlier)
    return first, Night(folder, [folder / "year.csv", folder / "urgent.csv"], TONIGHT, first)


@click.command()
@click.option("--kills", default=100, show_default=True, help="Runs to kill. A tenth as many get each other fault.")
@click.option("--units", default=60, show_default=True)
@click.option("--seed", type=int, default=lambda: secrets.randbelow(10**6))
def campaign(kills, units, seed):
    _PROCESSES.set_forkserver_preload([*_PRELOADED, "torch._dynamo"])
    rng, tally, reads = random.Random(seed), Counter(), 0
    with tempfile.TemporaryDirectory() as name:
        others = [kill_database, stop_database, run_twice, *([fill_disk] if can_mount(name) else [])]
        first, later = two_nights(Path(name), units)
        for fault, count in {kill_job: kills, **dict.fromkeys(others, -(-kills // 10))}.items():
            struck = 0
            while struck < count:
                # Chance alone would seldom find the publishing transaction, which is short.
                night, moment = rng.choices([first, later], [1, 3])[0], round(rng.random(), 3)
                moment = PUBLISHING if night is later and rng.random() < 0.15 else moment
                click.echo(
                    f"{fault.__name__} at {moment} of the {'first' if night is first else 'later'} night", nl=False
                )
                reached, checked = night.trial(fault, moment)
                click.echo(f": {reached}")
                tally[f"{fault.__name__}: {reached}"] += 1
                reads += checked
                # A kill that came too late tested nothing.
                struck += fault is not kill_job or reached != "finished"
    click.echo(json.dumps({"seed": seed, "reads": reads, "trials passed": dict(sorted(tally.items()))}, indent=2))


if __name__ == "__main__":
    campaign()
