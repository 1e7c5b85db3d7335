"""Whether the final grade survives hidden results."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Bools, Fleet, Floats
from thi_platform.domain.grades import BAD, MODERATE
from thi_platform.domain.state import current_state
from thi_platform.evaluation.imputation_values import OURS
from thi_platform.imputation.baselines import LOG_MEAN, MEAN, MODE, PREVIOUS
from thi_platform.imputation.examples import blank
from thi_platform.imputation.imputer import Imputer

Grader = Callable[[Fleet, Imputer], Floats]
"""The final grade of each unit, NaN where there is none."""
CONSTANT = "constant grade"
WRITTEN_IN = (PREVIOUS, LOG_MEAN, MEAN, MODE)


def score_grades(
    imputers: Mapping[str, Imputer], cases: Fleet, hidden: Mapping[str, Mapping[str, Bools]], grade: Grader
) -> pd.DataFrame:
    """One row for each scenario, imputer and case that can be graded with nothing hidden.

    Samples have gaps of their own, so each imputer is held to the grade that it gives when nothing more is hidden.
    """
    unhidden = {title: grade(cases, imputer) for title, imputer in imputers.items()}
    gradable = np.flatnonzero(~np.isnan(list(unhidden.values())).any(axis=0))
    frames = []
    for scenario, cells in hidden.items():
        blanked = blank(cases, dict(cells))
        for title, imputer in imputers.items():
            fleets = {title: blanked}
            if title in WRITTEN_IN:
                fleets[f"{title}, written in"] = _write_in(imputer, blanked, cells)
            for label, fleet in fleets.items():
                grades = {"unhidden": unhidden[title][gradable], "grade": grade(fleet, imputer)[gradable]}
                frames.append(pd.DataFrame({"scenario": scenario, "imputer": label, "case": gradable, **grades}))
    return pd.concat(frames, ignore_index=True)


def _write_in(imputer: Imputer, blanked: Fleet, hidden: Mapping[str, Bools]) -> Fleet:
    """The usual practice: the guess is entered as if it had been measured, and so can lift an earlier floor."""
    belief = imputer.impute(blanked, current_state(blanked, 0), list(hidden))
    newest, values = blanked.last_row(blanked.is_sample), dict(blanked.values)
    for name, cells in hidden.items():
        values[name] = values[name].copy()
        values[name][newest[cells]] = belief.value[name][cells]
    return replace(blanked, values=values)


def summarise_grades(rows: pd.DataFrame) -> dict[str, Any]:
    """`rows` is `score_grades`' frame for one scenario, with `seed` and `is_last`."""
    ours = rows[rows["imputer"] == OURS]
    constant = ours.assign(imputer=CONSTANT, grade=ours["unhidden"].mode()[0])
    return {title: _figures(part) for title, part in pd.concat([rows, constant]).groupby("imputer", sort=False)}


def _figures(rows: pd.DataFrame) -> dict[str, Any]:
    same, dangerous = rows["grade"] == rows["unhidden"], rows["unhidden"] >= BAD
    by_seed = same.groupby(rows["seed"].to_numpy()).mean()
    return {
        "cases": len(rows),
        "agreement": same.mean(),
        "agreement_least": by_seed.min(),
        "agreement_most": by_seed.max(),
        "agreement_last_samples": same[rows["is_last"]].mean(),
        "too_good": (rows["grade"] < rows["unhidden"]).mean(),
        "high_risk": dangerous.sum(),
        # A unit that is left with no grade has been missed too.
        "missed": (dangerous & ~(rows["grade"] >= BAD)).sum(),
        "graded_good": (dangerous & (rows["grade"] < MODERATE)).sum(),
        "false_high_risk": (~dangerous & (rows["grade"] >= BAD)).sum(),
    }
