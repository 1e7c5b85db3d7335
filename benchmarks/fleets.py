"""Homes that hold a simulated fleet, and timed commands in them."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import psutil

from thi_platform.hosting.cluster import Cluster
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.simulation.fleet import simulate
from thi_platform.workflows.loading import load_frame

SAMPLES = 10
LAST_SAMPLE, NEWS, AS_OF = date(2025, 11, 30), date(2025, 12, 15), date(2025, 12, 31)
THI = str(Path(sys.executable).with_name("thi"))
_UNITS_PER_FILE = 50_000


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    """With PostgreSQL's."""
    peak_mb: float
    output: str


@dataclass(frozen=True)
class Home:
    settings: Settings
    units: int
    by_cpu_time: ClassVar[bool] = False
    """A Timing's `seconds` are its `cpu_seconds`, which other work on the machine hardly moves."""

    def timed(self, *command: str | Path) -> Timing:
        """A whole process, imports and all."""
        variables = {name: value for name, value in os.environ.items() if not name.startswith("THI_")}
        started, cpu_before = time.perf_counter(), self._cpu_seconds()
        environment = variables | {"THI_HOME": str(self.settings.home)}
        with (
            psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as child,
            ThreadPoolExecutor() as pool,
        ):
            peak = pool.submit(_peak_mb, child)
            output = child.communicate()[0]
            seconds = time.perf_counter() - started
        # `thi status` reports through its exit code.
        if child.returncode and "status" not in command:
            raise RuntimeError(f"{command} failed:\n{output}")
        cpu_seconds = self._cpu_seconds() - cpu_before
        return Timing(cpu_seconds if self.by_cpu_time else seconds, cpu_seconds, peak.result(), output)

    def _cpu_seconds(self) -> float:
        """Of this process's ended children, and of the server with all of its own."""
        pid_file = Cluster(self.settings).data / "postmaster.pid"
        server = psutil.Process(int(pid_file.read_text().split()[0]))
        seconds = sum(os.times()[2:4])
        for process in (*server.children(), server):
            with suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:4])
        return seconds

    def night(self, *files: Path) -> Timing:
        return self.timed(THI, "run", *files, "--as-of", str(AS_OF))

    def full_night(self) -> Timing:
        """Every unit is scored again and its rows replaced, as after a new model."""
        self.query("UPDATE thi_data.published SET basis = '' RETURNING basis")
        self.settle()
        return self.night()

    def settle(self) -> None:
        """Does the day's vacuuming now, so that it does not compete with what is timed."""
        with connect(self.settings) as db:
            db.add_notice_handler(lambda notice: None)
            db.execute("VACUUM (ANALYZE)")

    def query(self, text: str) -> list[Any]:
        with connect(self.settings) as db:
            return db.execute(text).fetchall()

    def news_file(self, share: float, seed: int) -> Path:
        """One new sample for that share of the units."""
        count = int(self.units * share)
        numbers = np.sort(np.random.default_rng(seed).choice(self.units, count, replace=False)) + 1
        samples = simulate(count, seed, samples=1).samples
        ids = [f"SIM-{number:04}" for number in numbers]
        file = self.settings.home / "news.csv"
        samples.assign(unit_id=ids, sampled_on=NEWS).to_csv(file, index=False)
        return file


def _peak_mb(process: psutil.Process) -> float:
    """Sampled, since the kernel's own figure for a child starts from its parent's."""
    peak = 0
    with suppress(psutil.NoSuchProcess):
        while True:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    return peak / 2**20


def load(settings: Settings, frame: Any, name: str) -> None:
    report = load_frame(settings, frame, name)
    if report.error or report.refused:
        raise RuntimeError(report)


@contextmanager
def simulated_home(units: int, seed: int) -> Iterator[Home]:
    """Loaded and not yet graded, with a private cluster of its own."""
    with tempfile.TemporaryDirectory(prefix="thi-bench-") as folder:
        settings = Settings(home=Path(folder))
        try:
            for first in range(0, units, _UNITS_PER_FILE):
                count = min(_UNITS_PER_FILE, units - first)
                simulated = simulate(count, seed + first, samples=SAMPLES, end=LAST_SAMPLE, first=first + 1)
                load(settings, simulated.units, f"equipment-{first}")
                load(settings, simulated.samples, f"samples-{first}")
            home = Home(settings, units)
            home.settle()
            yield home
        finally:
            Cluster(settings).stop()
