"""Each bushing against its own nameplate, or else its first test."""

from dataclasses import replace

import numpy as np
import pandas as pd

from thi_platform.domain.electrical import READING, Place, Test
from thi_platform.domain.findings import Finding
from thi_platform.domain.grades import BAD, GOOD, MODERATE
from thi_platform.domain.rules import Rule
from thi_platform.domain.severity import Severity
from thi_platform.standards.component_history import (
    KEY,
    History,
    Verdicts,
    as_finding,
    newest,
    past_limits,
    worst_of_each,
)
from thi_platform.standards.electrical_readings import (
    changes,
    doubtful,
    not_judged,
    readings_of,
    standing,
    with_baselines,
)
from thi_platform.standards.ladder import UnitLimits

GASES = ("h2_ppm", "ch4_ppm", "c2h6_ppm", "c2h4_ppm", "c2h2_ppm", "co_ppm", "co2_ppm")
ACTIONS = {
    GOOD: "Test {} again at the next outage",
    MODERATE: "Clean {} and test it again soon, and have a spare ready",
    BAD: "Confirm the test at once, and replace {} if the result stands",
}


def examine(history: History, limits: UnitLimits) -> Verdicts:
    readings = with_baselines(readings_of(_with_loss_as_a_reading(history)))
    readings["doubt"] = changes(readings)["doubt"].where(readings["test"] == Test.CAPACITANCE, readings["doubt"])
    findings, judged = doubtful(readings), [readings[readings["doubt"] != ""]]

    def judge(name: str, rule: Rule, measures: pd.DataFrame, *floors: int, limit: str = "", at: bool = False) -> None:
        if len(measures):
            steps = {GOOD: "watch", MODERATE: "investigate", BAD: "critical"}
            found = past_limits(measures, limits, {g: f"bushing.{limit or name}.{steps[g]}" for g in floors}, at=at)
            findings.append(as_finding(rule, name, worst_of_each(found)))
            judged.append(measures)

    def of(test: Test, mode: str) -> pd.DataFrame:
        chosen = readings[(readings["test"] == test) & (readings["mode"] == mode)]
        return standing(chosen.assign(value=chosen["reading"]))

    for mode, floors in {"C1": (MODERATE, BAD), "C2": (GOOD,)}.items():
        loss, name = of(Test.POWER_FACTOR, mode), mode.lower()
        times = loss.assign(value=loss["reading"] / loss["baseline"]).dropna(subset="value")
        judge(f"{name}_pf_times", Rule.READING_CHANGE, times, *floors, at=True)
        change = changes(of(Test.CAPACITANCE, mode)).dropna(subset="value")
        judge(f"{name}_capacitance_change_pct", Rule.READING_CHANGE, change, *floors, at=True)
        # Healthy resin-bonded paper can pass 1%, so a nameplate comes first for any bushing that may be of it.
        absolute = loss[(loss["made"] == "OIP") | loss["reference"].isna() | (mode == "C2")]
        is_bonded = (absolute["made"] == "RBP") & (mode == "C1")
        judge(f"{name}_pf_pct", Rule.READING_LIMIT, absolute[~is_bonded], *floors)
        judge(f"{name}_pf_pct", Rule.READING_LIMIT, absolute[is_bonded], *floors, limit="rbp_c1_pf_pct")
    judge("hot_collar_w", Rule.READING_LIMIT, of(Test.HOT_COLLAR, ""), MODERATE)

    # Gas from before a change of serial number is the old bushing's.
    fitted_on = _fitted_on(history, readings)
    analyses = history.analyses(GASES).join(fitted_on, on=KEY)
    analyses = analyses[~(analyses["day"] < analyses["fitted_on"])]
    findings += [*_gas_findings(analyses, limits), *not_judged(readings, pd.concat(judged))]
    return Verdicts(findings, pd.concat([rows[KEY] for rows in (*judged, analyses)]).drop_duplicates())


def _with_loss_as_a_reading(history: History) -> History:
    """A file of oil samples may give a bushing's power factor in the column of the oil's."""
    loss = history.samples.reindex(columns=["df_pct", "df_25c_pct"]).max(axis=1).dropna()
    series = Place(Test.POWER_FACTOR, mode="C1").series
    more = history.samples.loc[loss.index].assign(series=series, **{READING: loss})
    return replace(history, samples=pd.concat([history.samples, more], ignore_index=True))


def fault_named(gas: pd.DataFrame) -> np.ndarray:
    """By the ratios of IEC 60599 for bushings. The first that holds is named."""
    with np.errstate(all="ignore"):
        paper = gas["co2_ppm"] / gas["co_ppm"]
        faults = {
            "discharges": (gas["c2h2_ppm"] > gas["c2h4_ppm"]) & (gas["c2h2_ppm"] >= 1),
            "partial discharge": gas["ch4_ppm"] < 0.07 * gas["h2_ppm"],
            "overheated oil": gas["c2h4_ppm"] > gas["c2h6_ppm"],
            "overheated paper": (paper < 1) | (paper > 20),
        }
    return np.select(list(faults.values()), list(faults), "")


def _fitted_on(history: History, readings: pd.DataFrame) -> pd.Series:
    """The first test of each bushing that took another's place."""
    kept = readings.groupby(KEY)["day"].min().rename("fitted_on")
    tested = history.samples[history.samples["series"].str.contains("; serial ")].groupby(KEY)["day"].min()
    return kept[kept > tested.reindex(kept.index)]


def _gas_findings(analyses: pd.DataFrame, limits: UnitLimits) -> list[Finding]:
    if analyses.empty:
        return []
    present = analyses[analyses["counts"]].groupby(KEY)[list(GASES)].last()
    fault = pd.Series(fault_named(present), present.index, name="fault")
    findings = []
    for gas in GASES:
        rungs = {GOOD: f"bushing.{gas}.watch", BAD: f"bushing.{gas}.critical"}
        found = past_limits(newest(analyses, gas), limits, rungs).join(fault, on=KEY)
        # A bushing holds so little oil that any arcing in it needs a look.
        alert = Severity.MEDIUM if gas == "c2h2_ppm" else Severity.NONE
        findings.append(as_finding(Rule.COMPONENT_LIMIT, gas, found, alert=alert))
    return findings
