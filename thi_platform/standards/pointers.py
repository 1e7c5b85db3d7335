"""What a reader should know beside the findings: the caveats, and the parts that they point to."""

from typing import Any

import numpy as np
import pandas as pd

from thi_platform.domain import parts
from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.findings import Finding, Texts, floor_of
from thi_platform.domain.fleet import Fleet
from thi_platform.domain.fluids import FLUIDS
from thi_platform.domain.grades import MODERATE
from thi_platform.domain.measurements import CATALOGUE, FAULT_GASES
from thi_platform.standards import duval
from thi_platform.standards.gas import TDCG
from thi_platform.standards.gas_limits import ACETYLENE
from thi_platform.standards.ladder import UnitLimits
from thi_platform.standards.oil import rated_kv
from thi_platform.wording.phrases import category, choose, joined

_FLUID_CAVEATS = {
    "ester": "The kind of ester is not known, so it is judged as a natural ester from soybeans.",
    "other": "Not mineral oil: mineral oil's limits are applied, and may not suit this fluid.",
}
_TAP_CHANGER_HINT = (
    "Acetylene is high against hydrogen, as when the tap changer's gas reaches the main tank: if the two share oil or "
    "a conservator, say so with tap_changer_shares_oil."
)
_VOLTAGE_CAVEAT = "No voltage rating is known, so the oil is judged by the lowest class."


def caveats_of(fleet: Fleet, limits: UnitLimits, columns: dict[str, Any], findings: list[Finding]) -> Texts:
    acetylene = floor_of(len(fleet), [finding for finding in findings if finding.measurement == ACETYLENE])
    suggests_tap_changer = columns["c2h2_h2_ratio"] > limits.get("rules.tap_changer_c2h2_h2", np.arange(len(fleet)))
    holds = {
        **{text: limits.fluid == FLUIDS.index(fluid) for fluid, text in _FLUID_CAVEATS.items()},
        _VOLTAGE_CAVEAT: np.isnan(rated_kv(fleet)) & (columns["oil_class"].codes >= 0),
        _TAP_CHANGER_HINT: (acetylene >= MODERATE) & suggests_tap_changer & ~limits.shares_oil,
    }
    unit, which = np.nonzero(np.array(list(holds.values())).T)
    return joined(len(fleet), unit, choose(list(holds), which), " ")


def parts_pointed_to(limits: UnitLimits, findings: list[Finding], columns: dict[str, Any]) -> pd.Categorical:
    by_zone = np.array([*(parts.BY_FAULT[name] for name in duval.ZONES), 0])
    figures = ("triangle", "pentagon", "triangle_4", "triangle_5", "pentagon_2")
    zones = {figure: columns[f"duval_{figure}"].codes for figure in figures}
    flags = by_zone[zones["triangle"]] | by_zone[zones["pentagon"]]
    # Stray gassing alone rules nothing out.
    typed = (flags > 0) & (flags != parts.OIL)
    by_ratio = typed & (columns["co2_co_ratio"] < limits.get("rules.paper_co2_co", np.arange(len(flags))))
    flags |= (by_ratio | np.any([zone == duval.ZONES.index("C") for zone in zones.values()], axis=0)) * parts.INSULATION
    for finding in (finding for finding in findings if finding.measurement in CATALOGUE):
        counts = (finding.column("floor") > 1) & (finding.column("component") == MAIN_TANK)
        if finding.measurement in (*FAULT_GASES, TDCG):
            counts &= ~typed[finding.unit]
        flags[finding.unit[counts]] |= CATALOGUE[finding.measurement].parts
    return category([parts.named(bits) for bits in range(1 << len(parts.Part))], flags, flags > 0)
