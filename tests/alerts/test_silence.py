"""Seeded histories, load orders and decisions, with one rule held throughout: no unseen danger without an alert."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from thi_platform.errors import ConflictError, NotFoundError
from thi_platform.intake.profile import Profile
from thi_platform.simulation.fleet import simulate
from thi_platform.simulation.untidy import Habits, deliveries, holdings
from thi_platform.workflows.deciding import record_decision
from thi_platform.workflows.loading import load_files
from thi_platform.workflows.responding import acknowledge_alerts, resolve_alerts

END = date(2025, 12, 31)
HABITS = Habits(weekly=0.05, monitored=0.03, degassed=0.2, late=0.3, corrected=0.15, unreadable=0.1)
# IEEE C57.104-2008's condition 3 starts here.
DANGEROUS_PPM = 9
SIGNED = ("Ann", "Checked")


@dataclass
class Acetylene:
    """A result as a file gave it. It has no `day` if its row was refused, and no `ppm` if it could not be read."""

    unit: str
    day: date | None
    ppm: float | None
    arrived: date
    is_seen: bool = False

    def needs_an_alert(self, results):
        if self.is_seen or (self.ppm is not None and self.ppm <= DANGEROUS_PPM):
            return False
        usable = [other for other in results if other.unit == self.unit and other.day and other.ppm is not None]
        since = [other for other in usable if other.arrived > self.arrived]
        if self.day is None:
            return not any(other.ppm == self.ppm or other.day > self.arrived for other in since)
        later_days = {other.day for other in usable if other.day > self.day}
        is_corrected = any(other.day == self.day for other in since)
        if self.ppm is None:
            return not (later_days or is_corrected)
        # Two later samples can prove a unit clean. A result that was corrected sets no hold.
        return len(later_days) < (1 if is_corrected else 2)


def acetylene_in(delivery, tonight):
    for row in delivery.rows.to_dict("records") if "c2h2_ppm" in delivery.rows else ():
        ppm, day = row["c2h2_ppm"], date.fromisoformat(str(row["sampled_on"])[:10])
        if pd.isna(ppm) and delivery.blank_is_zero and pd.notna(row["co2_ppm"]):
            ppm = 0
        if pd.notna(ppm):
            yield Acetylene(row["unit_id"], day if day <= END else None, None if isinstance(ppm, str) else ppm, tonight)


def act(settings, unit, results, tonight, rng):
    """Returns the results that the person saw."""
    own = [result for result in results if result.unit == unit]
    day = rng.choice([result.day or tonight for result in own])
    choice = rng.integers(5)
    with suppress(NotFoundError, ConflictError):
        if choice == 0:
            record_decision(settings, unit, "exclusion", *SIGNED, on=day)
            return [result for result in own if result.day == day]
        if choice == 1:
            until = tonight + timedelta(days=int(rng.integers(400)))
            record_decision(settings, unit, "override", *SIGNED, grade=2, until=until)
        elif choice == 2:
            record_decision(settings, unit, "clearance", *SIGNED)
        else:
            (acknowledge_alerts, resolve_alerts)[choice - 3](settings, [], *SIGNED, unit_id=unit)
        return own
    return []


@pytest.mark.parametrize("seed", [1, 2])
def test_a_dangerous_result_that_no_person_has_seen_has_an_open_alert(seed, utility, settings, tmp_path):
    rng = np.random.default_rng(seed)
    simulated = simulate(60, seed, samples=4, end=END)
    simulated.units["in_service"] = True
    arcing = (rng.random(len(simulated.samples)) < 0.3) & simulated.samples["c2h2_ppm"].notna()
    simulated.samples.loc[arcing, "c2h2_ppm"] = rng.choice([12, 30, 90, 400], arcing.sum()) + rng.random(
        arcing.sum()
    ).round(2)
    sent, results, checked = deliveries(holdings(simulated, seed, END, HABITS), seed, END, HABITS, files=5), [], 0
    for tonight in sorted({delivery.arrives_on for delivery in sent}):
        for delivery in rng.permutation([delivery for delivery in sent if delivery.arrives_on == tonight]):
            delivery.rows.to_csv(path := tmp_path / delivery.name, index=False)
            profile = Profile(decimal=".", blank_gas="not detected" if delivery.blank_is_zero else None)
            assert not load_files(settings, [path], profile)[0].error
            results += acetylene_in(delivery, tonight)
        utility.night(str(tonight))
        alerted = {
            row["unit_id"] for row in utility.query("SELECT * FROM thi.open_alerts WHERE kind <> 'sample_overdue'")
        }
        dangers = [result for result in results if result.needs_an_alert(results)]
        assert [result for result in dangers if result.unit not in alerted] == []
        checked += len(dangers)
        for unit in rng.choice(sorted(alerted & {result.unit for result in results}), 15):
            for result in act(settings, str(unit), results, tonight, rng):
                result.is_seen = True
    assert checked > 50
