"""A correction or a withdrawal that lifts a floor of 4 or 5 is named, and waits for a person to acknowledge it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from thi_platform.domain.grades import BAD
from thi_platform.intake.report import MOST_LISTED, FileReport
from thi_platform.settings import Settings
from thi_platform.standards.limits import Limits, load_limits
from thi_platform.store import doubts
from thi_platform.store.batches import batches
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import Keys, read_fleet
from thi_platform.wording.doubts import lifted
from thi_platform.workflows.judging import examined

_FINDING = ["unit_key", "component", "measurement"]


@dataclass
class Corrections:
    """Those of one turn at loading."""

    db: Connection
    settings: Settings
    _suspects: list[tuple[FileReport, pd.DataFrame]] = field(default_factory=list)

    @cached_property
    def limits(self) -> Limits:
        return load_limits(self.settings.limits_file)

    def suspect(self, report: FileReport, what: str, changed: pd.DataFrame) -> None:
        """Records the grave findings that may be lifted, in the transaction that changes their results.

        The bulk reader still sees them as they were. `changed` has `unit_key`, and `sampled_on` unless any finding
        of the unit may rest on what changed.
        """
        if changed.empty:
            return
        for found in self._grave(doubts.may_be_high_risk(self.db, changed["unit_key"].unique())):
            found = found.merge(changed.rename(columns={"sampled_on": "measured_on"}).drop_duplicates())
            if len(found := found.sort_values("floor", ascending=False, kind="stable").drop_duplicates(_FINDING)):
                found = found.assign(text=lifted(what, found))
                ids = doubts.add_lifts(self.db, found[[*_FINDING, "floor", "measured_on", "text"]])
                self._suspects.append((report, found.assign(lift_id=ids)))

    def confirm(self) -> None:
        """Once all is committed: forgets the findings that still stand, and names the others in their reports."""
        if not self._suspects:
            return
        keys = np.unique(np.concatenate([found["unit_key"] for _, found in self._suspects]))
        standing = pd.concat(self._grave(keys)).groupby(_FINDING)["floor"].max().rename("floor_now")
        for report, found in self._suspects:
            stands = found.join(standing, on=_FINDING)["floor_now"] >= found["floor"]
            doubts.drop_lifts(self.db, found.loc[stands, "lift_id"].tolist())
            gone = found[~stands].drop_duplicates("unit_key")
            report.floors_lifted += len(gone)
            report.lifted += (gone["unit_id"] + ": " + gone["text"]).head(MOST_LISTED).tolist()

    def _grave(self, keys: Keys) -> Iterator[pd.DataFrame]:
        # A sample may be dated tomorrow.
        as_of = self.settings.today() + timedelta(days=1)
        for batch in batches(self.db, keys):
            fleet = read_fleet(self.db, as_of, batch)
            rows = examined(fleet, self.limits, self.settings.state_window_days).rows
            yield rows[rows["floor"] >= BAD].join(fleet.units[["unit_key", "unit_id"]], on="unit")
