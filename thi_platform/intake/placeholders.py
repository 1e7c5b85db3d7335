"""Zeros that stand for a test that was not made, and blanks that stand for a gas that was not detected."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.fleet import Bools, Floats
from thi_platform.domain.measurements import COMBUSTIBLE_GASES, FAULT_GASES, in_panel
from thi_platform.intake.blocks import filled, matching
from thi_platform.intake.rows import Result, Rows

_NO_GAS_ANALYSIS = "Every gas is zero, even those that oil always holds, so no analysis was made."
_NO_OIL_TEST = "Every oil result is zero, even one that cannot be, so no test was made."
_OIL = (*in_panel("oil"), *in_panel("furan"))
_NEVER_ZERO_IN_OIL = tuple(name for name in _OIL if name.startswith(("bdv_", "ift_")))


def set_aside_placeholders(rows: Rows, measured: dict[str, Result], as_read: dict[str, Floats], days: Floats) -> None:
    """Some systems fill an untested panel with zeros, which would clear an arcing unit's alert.

    A gas that is written as not detected is a result, and so are zeros beside any gas that was found.
    """
    sample = np.arange(len(days))
    if rows.layout.is_long:
        sample = pd.factorize(pd.MultiIndex.from_arrays([rows.unit_ids.to_pandas(), np.nan_to_num(days)]))[0]

    def count(names: tuple[str, ...], found: dict[str, Bools]) -> Floats:
        """For each row, how many of these its sample has."""
        total = np.zeros(len(sample))
        for name in found.keys() & names:
            total += np.bincount(sample, found[name] & rows.live, len(sample))[sample] > 0
        return total

    zero = {name: (as_read[name] == 0) & _is_plain(result) for name, result in measured.items()}
    other = {name: ~np.isnan(as_read[name]) & ~zero[name] for name in measured}
    gases = in_panel("gas")
    no_analysis = (
        (count(("co2_ppm", "n2_ppm"), zero) > 0)
        | (count(FAULT_GASES, zero) == len(FAULT_GASES)) & (count(("co_ppm",), zero) + count(_OIL, other) > 0)
        | (count(COMBUSTIBLE_GASES, zero) == 0)
    ) & (count(gases, {name: as_read[name] > 0 for name in measured}) + count(COMBUSTIBLE_GASES, other) == 0)
    # Such a zero has been read as a blank already.
    impossible = {
        name: matching(rows.cells(name), r"^0+([.,]0*)?$") for name in rows.layout.place.keys() & _NEVER_ZERO_IN_OIL
    }
    no_test = (count(_NEVER_ZERO_IN_OIL, impossible) > 0) & (count(_OIL, other) == 0)
    rows.skip(no_test & (count(tuple(measured), other) + count(gases, zero) == 0), "no results")
    for names, untested, cause in ((gases, no_analysis, _NO_GAS_ANALYSIS), (_OIL, no_test, _NO_OIL_TEST)):
        for name in names:
            if name in measured and untested.any():
                rows.set_aside(measured[name], untested & rows.live & (measured[name].numbers == 0), cause)


def _is_plain(result: Result) -> Bools | bool:
    return result.qualifiers is None or result.qualifiers.is_null().to_numpy(zero_copy_only=False)


def read_blank_gases(rows: Rows, measured: dict[str, Result]) -> None:
    """For a laboratory that leaves a gas blank when it finds none. It adds to `measured`."""
    analysed = np.zeros(len(rows.block), bool)
    for name in measured.keys() & {*COMBUSTIBLE_GASES, "co2_ppm", "o2_ppm", "n2_ppm"}:
        analysed |= ~np.isnan(measured[name].numbers)
    for name in COMBUSTIBLE_GASES:
        if name in rows.layout.place and (blank := analysed & ~filled(rows.cells(name))).any():
            result = measured.setdefault(name, Result(np.full(len(blank), np.nan), rows.layout.place[name]))
            result.numbers[blank] = 0
            stated = pa.nulls(len(blank), pa.string()) if result.qualifiers is None else result.qualifiers
            result.qualifiers = pc.if_else(blank, "ND", stated)
