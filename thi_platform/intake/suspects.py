"""What the results in a doubted column would be if the slip were real, so that a low one is not taken for good news."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from thi_platform.domain.fleet import Floats
from thi_platform.domain.measurements import CATALOGUE, FAULT_GASES
from thi_platform.domain.unread import Unread
from thi_platform.intake.unread import UNREAD

# Degassing or a repair lowers every fault gas at least this much.
_FALL_BY_TREATMENT = 3


class Suspect(NamedTuple):
    measurement: str
    why: Unread
    values: Floats
    """(readings,) what each would be."""


def rescaled(name: str, values: Floats, ratios: Floats) -> list[Suspect]:
    """By the power of ten that best undoes `ratios`, which are of new results to earlier ones."""
    return [Suspect(name, Unread.OUT_OF_SCALE, values / 10 ** np.round(np.log10(np.nanmedian(ratios))))]


def exchanged(one: str, other: str, values: Mapping[str, Floats]) -> list[Suspect]:
    return [Suspect(one, Unread.SWAPPED, values[other]), Suspect(other, Unread.SWAPPED, values[one])]


def looks_treated(new: Mapping[str, Floats], old: Mapping[str, Floats], out_of_scale: set[str]) -> bool:
    """Whether the fault gases fell together and unevenly. A slip moves one column, or all of them alike."""
    compared = {
        name for name in new if CATALOGUE[name].panel == "gas" and (np.isfinite(new[name]) & (old[name] > 0)).any()
    }
    fallen = {name for name in compared & {*FAULT_GASES} if (new[name] * _FALL_BY_TREATMENT < old[name]).any()}
    return len(fallen) > 1 and not compared <= out_of_scale


def as_unread(readings: pa.Table, suspects: list[Suspect]) -> pa.Table:
    """Each unit's newest result in each of the columns, where the slip would have made it look better."""
    tables = [UNREAD.empty_table()]
    for name, why, values in suspects:
        given = readings[name].to_numpy()
        samples = readings.select(["unit_id", "sampled_on"]).to_pandas(date_as_object=False)[~np.isnan(given)]
        is_newest = samples["sampled_on"] == samples.groupby("unit_id")["sampled_on"].transform("max")
        is_worse = values < given if CATALOGUE[name].worse == "low" else values > given
        at = np.intersect1d(samples.index[is_newest], np.flatnonzero(is_worse))
        columns = {key: readings[key].take(at) for key in ("unit_id", "sampled_on", "component", "source_row")}
        columns |= {
            "measurement": [name] * len(at),
            "value": values[at],
            "raw_text": [f"{value:.10g}" for value in given[at]],
            "why": [str(why)] * len(at),
        }
        tables.append(pa.table(columns, schema=UNREAD))
    return pa.concat_tables(tables)
