"""Tap changers, bushings and windings: their grades, and the results behind them."""

from thi_platform.domain.components import MAIN_TANK, ComponentKind
from thi_platform.domain.electrical import PLACE_FIELDS, READING, REFERENCE, TEMPERATURE, UNREAD_READING, Test
from thi_platform.domain.measurements import CATALOGUE, TEST_PANELS, in_panel
from thi_platform.store.usable import USABLE
from thi_platform.store.views.base import View

FEWEST_SISTERS, _HIGH_PERCENTILE, _TIMES_USUAL = 10, 90, 3
_UNIT = {"unit_id": ("u.unit_id", "The transformer")}
_COMPONENT = {"component": ("s.component", "Such as diverter or bushing H1")}
_PUBLISHED = "JOIN thi_data.units u USING (unit_key) JOIN thi_data.published p ON s.run_id <= p.run_id"
_TANK_TESTED_ON = f"greatest({', '.join(f'd.{panel}_sampled_on' for panel in TEST_PANELS)})"

# Each branch has the unit's id, so that a query for one unit reads only that unit's rows.
component_health = View(
    "component_health",
    "One row for each unit and component. An override changes the unit's grade, and none of these",
    {
        "unit_id": ("s.unit_id", "The transformer"),
        "component": ("s.component", "The main tank, or such as diverter or bushing H1"),
        "kind": ("s.kind", ", ".join(ComponentKind)),
        "grade": ("s.grade", "Its own grade, from 1 (very good) to 5; NULL if nothing could be judged"),
        "reason": ("s.reason", "Why it has that grade"),
        "action": ("s.action", "What to do about it"),
        "last_tested_on": ("s.last_tested_on", "The date of its newest sample or test"),
    },
    f"""FROM (
    SELECT unit_id, run_id, component, kind, grade, reason, action, last_tested_on
    FROM thi_data.components JOIN thi_data.units USING (unit_key) WHERE component <> '{MAIN_TANK}'
    UNION ALL
    SELECT unit_id, run_id, '{MAIN_TANK}', '{ComponentKind.MAIN_TANK}',
        CASE WHEN c.kind IS NULL THEN s.computed_grade ELSE c.grade END, coalesce(c.reason, s.reason),
        CASE WHEN c.kind IS NULL THEN s.action ELSE c.action END, {_TANK_TESTED_ON}
    FROM thi_data.scores s JOIN thi_data.diagnostics d USING (unit_key, run_id)
        LEFT JOIN (SELECT * FROM thi_data.components WHERE component = '{MAIN_TANK}') c USING (unit_key, run_id)
        JOIN thi_data.units USING (unit_key)
) s WHERE s.run_id <= (SELECT run_id FROM thi_data.published)""",
)


def _among_sisters(column: str) -> str:
    """The share of the other compartments of the model whose figure is lower."""
    sisters = f"PARTITION BY s.model, s.type, s.{column} IS NULL"
    return f"""CASE WHEN s.model IS NOT NULL AND s.{column} IS NOT NULL AND count(*) OVER ({sisters}) > {FEWEST_SISTERS}
    THEN round(100 * percent_rank() OVER ({sisters} ORDER BY s.{column}))::integer END"""


def _stands_out(column: str, least: float) -> str:
    """Against the geometric mean. Figures under `least` are all alike."""
    figure = f"CASE WHEN s.{column} IS NOT NULL THEN ln(greatest(s.{column}, {least})) END"
    usual = f"avg({figure}) OVER (PARTITION BY s.model, s.type)"
    return f"({_among_sisters(column)} >= {_HIGH_PERCENTILE} AND {figure} > {usual} + ln({_TIMES_USUAL}))"


