"""The work that findings call for. It follows from their rules, measurements and components, never from their words."""

from functools import cache

import numpy as np
import pandas as pd

from thi_platform.domain.components import ComponentKind, kind_of
from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.grades import BAD, GOOD
from thi_platform.domain.measurements import CATALOGUE, READING, in_family
from thi_platform.domain.rules import Rule
from thi_platform.domain.tasks import HIGH, LOW, ROUTINE, TEST_OF_PANEL, Task
from thi_platform.planning.schedule import Schedule, day_numbers, draft
from thi_platform.standards.unread import weighed

_CURES = {
    **dict.fromkeys(("water_ppm", *in_family("breakdown")), Task.DRY_OIL),
    **dict.fromkeys(
        ("acidity_mgkoh_g", "ift_mn_m", "colour", "resistivity_gohm_m", *in_family("loss")), Task.RECLAIM_OIL
    ),
}
_BY_RULE = {
    Rule.CORROSIVE_SULPHUR: Task.PASSIVATE_OIL,
    Rule.LOW_PASSIVATOR: Task.PASSIVATE_OIL,
    Rule.LOW_INHIBITOR: Task.INHIBIT_OIL,
    Rule.PCB: Task.REVIEW,
    Rule.NOT_JUDGED: Task.REVIEW,
}
# For figures that are worked out from results, and so are not in the catalogue.
_PANEL_OF_RULE: dict[str, str] = {
    **dict.fromkeys((Rule.TAP_CHANGER_GAS, Rule.TAP_CHANGER_RATIO, Rule.TAP_CHANGER_TREND), "gas"),
    **dict.fromkeys(
        (Rule.READING_LIMIT, Rule.READING_CHANGE, Rule.PHASE_IMBALANCE, Rule.TIP_UP, Rule.DOUBTFUL_TEST), "electrical"
    ),
}
_OF_OIL = (Rule.POOR_OIL, Rule.WET_OIL, Rule.COMPONENT_LIMIT)
_OF_PAPER = (Rule.AGED_PAPER, Rule.UNCONFIRMED_PAPER, Rule.DOUBTFUL_FURAN)
# `sampling` times the main tank's next sample from all of these together.
GAS_RULES = (
    Rule.GAS_LEVEL, Rule.FAST_GAS_RISE, Rule.PAPER_GASSING, Rule.GAS_TOTAL, Rule.GAS_HOLD, Rule.TREATED_WHILE_FAULTY,
)  # fmt: skip
# Electrical tests this recent have already looked for the fault that a high gas shows.
_ELECTRICAL_COVERS_DAYS = 182


@cache
def remedies(rule: str, measurement: str, kind: ComponentKind, floor: int, alert: int) -> tuple[tuple[Task, int], ...]:
    """Each task with its urgency. Whatever is not known here gets its test repeated, as soon as its floor demands."""
    panel = CATALOGUE[measurement].panel if measurement in CATALOGUE else _PANEL_OF_RULE.get(rule)
    panel = "electrical" if measurement == READING else panel
    test, urgency = TEST_OF_PANEL.get(panel or "", Task.REVIEW), max(floor - 1, alert, LOW)
    if rule in _BY_RULE:
        return ((_BY_RULE[Rule(rule)], urgency),)
    if rule == Rule.AGED_PAPER:
        # Paper ages over years, and no retest renews it. What cannot wait is the decision on its load.
        return ((test, LOW), (Task.REVIEW, urgency)) if floor >= BAD else ((test, LOW),)
    if rule == Rule.UNREAD and floor <= GOOD and not alert:
        # Nothing suggests that the lost result was bad, so it is worth no visit.
        return ()
    if rule == Rule.DOUBTFUL_FURAN:
        return ((test, LOW),)
    if rule in _OF_OIL and measurement in _CURES and kind != ComponentKind.BUSHING:
        # A bad sample is likelier than oil about to flash over, and a retest is quicker than a treatment.
        cure = _CURES[measurement]
        return ((test, urgency), (cure, urgency - 1)) if urgency >= HIGH else ((cure, urgency),)
    if rule in GAS_RULES:
        return ((test, alert),) * bool(alert) + ((Task.TEST_ELECTRICAL, urgency - 1),) * (floor >= BAD)
    if floor <= GOOD and not alert and panel in ("electrical", "inspection") and rule != Rule.DOUBTFUL_TEST:
        return ((test, ROUTINE),)
    if (
        floor >= BAD
        and rule != Rule.UNREAD
        and (kind != ComponentKind.MAIN_TANK or panel == "electrical")
        and test != Task.INSPECT
    ):
        return ((test, urgency), (Task.INSPECT, urgency - 1))
    return ((test, urgency),)


def alert_severities(findings: pd.DataFrame, unread: pd.DataFrame) -> Ints:
    """(findings,) of the alert that each opens. A result that could not be read has an alert of its own kind."""
    if unread.empty:
        return findings["alert"].to_numpy()
    keys = ["unit", "component", "measurement"]
    severity = weighed(unread).groupby(keys)["severity"].max().reindex(pd.MultiIndex.from_frame(findings[keys]))
    return np.where(findings["rule"] == Rule.UNREAD, severity.fillna(0), findings["alert"]).astype(int)


def from_findings(
    findings: pd.DataFrame, diagnostics: pd.DataFrame, electrical_day: Floats, schedule: Schedule, today: int
) -> pd.DataFrame:
    keys = ["rule", "measurement", "component", "floor", "alert"]
    table = [
        (*key, *remedy)
        for key in findings[keys].drop_duplicates().itertuples(index=False)
        for remedy in remedies(key.rule, key.measurement, kind_of(key.component), key.floor, key.alert)
    ]
    wanted = pd.DataFrame(table, columns=[*keys, "task", "urgency"], dtype=object).astype(findings.dtypes[keys])
    rows = findings.merge(wanted, on=keys)
    unit, task = rows["unit"].to_numpy(), rows["task"].to_numpy(object)
    since = np.nan_to_num(day_numbers(rows["measured_on"]), nan=today)
    days = schedule.days_at(rows["urgency"].to_numpy(int))

    # The paper's findings keep the date of its worst result, however often it has been tested since.
    is_retest = rows["rule"].isin(_OF_PAPER).to_numpy() & (task == Task.TEST_FURAN)
    since = np.where(is_retest, np.fmax(since, day_numbers(diagnostics["furan_sampled_on"])[unit]), since)
    watch = np.where(rows["floor"] >= BAD, schedule.watch_interval_days, schedule.gas_interval_days)
    days = np.where(is_retest & (rows["rule"] == Rule.AGED_PAPER), watch, days)

    panel = rows["measurement"].map({name: entry.panel for name, entry in CATALOGUE.items()}).to_numpy(object)
    seeks_fault = (panel == "gas") & (task == Task.TEST_ELECTRICAL)
    titles = rows["measurement"].map({name: entry.title for name, entry in CATALOGUE.items()}).to_numpy(object)
    named = np.isin(panel, ("oil", "electrical", "inspection")) & (task != Task.REVIEW)
    tests = np.where(named, titles, np.where(seeks_fault, "winding resistance, turns ratio, winding power factor", ""))
    tests[task == Task.PASSIVATE_OIL] = "passivator"
    drafts = draft(unit, task, since, days, rows["urgency"], rows["text"], rows["component"], tests)
    return drafts[~(seeks_fault & (electrical_day[unit] >= since - _ELECTRICAL_COVERS_DAYS))]
