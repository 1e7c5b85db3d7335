"""CNAIM's inputs, taken from a fleet's nameplates, samples and recorded work."""

import numpy as np
import pandas as pd

from thi_platform.domain.components import MONITOR, ROUTINE, ComponentKind, kind_of
from thi_platform.domain.fleet import DAYS_PER_YEAR, Fleet, Floats, pick
from thi_platform.domain.fluids import OWN_OIL_LIMITS
from thi_platform.domain.measurements import FAULT_GASES, in_family
from thi_platform.domain.nameplate import NAMEPLATE
from thi_platform.domain.risk_items import RISK_ITEMS
from thi_platform.planning.cnaim.oil import gas_score
from thi_platform.planning.cnaim.terms import Inputs

_ITEMS = ("rated_kv", "secondary_kv", "rated_mva", "year_built", *(item.name for item in RISK_ITEMS))
# CNAIM's bins suit IEC 60156. The ASTM methods read lower, and would condemn good oil.
_BREAKDOWN = ("bdv_kv", "bdv_iec60156_kv")
_OIL_COLUMNS = {"water_ppm": ("water_ppm",), "acidity_mgkoh_g": ("acidity_mgkoh_g",), "bdv_kv": _BREAKDOWN}


def inputs_of(fleet: Fleet, year: int) -> Inputs:
    """Ages are whole years, as they stand throughout the calendar year `year`."""
    known = {name: _as_numbers(fleet.units[name]) for name in _ITEMS if fleet.units[name].notna().any()}
    plate = Inputs(len(fleet), known | {"is_mineral": (fleet.units["fluid"] == "mineral").to_numpy(float)})
    inputs = plate.changed(**_ages(fleet, plate, year), **_gas(fleet), **_oil(fleet), **_tap_oil(fleet))
    # A healthy ester or silicone holds many times the water of mineral oil.
    mineral_only = inputs.known.keys() & {"water_ppm", "acidity_mgkoh_g", "tap_water_ppm", "tap_acidity_mgkoh_g"}
    is_unlike = fleet.units["fluid"].isin(OWN_OIL_LIMITS).to_numpy(bool)
    return inputs.changed(**{name: np.where(is_unlike, np.nan, inputs[name]) for name in mineral_only})


def _as_numbers(column: pd.Series) -> Floats:
    item = NAMEPLATE[str(column.name)]
    if item.kind != "choice":
        return column.to_numpy(float, na_value=np.nan)
    codes, words = pd.factorize(column)
    return np.array([*map(list(item.choices).index, words), np.nan])[codes]


def _year_of(day: Floats) -> Floats:
    """NaN for a day that is NaN or infinite."""
    is_known = np.isfinite(day)
    years = np.where(is_known, day, 0).astype("M8[D]").astype("M8[Y]").astype(int) + 1970
    return np.where(is_known, years, np.nan)


def _ages(fleet: Fleet, plate: Inputs, year: int) -> dict[str, Floats]:
    """A rewind makes the main transformer new, and a replacement the tap changer (T217)."""
    row = fleet.last_row(~np.isnan(fleet.column("age_years")))
    built = plate.filled("year_built", _year_of(pick(fleet.day, row)) - pick(fleet.column("age_years"), row))
    wound = np.fmax(built, _year_of(fleet.last_event("rewind")))
    renewed = np.full(len(fleet), -np.inf)
    events = _of_tap_changers(fleet.other_events[fleet.other_events["kind"] == "replacement"])
    np.maximum.at(renewed, events["unit"].to_numpy(), events["day"].to_numpy())
    tap_built = np.fmax(plate.filled("tap_year_built", built), _year_of(renewed))
    return {"year_built": wound, "age": np.maximum(year - wound, 0), "tap_age": np.maximum(year - tap_built, 0)}


