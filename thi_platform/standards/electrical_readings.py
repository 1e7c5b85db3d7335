"""Electrical readings with their places and baselines, for the examiners of bushings and windings."""

from dataclasses import astuple

import numpy as np
import pandas as pd

from thi_platform.domain.electrical import PLACE_FIELDS, READING, REFERENCE, TEMPERATURE, UNREAD_READING, Place, Test
from thi_platform.domain.findings import Finding
from thi_platform.domain.grades import MODERATE, VERY_GOOD
from thi_platform.domain.rules import Rule
from thi_platform.standards.component_history import KEY, History, as_finding, worst_of_each

SPOT = [*KEY, "test", "mode", "winding", "tap", "phase", "label", "seconds"]
"""A later reading at the same spot replaces an earlier one, whatever the test voltage."""
# What is physically possible, like the bounds in the catalogue. Paper in oil never has a power factor under 0.05%:
# such a figure is a fraction, or a faulty guard connection.
_POSSIBLE = {Test.POWER_FACTOR: (0.05, 100), Test.POLARISATION: (0.1, 50), Test.HOT_COLLAR: (0, 100)}
_POSITIVE, _ANY = (1e-12, 1e9), (-1000, 1000)
ABSURD_TIMES = 5
"""A reading this many times its baseline or its neighbours is a slip of the decimal mark or of the unit."""


def readings_of(history: History) -> pd.DataFrame:
    """One row a reading, oldest first, with the fields of its Place and these:

    `reading`, `celsius`, the nameplate's `reference` and `reference_celsius`, and `doubt`, which is '' or its cause.
    """
    samples = history.samples.reindex(columns=[*KEY, "series", "day", "counts", READING, TEMPERATURE])
    samples = samples[samples[READING].notna()].rename(columns={READING: "reading", TEMPERATURE: "celsius"})
    codes, series = pd.factorize(samples["series"])
    places = pd.DataFrame([astuple(Place.of(text)) for text in series], columns=PLACE_FIELDS, dtype="str")
    rows = samples.join(places.take(codes).set_axis(samples.index)).sort_values("day", kind="stable")
    rows = _since_the_last_serial(rows)
    stated = rows["made"].mask(rows["made"] == "")
    rows["made"] = stated.groupby([rows[name] for name in KEY]).transform("last").fillna("")
    possible = [_ANY if test.endswith("deviation") else _POSSIBLE.get(test, _POSITIVE) for test in places["test"]]
    low, high = np.array(possible).reshape(-1, 2)[series.get_indexer(rows["series"])].T
    rows["doubt"] = np.where(rows["reading"].between(low, high), "", "impossible")
    rows.loc[rows["reading"] == UNREAD_READING, ["reading", "doubt"]] = np.nan, "unread"
    is_reference = rows["role"] == REFERENCE
    return _with_references(rows[~is_reference], rows[is_reference & (rows["doubt"] == "")])


def _since_the_last_serial(rows: pd.DataFrame) -> pd.DataFrame:
    """Another serial number in the same position is another bushing."""
    component = [rows[name] for name in KEY]
    serial = rows["serial"].str.replace(r"[^0-9A-Z]|^0+", "", regex=True)
    serial = serial.mask(serial == "")
    present = serial.groupby(component).transform("last")
    is_another = serial.notna() & (serial != present)
    last_of_another = rows["day"].where(is_another).groupby(component).transform("max")
    fitted_on = (
        rows["day"].where((serial == present) & ~(rows["day"] < last_of_another)).groupby(component).transform("min")
    )
    return rows[last_of_another.isna() | (~is_another & (rows["day"] >= fitted_on))].copy()


def _with_references(readings: pd.DataFrame, references: pd.DataFrame) -> pd.DataFrame:
    """The newest that was given for the spot, or else for its tap as a whole."""
    found = pd.DataFrame(np.nan, readings.index, ["reading", "celsius"])
    for unstated in ((), ("phase",), ("phase", "winding")):
        keys = [name for name in SPOT if name not in unstated]
        general = references[(references[list(unstated)] == "").all(axis=1)].drop_duplicates(keys, keep="last")
        if len(general):
            matched = readings[keys].join(general.set_index(keys)[found.columns], on=keys)
            found = found.where(found["reading"].notna(), matched[found.columns], axis=0)
    return readings.assign(reference=found["reading"], reference_celsius=found["celsius"])


def with_baselines(readings: pd.DataFrame) -> pd.DataFrame:
    """Adds `baseline`: the reference, or else the spot's first sound reading, whose day is then `baseline_day`."""
    sound = readings[["reading", "day"]].where(readings["doubt"] == "", axis=0)
    first = sound.groupby([readings[name] for name in SPOT]).transform("first")
    first = first.where((first["day"] < readings["day"]) & readings["reference"].isna(), axis=0)
    return readings.assign(baseline=readings["reference"].fillna(first["reading"]), baseline_day=first["day"])


def changes(readings: pd.DataFrame) -> pd.DataFrame:
    """`value` is the size of each reading's change from its baseline, in percent. One that is absurd is in doubt."""
    times = readings["reading"] / readings["baseline"]
    is_absurd = (readings["doubt"] == "") & ((times >= ABSURD_TIMES) | (times <= 1 / ABSURD_TIMES))
    return readings.assign(value=(100 * (times - 1)).abs(), doubt=readings["doubt"].mask(is_absurd, "far"))


def latest(rows: pd.DataFrame, spot: list[str] = SPOT) -> pd.DataFrame:
    rows = rows[rows["counts"]]
    return rows[rows["day"] == rows.groupby(spot)["day"].transform("max")]


def standing(measures: pd.DataFrame, spot: list[str] = SPOT) -> pd.DataFrame:
    """The newest sound `value` at each spot. A doubtful reading does not replace the one before it."""
    return latest(measures[(measures["doubt"] == "") & measures["value"].notna()], spot)


def doubtful(readings: pd.DataFrame) -> list[Finding]:
    """For each test, the spots whose newest reading cannot be right."""
    found = latest(readings).query("doubt != ''").assign(floor=MODERATE, excess=0.0)
    return [
        as_finding(Rule.DOUBTFUL_TEST, _column_name(str(test)), worst_of_each(rows.assign(value=rows["reading"])))
        for test, rows in found.groupby("test")
    ]


def not_judged(readings: pd.DataFrame, judged: pd.DataFrame) -> list[Finding]:
    """Tests of which no reading had anything to be compared with."""
    keys = [*KEY, "test"]
    # A first capacitance is the baseline of the next, and there is nothing to do about it.
    tests = readings[
        readings["counts"] & (readings["doubt"] == "") & (readings["test"] != Test.CAPACITANCE)
    ].drop_duplicates(keys, keep="last")
    left = tests[~pd.MultiIndex.from_frame(tests[keys]).isin(pd.MultiIndex.from_frame(judged[keys]))]
    return [
        as_finding(Rule.NOT_JUDGED, _column_name(str(test)), rows[[*keys, "day"]], floor=VERY_GOOD)
        for test, rows in left.groupby("test")
    ]


def _column_name(test: str) -> str:
    return test.replace(" ", "_").replace("-", "_")
