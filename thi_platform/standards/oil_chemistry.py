"""Moisture at the oil's temperature, corrosive sulphur, additives and PCB. None sets a floor above 2."""

import numpy as np

from thi_platform.domain.findings import Finding
from thi_platform.domain.fleet import Bools, Fleet, Floats, pick
from thi_platform.domain.grades import GOOD, VERY_GOOD
from thi_platform.domain.rules import Rule
from thi_platform.domain.state import State
from thi_platform.standards.examination import Examination
from thi_platform.standards.ladder import UnitLimits

_KELVIN = 273.15
_ACTIONS = {
    Rule.WET_OIL: "Before drying, confirm the water on a sample of warm oil",
    Rule.CORROSIVE_SULPHUR: "Assess the risk from corrosive sulphur, and passivate or replace the oil",
    Rule.LOW_PASSIVATOR: "Top up the passivator",
    Rule.LOW_INHIBITOR: "Top up the inhibitor, after reclaiming the oil if it is already aged",
    Rule.PCB: "Label the unit and handle its oil as the law on PCB requires",
}


def water_in_paper(saturation_pct: Floats, celsius: Floats) -> Floats:
    """Percent by mass in aged kraft, at equilibrium with the oil: the isotherm that the dyn-H2OPO model uses."""
    scale, power = 94.232 * celsius**-0.837, 3.8175 - 0.311 * np.log(celsius)
    return 100 * (-np.log1p(-np.minimum(saturation_pct, 99) / 100) / (scale * (celsius + _KELVIN))) ** (1 / power)


def examine_oil_chemistry(fleet: Fleet, state: State, limits: UnitLimits) -> Examination:
    everyone, last = np.arange(len(fleet)), state.last

    def limit(key: str, column: int = 0) -> Floats:
        return limits.get(key, everyone, column)

    def found(rule: Rule, key: str, where: Bools, floor: int, bound: Floats | None = None, **facts: Floats) -> Finding:
        name, unit = key.partition(".")[0], np.flatnonzero(where)
        bound = limit(key) if bound is None else bound
        about = state.last_day[name][unit], last[name][unit], bound[unit], limits.source(key, unit)
        return Finding(rule, name, unit, floor, *about, facts={fact: array[unit] for fact, array in facts.items()})

    # Only the temperature at which that very sample was drawn will do.
    celsius = pick(fleet.column("oil_temperature_c"), fleet.last_row(~np.isnan(fleet.column("water_ppm"))))
    solubility = 10 ** (limit("water_ppm.solubility", 0) - limit("water_ppm.solubility", 1) / (celsius + _KELVIN))
    saturation, too_wet = 100 * last["water_ppm"] / solubility, limit("water_ppm.saturation")
    is_warm = (celsius >= limit("water_ppm.paper_from_c")) & limits.is_mineral

    has_dbds = last["dbds_ppm"] > limit("dbds_ppm.most")
    is_corrosive = last["corrosive_sulphur_verdict"] > limit("corrosive_sulphur_verdict.most")
    is_protected = last["passivator_ppm"] >= limit("passivator_ppm.least")
    is_spent = (last["passivator_ppm"] < limit("passivator_ppm.least")) & (last["passivator_ppm"] > 0)
    # Oil that was never inhibited has none to lose.
    stated, low = fleet.units["inhibited"], limit("inhibitor_pct.least")
    once_had_it = fleet.last_row(fleet.column("inhibitor_pct") >= low[fleet.unit]) >= 0
    is_inhibited = stated.isin([True]).to_numpy() | stated.isna().to_numpy() & once_had_it

    findings = [
        found(
            Rule.WET_OIL,
            "water_ppm.saturation",
            saturation > too_wet,
            GOOD,
            solubility * too_wet / 100,
            saturation=saturation,
            celsius=celsius,
            most=too_wet,
        ),
        found(Rule.CORROSIVE_SULPHUR, "dbds_ppm.most", has_dbds & ~is_protected, GOOD),
        found(Rule.CORROSIVE_SULPHUR, "corrosive_sulphur_verdict.most", is_corrosive & ~is_protected, GOOD),
        found(Rule.LOW_PASSIVATOR, "passivator_ppm.least", is_spent & ~has_dbds & ~is_corrosive, VERY_GOOD),
        found(Rule.LOW_INHIBITOR, "inhibitor_pct.least", is_inhibited & (last["inhibitor_pct"] < low), VERY_GOOD),
        found(Rule.PCB, "pcb_ppm.legal", last["pcb_ppm"] >= limit("pcb_ppm.legal"), VERY_GOOD),
    ]
    action = np.full(len(fleet), "", object)
    for rule, text in _ACTIONS.items():
        unit = np.unique(np.concatenate([finding.unit for finding in findings if finding.rule == rule]))
        action[unit] += np.where(action[unit] == "", text, ". " + text)
    columns = {
        "relative_saturation_pct": saturation.round(1),
        "water_in_paper_pct": water_in_paper(saturation, np.where(is_warm, celsius, np.nan)).round(1),
    }
    return Examination(findings, columns, action)
