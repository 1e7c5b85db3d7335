"""From the readings of a winding test to the figures that have limits. Each measure keeps the reading behind it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from thi_platform.domain.electrical import STANDARD_TEMPERATURE_C, Test
from thi_platform.domain.rules import Rule
from thi_platform.standards.component_history import Measure
from thi_platform.standards.electrical_readings import ABSURD_TIMES, SPOT, changes, standing, with_baselines

_ALL_PHASES = [name for name in SPOT if name != "phase"]
_ONE_TEST = [*_ALL_PHASES, "day", "kv", "repeat"]
# No fault moves a ratio this far and leaves a transformer that can be tested.
_ABSURD_RATIO_PCT = 25
# Resistance is proportional to the temperature plus this.
_COPPER, _ALUMINIUM = 234.5, 225.0
# Where a temperature was not recorded, it is taken as whichever in this span puts the reading in the best light.
_ANY_TEST_C, _ANY_FACTORY_C = (0, 75), (20, 85)
_MIDDLE_PHASE = {"ABC": "B", "UVW": "V", "RST": "S", "BRY": "Y", "123": "2"}


def measures_of(readings: pd.DataFrame) -> tuple[list[Measure], pd.DataFrame]:
    """Also the readings again, with the doubts that only a comparison could raise."""
    measures, checked = list[Measure](), [readings.iloc[:0]]
    for test, rows in with_baselines(readings).groupby("test"):
        rows = _with_doubts(rows, Test(str(test)))
        measures += _BY_TEST[Test(str(test))](rows)
        checked.append(rows)
    return [measure for measure in measures if len(measure.rows)], pd.concat(checked)


def at_temperature(ohms: pd.Series, celsius: pd.Series, wanted: pd.Series, made: pd.Series) -> pd.Series:
    constant = np.where(made == "aluminium", _ALUMINIUM, _COPPER)
    return ohms * (wanted + constant) / (celsius + constant)


def _with_doubts(rows: pd.DataFrame, test: Test) -> pd.DataFrame:
    if test in (Test.CAPACITANCE, Test.REACTANCE, Test.RESISTANCE):
        baseline = rows["reference"] if test == Test.RESISTANCE else rows["baseline"]
        rows = rows.assign(doubt=changes(rows.assign(baseline=baseline))["doubt"])
    if test not in (Test.TURNS_RATIO, Test.RESISTANCE, Test.REACTANCE):
        return rows
    is_sound, is_ratio = rows["doubt"] == "", test == Test.TURNS_RATIO
    most = 1 + _ABSURD_RATIO_PCT / 100 if is_ratio else ABSURD_TIMES
    apart = np.abs(np.log(rows["reading"].where(is_sound) / _of_phases(rows, "median")))
    doubts = {"apart": apart > np.log(most)}
    if is_ratio:
        off = np.abs(np.log(rows["reading"].where(is_sound) / rows["reference"]))
        doubts |= {"root three": np.abs(off - np.log(3) / 2) < 0.02, "far": off > np.log(most)}
    return rows.assign(doubt=np.select(list(doubts.values()), list(doubts), rows["doubt"].to_numpy(str)))


def _of_phases(rows: pd.DataFrame, figure: str) -> pd.Series:
    """A figure of the sound readings of all phases in one test at one tap. NaN unless there are two or more."""
    sound = rows["reading"].where((rows["doubt"] == "") & (rows["phase"] != ""))
    # A reading between two lines spans two phases, and is no match for one to the neutral.
    groups = sound.groupby([*(rows[name] for name in _ONE_TEST), rows["phase"].str.contains("[N0]")])
    return groups.transform(figure).where(sound.notna() & (groups.transform("count") > 1))


def _as_read(name: str, rows: pd.DataFrame) -> Measure:
    return Measure(name, Rule.READING_LIMIT, standing(rows.assign(value=rows["reading"].abs())))


def _between_phases(name: str, rows: pd.DataFrame, value: pd.Series, against: pd.Series) -> Measure:
    """The phase that is furthest from the others stands for its tap."""
    rows = rows.assign(value=value, baseline=against, apart=(rows["reading"] - _of_phases(rows, "median")).abs())
    found = standing(rows, _ALL_PHASES).sort_values(["value", "apart"], kind="stable")
    return Measure(name, Rule.PHASE_IMBALANCE, found.drop_duplicates(_ALL_PHASES, keep="last"))


def _power_factor(rows: pd.DataFrame) -> Iterator[Measure]:
    yield _as_read("winding_pf_pct", rows)
    kv = pd.to_numeric(rows["kv"]).where(rows["doubt"] == "")
    ordered = rows.assign(volts=kv).dropna(subset="volts").sort_values("volts", kind="stable")
    lowest = ordered.groupby([*SPOT, "day"])[["reading", "volts"]].transform("first")
    rise = (ordered["reading"] - lowest["reading"]).where(ordered["volts"] > lowest["volts"])
    tip_up = ordered.assign(value=rise, baseline=lowest["reading"], lowest_kv=lowest["volts"])
    yield Measure("tip_up_pct", Rule.TIP_UP, standing(tip_up))


def _capacitance(rows: pd.DataFrame) -> Iterator[Measure]:
    yield Measure("capacitance_change_pct", Rule.READING_CHANGE, standing(changes(rows)))


def _ratio(rows: pd.DataFrame) -> Iterator[Measure]:
    name = "turns_ratio_deviation_pct"
    yield Measure(
        name, Rule.READING_CHANGE, standing(changes(rows.assign(baseline=rows["reference"], baseline_day=np.nan)))
    )
    # A wrong calculated ratio is no reason to doubt that the phases differ.
    rows = rows.assign(doubt=rows["doubt"].replace(["root three", "far"], ""))
    middle = _of_phases(rows, "median")
    other = (2 * middle - rows["reading"]).where(_of_phases(rows, "count") == 2, middle)
    yield _between_phases(name, rows, (100 * (rows["reading"] / other - 1)).abs(), other)


def _resistance(rows: pd.DataFrame) -> Iterator[Measure]:
    # The phases of one test share a temperature, so their spread needs no correction.
    mean = _of_phases(rows, "mean")
    spread = 100 * (_of_phases(rows, "max") - _of_phases(rows, "min")) / mean
    yield _between_phases("resistance_spread_pct", rows, spread, mean)
    ohms, celsius, wanted = rows["reading"], rows["celsius"], rows["reference_celsius"]
    least, most = (
        at_temperature(ohms, celsius.fillna(test), wanted.fillna(factory), rows["made"])
        for test, factory in zip(_ANY_TEST_C[::-1], _ANY_FACTORY_C, strict=True)
    )
    corrected = rows["reference"].clip(least, most)
    found = rows.assign(corrected=corrected, baseline=rows["reference"], baseline_day=np.nan)
    found["value"] = (100 * (corrected / rows["reference"] - 1)).abs()
    yield Measure("resistance_change_pct", Rule.READING_CHANGE, standing(found))


def _excitation(rows: pd.DataFrame) -> Iterator[Measure]:
    """The middle limb has a shorter path, and draws less. Only the outer two should agree."""
    rows = rows[(rows["doubt"] == "") & (rows["phase"] != "")]
    groups = [rows[name] for name in _ONE_TEST]
    limb = rows["phase"].str.replace(r"-?(N|[HXY]0|\dN)$|^[HXY](?=\d)|^\d(?=[UVW])", "", regex=True)
    is_middle = pd.Series(False, rows.index)
    for limbs, middle in _MIDDLE_PHASE.items():
        is_middle |= (
            (limb == middle) & limb.isin(list(limbs)).groupby(groups).transform("all") & _tells(limb, groups, limbs)
        )
    # Terminals of a delta do not say which limb is the middle one, so there the odd one out is taken for it.
    is_unnamed = ~is_middle.groupby(groups).transform("any") & (_of_phases(rows, "count") == 3)
    apart = (rows["reading"] - _of_phases(rows, "median")).abs()
    is_middle |= is_unnamed & (apart.groupby(groups).rank(method="first") == 3)
    outer = rows[~is_middle]
    mean = _of_phases(outer, "mean")
    value = 100 * (_of_phases(outer, "max") - _of_phases(outer, "min")) / mean
    is_higher = outer["reading"] >= mean
    yield _between_phases("excitation_deviation_pct", outer, value.where(is_higher), 2 * mean - outer["reading"])


def _tells(limb: pd.Series, groups: list[pd.Series], limbs: str) -> pd.Series:
    """B is the middle of A, B and C, and the end of R, Y and B."""
    return limb.isin(list(limbs.replace("B", ""))).groupby(groups).transform("any")


def _reactance(rows: pd.DataFrame) -> Iterator[Measure]:
    name = "impedance_deviation_pct"
    # The nameplate's figure is the three-phase equivalent, from which a single phase may rightly differ.
    own = with_baselines(rows.assign(reference=rows["reference"].where(rows["phase"] == "")))
    yield Measure(name, Rule.READING_CHANGE, standing(changes(own)))
    mean = _of_phases(rows, "mean")
    yield _between_phases(name, rows, (100 * (rows["reading"] / mean - 1)).abs(), mean)


def _insulation(rows: pd.DataFrame) -> Iterator[Measure]:
    """It halves with every 10 °C."""
    corrected = rows["reading"] * 2 ** ((rows["celsius"].fillna(STANDARD_TEMPERATURE_C) - STANDARD_TEMPERATURE_C) / 10)
    rows = rows.assign(value=corrected, corrected=corrected)
    at_a_minute = rows[rows["seconds"].isin(("", "60"))].assign(seconds="")
    is_core = at_a_minute["winding"].str.contains("core")
    yield Measure("insulation_resistance_mohm", Rule.READING_LIMIT, standing(at_a_minute[~is_core]))
    yield Measure("core_resistance_mohm", Rule.READING_LIMIT, standing(at_a_minute[is_core]))
    keys = [*SPOT, "day", "repeat"]
    first = at_a_minute[at_a_minute["doubt"] == ""].drop_duplicates(keys)[[*keys, "reading"]]
    both = rows[rows["seconds"] == "600"].assign(seconds="").merge(first, on=keys, suffixes=("", "_first"))
    index = both["reading"] / both["reading_first"]
    both = both.assign(test=Test.POLARISATION.value, reading=index, corrected=np.nan, celsius=np.nan)
    yield _as_read("polarisation_index", both)


_BY_TEST = {
    Test.POWER_FACTOR: _power_factor,
    Test.CAPACITANCE: _capacitance,
    Test.TURNS_RATIO: _ratio,
    Test.RESISTANCE: _resistance,
    Test.EXCITATION: _excitation,
    Test.REACTANCE: _reactance,
    Test.INSULATION: _insulation,
    Test.HOT_COLLAR: lambda rows: [],
    Test.POLARISATION: lambda rows: [_as_read("polarisation_index", rows)],
    Test.RATIO_DEVIATION: lambda rows: [_as_read("turns_ratio_deviation_pct", rows)],
    Test.EXCITATION_DEVIATION: lambda rows: [_as_read("excitation_deviation_pct", rows)],
    Test.IMPEDANCE_DEVIATION: lambda rows: [_as_read("impedance_deviation_pct", rows)],
}
