"""What the standards say of each unit. The comments are those of the view thi.unit_diagnostics."""

from typing import Any

import sqlalchemy as sa

from thi_platform.domain.components import OTHER_KINDS
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES, TEST_PANELS
from thi_platform.store.tables.base import metadata
from thi_platform.store.tables.results import result_key

_CLASS = "good, fair, poor or very poor"
_VERDICT = "normal, watch or abnormal"
_ZONE = "NULL unless a fault gas is above Table 1"

# fmt: off
DESCRIBED: dict[str, tuple[Any, str]] = {
    "dga_status": (sa.SmallInteger, "The DGA status of IEEE C57.104-2019, 1 to 3. It describes gassing, not health"),
    "rise_unconfirmed": (sa.Boolean, "The levels are within Table 1, but a rise or a rate awaits a second sample"),
    "o2_n2_ratio": (sa.Double, "The newest ratio of oxygen to nitrogen"),
    "preservation": (sa.Text, "Which gas limits apply: sealed or breathing"),
    "age_band": (sa.Text, "Which gas limits apply: unknown, under 10, 10-30 or over 30 years"),
    "above_table1": (sa.Text, "The gases whose level is above Table 1"),
    "above_table2": (sa.Text, "The gases whose level is above Table 2"),
    "above_table3": (sa.Text, "The gases whose rise since the sample before is above Table 3"),
    "above_table4": (sa.Text, "The gases whose rate is above Table 4"),
    **{
        f"{gas}_year": (sa.Double, f"The rate of {CATALOGUE[gas].title}, from 3 to 6 samples over 4 to 24 months")
        for gas in (*COMBUSTIBLE_GASES, "co2_ppm")
    },
    "tdcg_ppm": (sa.Double, "Total dissolved combustible gas, from the newest result for each gas"),
    "tdcg_condition": (sa.SmallInteger, "The condition of IEEE C57.104-2008 by TDCG, 1 to 4"),
    "gassing": (sa.Text, "The fault gases that are above Table 1 and rising; NULL if none is"),
    "gassing_is_urgent": (sa.Boolean, "Acetylene is above Table 2 and rising, or the gassing has a floor of 4 or 5"),
    "gas_urgency": (sa.SmallInteger, "0 unless gassing; else 2, 3 or 4: resample in a month, a week or a day"),
    "gas_hold": (sa.Boolean, "A gas floor of 4 or 5 has fallen, without two clean samples or a clearance since"),
    "awaits_clean_sample": (sa.Boolean, "The gas is clean now, and only the hold keeps its floor at 3"),
    "duval_triangle": (sa.Text, f"Triangle 1, or 3 for other fluids: PD, D1, D2, DT, T1, T2 or T3. {_ZONE}"),
    "duval_pentagon": (sa.Text, f"The zone of Duval's pentagon 1: PD, D1, D2, T1, T2, T3 or S. {_ZONE}"),
    **{
        f"triangle_{gas}_pct": (sa.Double, f"The share of {gas.upper()} in the triangle's three gases")
        for gas in ("ch4", "c2h4", "c2h2")
    },
    **{f"pentagon_{axis}": (sa.Double, f"The {axis} coordinate of the point in the pentagon") for axis in "xy"},
    **{f"{name}_on": (sa.Date, f"The date of the sample in the {name}") for name in ("triangle", "pentagon")},
    "duval_triangle_4": (sa.Text, "Triangle 4, for PD, T1 or T2 in mineral oil: PD, S (stray), O, C (paper) or ND"),
    "duval_triangle_5": (sa.Text, "Triangle 5, for T2 or T3 in mineral oil: PD, S, O, C, T2-H, T3-H (oil alone) or ND"),
    "duval_pentagon_2": (sa.Text, "Pentagon 2, for a thermal zone in mineral oil: O, C or T3-H"),
    "co2_co_ratio": (sa.Double, "Under 3, with a fault, suggests that paper is involved"),
    "c2h2_h2_ratio": (sa.Double, "Over 2 to 3 suggests gas from the tap changer"),
    "gas_factor": (sa.Double, "Jahromi's weighted gas factor, 1 to 6, for comparison only"),
    "gas_factor_grade": (sa.SmallInteger, "The grade that the gas factor would give"),
    "voltage_class": (sa.Text, "Which oil limits apply. An unknown rating takes the lowest class"),
    "oil_class": (sa.Text, f"The worst of the oil tests: {_CLASS}"),
    "breakdown_class": (sa.Text, f"Breakdown voltage, by the newest method used: {_CLASS}"),
    "water_class": (sa.Text, f"Water: {_CLASS}"),
    "acidity_class": (sa.Text, f"Acidity: {_CLASS}"),
    "loss_class": (sa.Text, f"Dissipation factor, at the newest temperature used: {_CLASS}"),
    "ift_class": (sa.Text, f"Interfacial tension: {_CLASS}"),
    "resistivity_class": (sa.Text, f"Resistivity at 90 °C: {_CLASS}"),
    "relative_saturation_pct": (sa.Double, "The newest water result over its solubility at the oil's temperature then"),
    "water_in_paper_pct": (sa.Double, "A rough estimate from that, for mineral oil from 35 °C. It sets no floor"),
    "dp_on": (sa.Date, "The date of the result behind dp"),
    "worst_furan_ppm": (sa.Double, "The highest 2-FAL on record, or since a rewind, unless it is doubtful"),
    "dp": (sa.SmallInteger, "The paper's degree of polymerisation: the lower of the measured one and Chendong's"),
    "electrical_class": (sa.Text, f"The worst of the electrical tests: {_VERDICT}"),
    "inspection_class": (sa.Text, f"The worst of the inspections: {_VERDICT}"),
    "gas_floor": (sa.SmallInteger, "The best grade that the gases allow"),
    "oil_floor": (sa.SmallInteger, "The best grade that the oil allows"),
    "paper_floor": (sa.SmallInteger, "The best grade that the paper allows"),
    "test_floor": (sa.SmallInteger, "The best grade that the electrical tests and inspections allow"),
    "findings": (sa.Text, "Every limit that is exceeded, one a line, the worst first, each after the floor it sets"),
    "components": (sa.Text, "The components that the findings point to"),
    **{f"{panel}_sampled_on": (sa.Date, f"The date of the newest {panel} result") for panel in TEST_PANELS},
}
# fmt: on

diagnostics = sa.Table(
    "diagnostics",
    metadata,
    *result_key(),
    *(sa.Column(name, type_) for name, (type_, _) in DESCRIBED.items()),
    # For alerts: which panel can clear one, and whether things have worsened.
    *(sa.Column(f"{kind}_sampled_on", sa.Date) for kind in OTHER_KINDS),
    sa.Column("leading_panel", sa.Text),
    sa.Column("leading_component", sa.Text),
    *(sa.Column(name, sa.Date) for name in ("newest_finding_on", "worst_finding_on", "gassing_on", "abnormal_on")),
    # The findings that need a look although they do not make the unit high risk.
    *(sa.Column(name, sa.Text) for name in ("abnormal", "abnormal_panel", "abnormal_component")),
    *(sa.Column(name, sa.SmallInteger) for name in ("abnormal_floor", "abnormal_severity")),
    sa.Column("high_risk_findings", sa.SmallInteger),
    sa.Column("summed_excess", sa.Double),
    sa.Index("diagnostics_by_run", "run_id"),
)
