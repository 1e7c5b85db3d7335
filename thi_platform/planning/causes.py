"""What lies behind each unit's grade: which work would cure it, and whether the evidence can be trusted with money."""

from dataclasses import dataclass
from enum import IntFlag

import numpy as np
import pandas as pd

from thi_platform.domain.components import ComponentKind, kind_of
from thi_platform.domain.findings import Texts
from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints, to_days
from thi_platform.domain.grades import MODERATE, VERY_GOOD
from thi_platform.domain.measurements import CATALOGUE, in_panel
from thi_platform.domain.rules import Rule
from thi_platform.domain.state import tdcg_by_row


class Work(IntFlag):
    """The first three are named as in the costs file."""

    OIL = 1
    BUSHINGS = 2
    TAP_CHANGER = 4
    NEW_UNIT = 8


CURES = (Work.OIL, Work.BUSHINGS, Work.TAP_CHANGER)
_BY_KIND = {ComponentKind.BUSHING: Work.BUSHINGS, ComponentKind.TAP_CHANGER: Work.TAP_CHANGER}
_BY_MEASUREMENT = dict.fromkeys(in_panel("oil"), Work.OIL) | dict.fromkeys(
    ("insulator_damage_verdict", "bushing_ct_resistance_mohm"), Work.BUSHINGS
)
_AWAITING_A_RETEST = (Rule.UNCONFIRMED_PAPER, Rule.DOUBTFUL_FURAN)
# A second result confirms the first if it is past the same limit, or at least this share of it.
CONFIRMING_SHARE = 0.5


@dataclass(frozen=True)
class Causes:
    """Every array is (units,)."""

    grade: dict[Work, Floats]
    """The grade that is due to what each kind of work would cure. The worst of them is the unit's."""
    is_fresh: dict[Work, Bools]
    """Whether one of the worst such findings is recent."""
    text: dict[Work, Texts]
    """The worst such finding, a recent one if there is one, or ''."""
    trusted_grade: Floats
    """That of NEW_UNIT, from only the findings that are recent and confirmed, or from an engineer's override."""
    trusted_text: Texts

    def grade_after(self, work: Work) -> Floats:
        return np.max([grade for cause, grade in self.grade.items() if cause not in work], axis=0)


def causes_of(fleet: Fleet, findings: pd.DataFrame, grade: Floats, overridden: Bools, fresh_from: int) -> Causes:
    """`findings` has those with a floor of 3 or worse, the worst of each unit first, and `unit` is a position."""
    unit, floor = findings["unit"].to_numpy(int), findings["floor"].to_numpy(float)
    kinds = {name: _BY_KIND.get(kind_of(name), 0) for name in findings["component"].unique()}
    by_kind = findings["component"].map(kinds).to_numpy(int)
    by_measurement = findings["measurement"].map(_BY_MEASUREMENT).fillna(int(Work.NEW_UNIT)).to_numpy(int)
    # A tap changer's oil can be treated like the tank's. A bushing is sealed.
    is_treatable = (by_kind == Work.TAP_CHANGER) & (by_measurement == Work.OIL)
    cause = np.where((by_kind > 0) & ~is_treatable, by_kind, by_measurement)
    is_fresh = to_days(findings["measured_on"]) >= fresh_from
    grade = np.nan_to_num(grade, nan=VERY_GOOD)

    def worst(chosen: Bools) -> Floats:
        floors = np.full(len(fleet), float(VERY_GOOD))
        np.maximum.at(floors, unit[chosen], floor[chosen])
        return floors

    def first_text(chosen: Bools) -> Texts:
        first, text = findings[chosen].drop_duplicates("unit"), np.full(len(fleet), "", object)
        text[first["unit"].to_numpy(int)] = first["text"].to_numpy(object)
        return text

    overall, grades, fresh, texts = worst(floor > 0), {}, {}, {}
    for work in Work:
        floors = worst(cause == work)
        # Where a model or an engineer gave a worse grade than any finding, the worst finding answers for it.
        leads = (floors == overall) & ((overall >= MODERATE) | (work is Work.NEW_UNIT))
        grades[work] = np.where(leads, grade, np.minimum(floors, grade))
        fresh[work] = (worst((cause == work) & is_fresh) == floors) & (floors >= MODERATE)
        recent = first_text((cause == work) & is_fresh & (floor == floors[unit]))
        texts[work] = np.where(recent != "", recent, first_text(cause == work))
    is_trusted = (cause == Work.NEW_UNIT) & _is_confirmed(fleet, findings, fresh_from)
    trusted = worst(is_trusted)
    is_vouched = overridden | ((trusted == overall) & (overall >= MODERATE))
    trusted = np.where(is_vouched, grades[Work.NEW_UNIT], np.minimum(trusted, grade))
    quoted = np.where(overridden & (trusted >= MODERATE), "An engineer set its grade.", first_text(is_trusted))
    return Causes(grades, fresh, texts, trusted, quoted)


def is_borne_out(results: pd.DataFrame, unit: Ints, least: Floats, fresh_from: int) -> Bools:
    """Whether two days' results of each of these units reach `least`, and one of them is recent.

    `results` has `unit`, `day` and `value`. Only the newest three days count, so that a fault of long ago does not
    vouch for one reading today.
    """
    newest = results.dropna().groupby(["unit", "day"], as_index=False)["value"].max().groupby("unit").tail(3)
    second = newest.sort_values("value", ascending=False).groupby("unit").nth(1).set_index("unit")["value"]
    recent = newest[newest["day"] >= fresh_from].groupby("unit")["value"].max()
    return np.minimum(second.reindex(unit).to_numpy(float), recent.reindex(unit).to_numpy(float)) >= least


def results_of(fleet: Fleet, name: str) -> pd.DataFrame:
    """The main tank's routine results."""
    values = tdcg_by_row(fleet) if name == "tdcg_ppm" else fleet.column(name)
    return pd.DataFrame({"unit": fleet.unit, "day": fleet.day, "value": values})


def _is_confirmed(fleet: Fleet, findings: pd.DataFrame, fresh_from: int) -> Bools:
    confirmed = np.zeros(len(findings), bool)
    for (name, component), rows in findings.groupby(["measurement", "component"]).indices.items():
        if name not in CATALOGUE or kind_of(component) in _BY_KIND:
            continue
        results = [results_of(fleet, name)] if kind_of(component) is ComponentKind.MAIN_TANK else []
        if name in fleet.others:
            own = fleet.others[fleet.others["component"] == component]
            results.append(own[["unit", "day"]].assign(value=own[name]))
        if not results:
            continue
        unit, value, limit = (findings[column].to_numpy()[rows] for column in ("unit", "value", "limit_value"))
        found = pd.concat(results)
        found = found[found["unit"].isin(unit)]
        least = np.fmin(value * CONFIRMING_SHARE, limit)
        if CATALOGUE[name].worse == "low":
            found, least = found.assign(value=-found["value"]), -np.fmax(value, limit)
        confirmed[rows] = is_borne_out(found, unit, least, fresh_from)
    return confirmed & ~findings["rule"].isin(_AWAITING_A_RETEST).to_numpy()