# Sisters are ranked when the view is read, so that no unit's stored result depends on another's.
tap_changers = View(
    "tap_changers",
    "One row for each compartment of a tap changer: its newest gas, and how it stands among its sisters",
    {
        **_UNIT,
        **_COMPONENT,
        "type": ("s.type", "Which gas limits apply"),
        "model": ("s.model", "The tap changer's model, from the nameplate"),
        "grade": ("s.grade", "By its gas, its trend and its oil"),
        "gas_level": ("s.gas_level", "By levels, ratios and the backstop: 1 normal, 2 alert, 3 warning, 4 alarm"),
        "fault": ("s.fault", "From level 2, the zone of Duval's triangle 2, or of triangle 1 for a vacuum type"),
        **{
            gas: (f"s.{gas}", f"The newest {CATALOGUE[gas].title}")
            for gas in ("ch4_ppm", "c2h6_ppm", "c2h4_ppm", "c2h2_ppm")
        },
        "c2h4_c2h2_ratio": ("s.c2h4_c2h2_ratio", "Heating against arcing; NULL with too little acetylene"),
        "sisters": (
            "CASE WHEN s.model IS NOT NULL THEN count(s.gas_level) OVER (PARTITION BY s.model, s.type) "
            "- (s.gas_level IS NOT NULL)::integer END",
            "How many other compartments of this model and type have a gas result",
        ),
        **{
            f"{name}_percentile": (
                _among_sisters(column),
                f"The percentage of its sisters whose {column} is lower; NULL with fewer than {FEWEST_SISTERS}",
            )
            for name, column in {"c2h4": "c2h4_ppm", "c2h2": "c2h2_ppm", "ratio": "c2h4_c2h2_ratio"}.items()
        },
        "stands_out": (
            f"({_stands_out('c2h4_ppm', 10)} OR {_stands_out('c2h2_ppm', 2)} OR {_stands_out('c2h4_c2h2_ratio', 0.1)})"
            " IS TRUE",
            f"One of those three is above {_HIGH_PERCENTILE}% of its sisters, and {_TIMES_USUAL} times their usual",
        ),
        "last_tested_on": ("s.last_tested_on", "The date of its newest sample"),
    },
    f"FROM thi_data.components s {_PUBLISHED} WHERE s.kind = '{ComponentKind.TAP_CHANGER}'",
)

_SAMPLE = {**_UNIT, **_COMPONENT, "sampled_on": ("s.sampled_on", "The day of the sample or test")}
_FILE = {
    "file_id": ("s.file_id", "The source file in source_files"),
    "source_row": ("s.source_row", "The line or row in that file, from 1"),
}
_SAMPLES = f"""FROM (SELECT * FROM thi_data.samples s WHERE {USABLE}) s JOIN thi_data.units u USING (unit_key)
WHERE s.component <> '{MAIN_TANK}'"""

component_samples = View(
    "component_samples",
    "One row for each oil sample that counts from a tap changer or a bushing",
    _SAMPLE
    | {name: (f"s.{name}", CATALOGUE[name].description) for name in (*in_panel("gas"), *in_panel("oil"))}
    | _FILE,
    f"{_SAMPLES} AND s.{READING} IS NULL",
)

_PLACE = {
    "mode": "CH, CHL and so on, or a bushing's C1 or C2",
    "winding": "The winding, or the pair",
    "tap": "The tap position",
    "phase": "The phase, or the terminals",
    "label": "Whatever else the file calls the place",
    "kv": "The test voltage",
    "seconds": "How long the voltage had been applied",
    "serial": "The bushing's serial number",
}
_UNITS = " ".join(f"WHEN '{test}' THEN '{test.unit}'" for test in Test if test.unit)

electrical_readings = View(
    "electrical_readings",
    "One row for each reading that counts from a bushing or a winding, as it was recorded",
    {
        **_SAMPLE,
        "test": ("split_part(s.series, ';', 1)", ", ".join(Test)),
        **{
            name: (f"substring(s.series FROM '; {name} ([^;]*)')", _PLACE[name])
            for name in PLACE_FIELDS
            if name in _PLACE
        },
        "value": (f"nullif(s.{READING}, {UNREAD_READING})", "The reading; NULL if it could not be read"),
        "unit_of_measure": (f"CASE split_part(s.series, ';', 1) {_UNITS} END", "NULL for a ratio or a reactance"),
        "temperature_c": (f"s.{TEMPERATURE}", "The temperature at which the value holds"),
        "is_reference": (f"s.series LIKE '%; role {REFERENCE}%'", "Whether it is a nameplate or factory value"),
        **_FILE,
    },
    f"{_SAMPLES} AND s.{READING} IS NOT NULL",
)

VIEWS = [component_health, tap_changers, component_samples, electrical_readings]
