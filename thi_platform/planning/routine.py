"""Tests that fall due by the calendar alone."""

import numpy as np
import pandas as pd

from thi_platform.domain.components import MAIN_TANK, ComponentKind, kind_of
from thi_platform.domain.fleet import Fleet, Floats
from thi_platform.domain.measurements import READING, Panel, in_panel
from thi_platform.domain.tasks import ROUTINE, TEST_OF_PANEL
from thi_platform.planning.schedule import Schedule, day_numbers, draft
from thi_platform.wording.phrases import choose

ROUTINE_OIL_TESTS = "water, breakdown, acidity"


def oil_and_furan(diagnostics: pd.DataFrame, gas: pd.DataFrame, schedule: Schedule) -> list[pd.DataFrame]:
    """A test that a unit has never had goes with its next gas sample."""
    drafts = []
    for panel, interval, tests in (
        ("oil", schedule.oil_interval_days, ROUTINE_OIL_TESTS),
        ("furan", schedule.furan_interval_days, ""),
    ):
        if interval:
            last = day_numbers(diagnostics[f"{panel}_sampled_on"])
            never = np.isnan(last)
            since, days = np.where(never, gas["since"], last), np.where(never, gas["days"], interval)
            why = choose(["Routine.", f"No {panel} result is on record."], never)
            drafts.append(draft(gas["unit"], TEST_OF_PANEL[panel], since, days, ROUTINE, why, tests=tests))
    return drafts


def components(fleet: Fleet, schedule: Schedule) -> list[pd.DataFrame]:
    """Tap changers, bushings and windings come round again once they have had a first test."""
    drafts = []
    intervals: dict[Panel, int] = {"gas": schedule.gas_interval_days, "electrical": schedule.electrical_interval_days}
    for panel, interval in intervals.items():
        last = _last_tested(fleet, panel)
        if panel == "gas":
            last = last[
                last["component"].map({n: kind_of(n) for n in last["component"].unique()}) == ComponentKind.TAP_CHANGER
            ]
        if interval and len(last):
            drafts.append(
                draft(last["unit"], TEST_OF_PANEL[panel], last["day"], interval, ROUTINE, "Routine.", last["component"])
            )
    return drafts


def last_electrical_test(fleet: Fleet, diagnostics: pd.DataFrame) -> Floats:
    """(units,) the day of the newest electrical test of the main tank or of a winding."""
    days, last = day_numbers(diagnostics["electrical_sampled_on"]), _last_tested(fleet, "electrical")
    windings = last[last["component"].str.startswith(ComponentKind.WINDING)]
    np.fmax.at(days, windings["unit"].to_numpy(), windings["day"].to_numpy(float))
    return days


def _last_tested(fleet: Fleet, panel: Panel) -> pd.DataFrame:
    """`unit`, `component` and `day`, for the components other than the main tank."""
    others, names = fleet.others, [*in_panel(panel), READING] if panel == "electrical" else in_panel(panel)
    tested = others.filter(names).notna().any(axis=1) & (others["component"] != MAIN_TANK)
    return others[tested].groupby(["unit", "component"], as_index=False)["day"].max()
