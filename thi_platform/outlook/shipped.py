"""The parameters that ship with thi, and beside them those fitted without each of the fleets that they came from."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Fleet, Ints
from thi_platform.outlook.cases import Cases
from thi_platform.outlook.model import TERMS, Forecaster

SHIPPED_FILE = Path(__file__).with_name("shipped.json")
_MARKED_GASES = ("ch4_ppm", "co_ppm", "co2_ppm")
_MARKS_KEPT = 32


def shipped_forecaster() -> Forecaster:
    return _read(_document()["parameters"])


def never_fitted_on(fleet: Fleet) -> tuple[Forecaster, str | None]:
    """The shipped parameters; or, if they were fitted on samples of this fleet, those fitted without it, and its name.

    A test on such a fleet would flatter the shipped ones, and a refit would count its samples twice.
    """
    marks = _marks(fleet)
    for name, source in _document()["fleets"].items():
        if np.isin(source["marks"], marks).any():
            return _read(source["parameters_without_it"]), name
    return shipped_forecaster(), None


def fit_shipped(fleets: Mapping[str, Fleet]) -> dict[str, Any]:
    """The content of SHIPPED_FILE, from two or more fleets by name."""
    # A night reads this module, and has no use for SciPy's solvers.
    from thi_platform.outlook.fitting import fit_afresh

    cases = {name: Cases.of(fleet) for name, fleet in fleets.items()}
    sources = {
        name: {
            "cases": int(cases[name].counts[-1].sum()),
            "faults": int(cases[name].fault[-1].sum()),
            "parameters_without_it": _written(fit_afresh([each for other, each in cases.items() if other != name])),
            "marks": _marks(fleet)[:_MARKS_KEPT].tolist(),
        }
        for name, fleet in fleets.items()
    }
    return {"parameters": _written(fit_afresh(list(cases.values()))), "fleets": sources}


@cache
def _document() -> dict[str, Any]:
    return json.loads(SHIPPED_FILE.read_text(encoding="utf-8"))


def _read(parameters: dict[str, float]) -> Forecaster:
    return Forecaster(*(np.array([parameters[name] for name in names]) for names in (TERMS, ("slope", "intercept"))))


def _written(model: Forecaster) -> dict[str, float]:
    values = np.append(model.weights, model.calibration).round(4).tolist()
    return dict(zip((*TERMS, "slope", "intercept"), values, strict=True))


def _marks(fleet: Fleet) -> Ints:
    """A checksum of each gas sample, smallest first. Two fleets share one only if they share the sample."""
    samples = pd.DataFrame({gas: fleet.column(gas).round() for gas in _MARKED_GASES} | {"day": fleet.day.astype(float)})
    hashes = pd.util.hash_pandas_object(samples[(samples > 0).all(axis=1)], index=False).to_numpy()
    return np.unique(hashes >> np.uint64(16)).astype(np.int64)