def _gas(fleet: Fleet) -> dict[str, Floats]:
    """The newest sample stands until there is another, but is not compared with one from before a degassing."""
    counts = fleet.day >= fleet.last_event("rewind")[fleet.unit]
    counts &= np.any([~np.isnan(fleet.column(gas)) for gas in FAULT_GASES], axis=0)
    # CNAIM scores laboratory samples. A monitor stands in where there has been none for a year.
    by_monitor = fleet.column(MONITOR) == 1
    sampled, read = (pick(fleet.day, fleet.last_row(counts & rows)) for rows in (~by_monitor, by_monitor))
    counts &= by_monitor == (np.isnan(sampled) | (read > sampled + DAYS_PER_YEAR))[fleet.unit]
    newest = fleet.last_row(counts)
    treated = fleet.last_event("degassing", "oil_change")
    treated = np.where(treated <= pick(fleet.day, newest), treated, -np.inf)
    earlier = (np.arange(len(counts)) < newest[fleet.unit]) & (fleet.day >= treated[fleet.unit])
    scores = {}
    for name, rows in (("gas", newest), ("previous_gas", fleet.last_row(counts & earlier))):
        gases = {gas: pick(fleet.column(gas), rows) for gas in FAULT_GASES}
        scores[f"{name}_score"] = np.where(rows >= 0, gas_score(gases), np.nan)
        scores |= gases if name == "gas" else {}
    return scores | {"gas_day": pick(fleet.day, newest)}


def _oil(fleet: Fleet) -> dict[str, Floats]:
    """Each test's newest result. New oil clears the oil's own tests, and only a rewind the furan."""
    new_oil, new_paper = fleet.last_event("oil_change", "rewind"), fleet.last_event("rewind")
    newest = {}
    for name, columns in (_OIL_COLUMNS | {"furan_ppm": ("furan_ppm",)}).items():
        value = np.fmin.reduce([fleet.column(column) for column in columns])
        since = new_paper if name == "furan_ppm" else new_oil
        rows = fleet.last_row(~np.isnan(value) & (fleet.day >= since[fleet.unit]))
        newest[name], newest[f"{name}_day"] = pick(value, rows), pick(fleet.day, rows)
    astm = np.zeros(len(fleet))
    for name in (fleet.values.keys() & in_family("breakdown")) - set(_BREAKDOWN):
        astm[fleet.unit[~np.isnan(fleet.values[name])]] = 1
    return newest | {"has_astm_breakdown": astm}


def _tap_oil(fleet: Fleet) -> dict[str, Floats]:
    """The worst of each compartment's newest results."""
    samples = _of_tap_changers(fleet.others)
    if samples.empty:
        return {}
    found = {"has_tap_samples": np.isin(np.arange(len(fleet)), samples["unit"]).astype(float)}
    renewals = fleet.other_events[fleet.other_events["kind"].isin(("oil_change", "replacement"))]
    renewed = renewals.groupby(["unit", "component"])["day"].max().rename("renewed")
    samples = samples.join(renewed, on=["unit", "component"]) if len(renewed) else samples.assign(renewed=np.nan)
    samples = samples[(samples["series"] == ROUTINE) & ~(samples["day"] < samples["renewed"])]
    for name, columns in _OIL_COLUMNS.items():
        value = samples.reindex(columns=list(columns)).min(axis=1)
        newest = samples[["unit", "component", "day"]].assign(value=value).dropna()
        newest = newest.drop_duplicates(["unit", "component"], keep="last")
        worst = newest.sort_values(["value", "day"], ascending=[name == "bdv_kv", False]).drop_duplicates("unit")
        worst = worst.set_index("unit").reindex(range(len(fleet)))
        found[f"tap_{name}"], found[f"tap_{name}_day"] = worst["value"].to_numpy(float), worst["day"].to_numpy(float)
    return found


def _of_tap_changers(rows: pd.DataFrame) -> pd.DataFrame:
    names = [name for name in rows["component"].unique() if kind_of(name) is ComponentKind.TAP_CHANGER]
    return rows[rows["component"].isin(names)]
