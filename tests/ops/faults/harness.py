"""Starting `thi` in a home of its own, and the faults that strike it."""

import errno
import multiprocessing
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from tests.waiting import eventually
from thi_platform.cli.main import main
from thi_platform.hosting.cluster import Cluster
from thi_platform.hosting.database import open_connection
from thi_platform.settings import Settings
from thi_platform.store.schema import all_views

# A failed attempt uses up ids and time.
VOLATILE = "^(run|file|alert|event|model|imputer)_id$|_at$"
LASTING = [view.name for view in all_views() if view.name not in ("runs", "models")]
HELD = "held"
"""The moment at which the work waits for a lock of ours, deep inside its transaction. Chance would seldom find it."""

# Runs are forked from a process that has done the imports, so that faults strike real work.
PROCESSES = multiprocessing.get_context("forkserver")
PRELOADED = ["thi_platform.cli.launch", "dagster_postgres", "great_expectations"]
PROCESSES.set_forkserver_preload(PRELOADED)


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


class Work:
    """One command, in a copy of the home `source` or in an empty one."""

    seconds = 1.0
    """How long it takes when left alone."""
    table = None
    """A table that it writes late in its transaction."""

    def __init__(self, folder, arguments, source=None):
        self.folder, self.arguments, self.source = folder, arguments, source
        self.log = folder / "output.log"

    @contextmanager
    def home(self, own_disk=False):
        disk = Path(tempfile.mkdtemp(dir=self.folder))
        if own_disk:
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", disk], check=True)
        try:
            if self.source:
                subprocess.run(["cp", "-a", self.source, disk / "home"], check=True)
            self.log.write_text("")
            yield disk / "home"
        finally:
            Cluster(Settings(home=disk / "home")).stop()
            if own_disk:
                subprocess.run(["umount", "--lazy", disk], check=True)
            shutil.rmtree(disk)

    def start(self, home, arguments=None):
        process = PROCESSES.Process(target=_thi, args=(home, self.log, arguments or self.arguments))
        process.start()
        return process

    def finish(self, process, may_fail=False):
        process.join(600)
        process.kill()
        assert process.exitcode == 0 or (may_fail and process.exitcode), self.log.read_text()

    def undisturbed(self, home):
        began = time.monotonic()
        self.finish(self.start(home))
        self.seconds = time.monotonic() - began

    def keep(self, home, name):
        """Returns the home's new place, where it can be another's source."""
        Cluster(Settings(home=home)).stop()
        return home.rename(self.folder / name)

    def strike(self, fault, moment, home):
        """`moment` is from 0 to 1, or HELD. Returns whether the command finished all the same."""
        with self._running_until(moment, home) as process:
            second = fault(self, home, process)
        self.finish(process, may_fail=not second)
        if second:
            self.finish(second)
        (home.parent / "ballast").unlink(missing_ok=True)
        if fault is stop_database:
            assert "Traceback" not in self.log.read_text(), self.log.read_text()
        return process.exitcode == 0

    @contextmanager
    def _running_until(self, moment, home):
        if moment != HELD:
            process = self.start(home)
            began = time.monotonic()
            process.join(moment * self.seconds)
            if not process.is_alive():
                self.seconds = time.monotonic() - began
            yield process
            return
        with holding(home, self.table) as is_awaited:
            process = self.start(home)
            eventually(lambda: is_awaited() or not process.is_alive())
            assert process.is_alive(), self.log.read_text()
            yield process


def database(home):
    """A connection that upgrades nothing."""
    return open_connection(Settings(home=home))


@contextmanager
def holding(home, table):
    """Stops writers of the table and lets readers pass. Yields a function that says whether a writer is waiting."""
    with closing(database(home)) as db:
        db.execute(f"BEGIN; LOCK TABLE {table} IN SHARE MODE")
        yield lambda: db.execute(f"SELECT FROM pg_locks WHERE relation = '{table}'::regclass AND NOT granted").rowcount


def kill_job(work, home, process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()


def kill_database(work, home, process):
    with suppress(psutil.NoSuchProcess):
        if pid := Cluster(Settings(home=home)).pid():
            server = psutil.Process(pid)
            server.suspend()
            for each in [*server.children(), server]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()


def stop_database(work, home, process):
    Cluster(Settings(home=home)).stop()


def fill_disk(work, home, process):
    ballast = home.parent / "ballast"
    try:
        with ballast.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(2**20))
    except OSError as error:
        assert error.errno == errno.ENOSPC


def run_twice(work, home, process):
    return work.start(home)


def can_mount(folder):
    mounted = subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], capture_output=True).returncode == 0
    return mounted and subprocess.run(["umount", folder]).returncode == 0
