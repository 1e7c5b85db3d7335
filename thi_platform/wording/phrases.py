"""Phrases for many units at once. A value that recurs is formatted only once."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from thi_platform.domain.findings import Finding, Texts
from thi_platform.domain.fleet import Bools, Floats, Ints, to_dates
from thi_platform.domain.measurements import CATALOGUE


def each(values: NDArray[Any], write: Callable[[Any], str]) -> Texts:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return np.array([write(value) for value in distinct.tolist()], object)[codes]


def choose(options: Sequence[str], positions: NDArray[Any]) -> Texts:
    return np.array(options, object)[positions.astype(int)]


def category(options: Sequence[str], positions: NDArray[Any], known: Bools | bool = True) -> pd.Categorical:
    return pd.Categorical.from_codes(np.where(known, positions, -1).astype(int), list(options), validate=False)


def or_null(texts: Texts) -> pd.api.extensions.ExtensionArray:
    return pd.array(np.where(texts == "", None, texts), "str")  # type: ignore[call-overload]


def number(value: float) -> str:
    """To three figures, as a laboratory reports, but never short of a whole number."""
    return f"{value:.0f}" if abs(value) >= 100 else f"{float(f'{value:.3g}'):.10f}".rstrip("0").rstrip(".")


def amounts(
    name: str, values: Floats, before: str = "", after: str = "", write: Callable[[float], str] = number
) -> Texts:
    unit = CATALOGUE[name].unit
    suffix = unit if unit in ("", "%") else f" {unit}"
    return each(values, lambda value: f"{before}{write(value)}{suffix}{after}")


def dates(days: Floats, before: str = "", after: str = "") -> Texts:
    codes, distinct = pd.factorize(days)
    return np.array([f"{before}{day}{after}" for day in to_dates(distinct).astype(str).tolist()], object)[codes]


def title(name: str) -> str:
    text = CATALOGUE[name].title
    return text[0].upper() + text[1:]


def measured(finding: Finding) -> Texts:
    """'Water 45 ppm on 2016-03-01'"""
    name, value, limit = finding.measurement, finding.column("value"), finding.column("limit")
    text = amounts(name, value, f"{title(name)} ")
    # Rounded, it could read the same as the limit that it is past.
    close = np.flatnonzero(np.abs(value - limit) < 0.01 * np.abs(limit))
    text[close] = amounts(name, value[close], f"{title(name)} ", write=lambda exact: f"{exact:.7g}")
    return text + dates(finding.day, before=" on ")


def side(finding: Finding) -> str:
    return "below" if CATALOGUE[finding.measurement].worse == "low" else "above"


def comparison(finding: Finding) -> Texts:
    """' is above 40 ppm (IEC 60422)'"""
    return amounts(finding.measurement, finding.column("limit"), f" is {side(finding)} ", " (") + finding.source + ")"


def joined(count: int, unit: Ints, texts: Texts, separator: str) -> Texts:
    """(count,) each unit's texts in one, or ''. `unit` is sorted."""
    result = np.full(count, "", object)
    if len(unit):
        starts = np.flatnonzero(np.append(True, unit[1:] != unit[:-1]))
        parts, bounds = texts.tolist(), [*starts.tolist(), len(unit)]
        result[unit[starts]] = [separator.join(parts[a:b]) for a, b in pairwise(bounds)]
    return result
