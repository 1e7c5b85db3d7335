"""What is known of each unit on the day of its newest sample: the measured and derived values, and the gaps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from thi_platform.domain.fleet import DAYS_PER_YEAR, Bools, Fleet, Floats, pick
from thi_platform.domain.measurements import COMBUSTIBLE_GASES, FAULT_GASES, NAMES

# Over a shorter span, laboratory scatter swamps the rate.
SHORTEST_RATE_SPAN_DAYS = 7
# Ages are rounded, and some count from commissioning.
AGE_TOLERANCE_YEARS = 3


@dataclass(frozen=True)
class State:
    """Every array is (units,), and every mapping has every measurement. NaN is unknown."""

    day: Floats
    """The day of the newest sample."""
    value: dict[str, Floats]
    """Measured within the window before `day`, or derived."""
    derived: dict[str, Bools]
    last: dict[str, Floats]
    """The newest measured value, however old."""
    last_day: dict[str, Floats]
    gas_day: Floats
    """The day of the newest result for a fault gas or TDCG."""


def summed_gases(value_of: Callable[[str], Floats]) -> Floats:
    """TDCG, from a way to get each of its gases."""
    return np.sum([value_of(gas) for gas in COMBUSTIBLE_GASES], axis=0)


def tdcg_by_row(fleet: Fleet) -> Floats:
    return sample_tdcg(fleet.column)


def sample_tdcg(column: Callable[[str], Floats]) -> Floats:
    """(rows,) the sum of the six gases where a sample has them all, else the TDCG that it reports."""
    # Where the two disagree, the higher is the safe reading.
    return np.fmax(summed_gases(column), column("tdcg_ppm"))


def current_state(fleet: Fleet, window_days: int) -> State:
    day = pick(fleet.day, fleet.last_row(fleet.is_sample))
    unknown, never = np.full(len(fleet), np.nan), np.zeros(len(fleet), bool)
    value, last, last_day = (dict.fromkeys(NAMES, unknown) for _ in range(3))
    derived = dict.fromkeys(NAMES, never)
    for name in fleet.values.keys() & NAMES:
        row = fleet.last_row(~np.isnan(fleet.values[name]))
        last[name], last_day[name] = pick(fleet.values[name], row), pick(fleet.day, row)
        value[name] = np.where(day - last_day[name] <= window_days, last[name], np.nan)

    def derive(name: str, result: Floats, overrules: Bools = never) -> None:
        derived[name] = ~np.isnan(result) & (np.isnan(value[name]) | overrules)
        value[name] = np.where(derived[name], result, value[name])

    total = summed_gases(value.__getitem__)
    oldest_part = np.min([last_day[gas] for gas in COMBUSTIBLE_GASES], axis=0)
    derive("tdcg_ppm", total, overrules=(oldest_part > last_day["tdcg_ppm"]) | (total > value["tdcg_ppm"]))

    rate, rate_day = _tdcg_rate(fleet)
    rate = np.where(day - rate_day <= window_days, rate, np.nan)
    derive("tdcg_rate_ppm_day", rate, overrules=rate_day > last_day["tdcg_rate_ppm_day"])

    # A unit is taken to have been built in the middle of its year.
    from_nameplate = 1970 + day / DAYS_PER_YEAR - (fleet.units["year_built"].to_numpy(float, na_value=np.nan) + 0.5)
    from_record = last["age_years"] + (day - last_day["age_years"]) / DAYS_PER_YEAR
    # An export often gives every sample the age that the unit had on the day of the export.
    is_wrong = np.abs(from_record - from_nameplate) > AGE_TOLERANCE_YEARS
    age = np.where(np.isnan(from_record) | is_wrong, from_nameplate, from_record)
    derive("age_years", np.maximum(age, 0), overrules=is_wrong)

    gas_day = np.fmax.reduce([last_day[gas] for gas in (*FAULT_GASES, "tdcg_ppm")])
    return State(day, value, derived, last, last_day, gas_day)


def _tdcg_rate(fleet: Fleet) -> tuple[Floats, Floats]:
    """The slope to the newest TDCG from the last one at least a week before it, and the newest's day."""
    tdcg = tdcg_by_row(fleet)
    known = ~np.isnan(tdcg) & (fleet.day >= fleet.last_event("degassing", "oil_change")[fleet.unit])
    newest = fleet.last_row(known)
    newest_day = pick(fleet.day, newest)
    earlier = fleet.last_row(known & (fleet.day <= newest_day[fleet.unit] - SHORTEST_RATE_SPAN_DAYS))
    return (pick(tdcg, newest) - pick(tdcg, earlier)) / (newest_day - pick(fleet.day, earlier)), newest_day
