"""A night is disturbed while a reader polls the views.

The reader must see only the old results or the new ones. One plain `thi run` afterwards must succeed and leave every
view as an undisturbed night does.
"""

import threading
from contextlib import contextmanager, suppress
from datetime import date, timedelta

import psycopg

from tests.ops.faults.harness import LASTING, Work, fill_disk, fingerprints, run_twice
from thi_platform.errors import ThiError
from thi_platform.hosting.cluster import Cluster
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.simulation.fleet import simulate

TONIGHT = date(2024, 6, 1)
# They change in one transaction.
RESULTS = (
    "fleet_health", "unit_inputs", "unit_diagnostics", "findings", "health_history", "open_alerts", "alert_history",
    "unit_outlook", "work_list", "component_health",
)  # fmt: skip


class Night(Work):
    # There the run has swapped its scores in, and not yet written its alerts.
    table = "thi_data.alerts"

    def __init__(self, folder, files, as_of, before=None):
        super().__init__(folder, ["run", *map(str, files), "--as-of", str(as_of)], before and before.after)
        self.old = {view: before.new[view] if before else None for view in RESULTS}
        with self.home() as home:
            # The first process waits for the imports.
            self.finish(self.start(home, ["--version"]))
            self.undisturbed(home)
            self.new = self.state(home)
            self.after = self.keep(home, f"after {as_of}")
        assert all(self.new[view] != self.old[view] for view in RESULTS), "the night must change every view"

    def state(self, home):
        with connect(Settings(home=home)) as db:
            return fingerprints(db, LASTING)

    def trial(self, fault, moment):
        """Returns how far the run got, and how many reads were checked."""
        with self.home(own_disk=fault is fill_disk) as home, reading(home) as seen:
            reached = "finished" if self.strike(fault, moment, home) else self._progress(home)
            if reached in ("no database yet", "not loaded"):
                # That is a whole night too, so the moments keep up with the machine's load.
                self.undisturbed(home)
            elif fault is not run_twice:
                self.finish(self.start(home))
            state = self.state(home)
            with connect(Settings(home=home)) as db:
                assert not db.execute("SELECT FROM thi_data.runs WHERE status = 'running'").rowcount
        assert state == self.new, f"these differ: {[view for view in state if state[view] != self.new[view]]}"
        whole = (self.old, {view: self.new[view] for view in RESULTS})
        for each in seen:
            assert each in whole, f"a reader saw a mixture: {each}"
        return reached, len(seen)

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
