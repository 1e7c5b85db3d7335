"""An engineer's grade in place of the computed one."""

import numpy as np
import pandas as pd

from thi_platform.domain.grades import GRADES


def apply_overrides(scores: pd.DataFrame, overrides: pd.DataFrame) -> pd.DataFrame:
    """`overrides` is indexed like `scores`, at most once a unit: `decision_id`, `grade`, `who`, `why`, `until`.

    The probabilities and `computed_grade` stay the model's. The index moves to the engineer's grade, so that a ranked
    list follows it.
    """
    scores = scores.assign(computed_grade=scores["grade"], override_id=overrides["decision_id"].astype(float))
    if overrides.empty:
        return scores
    rows, grade = overrides.index, overrides["grade"].astype(int)
    own = scores.loc[rows]
    index = ((grade - 1 + own["health_index"] * len(GRADES) % 1) / len(GRADES)).round(6)
    until = (" until " + overrides["until"].dt.strftime("%Y-%m-%d")).fillna("")
    computed = ("Computed grade " + own["grade"].astype("Int64").astype("str") + ". ").where(own["grade"].notna(), "")
    opening = "Set to " + grade.astype("str") + " by " + overrides["who"] + until + ": " + overrides["why"] + ". "
    scores.loc[rows, "grade"] = grade
    scores.loc[rows, "reason"] = opening + computed + own["reason"]
    scores.loc[rows, "health_index"] = index
    scores.loc[rows, "health_index_low"] = np.minimum(own["health_index_low"], index)
    scores.loc[rows, "health_index_high"] = np.maximum(own["health_index_high"], index)
    return scores
