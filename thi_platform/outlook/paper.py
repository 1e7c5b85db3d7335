"""How long the paper will last if it goes on ageing as it has. 1/DP grows evenly with time; DP does not fall evenly."""

from typing import Any

import numpy as np

from thi_platform.domain.fleet import DAYS_PER_YEAR, Fleet, Floats, to_dates
from thi_platform.domain.state import State

NEW_DP, END_DP = 1000, 200
# How far a DP, mostly estimated from furan, is taken to be out. It is a judgement, not a fitted figure.
DP_ERROR = 0.2
# A new unit's first furan says more about its oil and its drying than about its pace of ageing.
_YOUNGEST_YEARS = 1
# From here up, later tests that found no more furan show that the paper has aged no further. After a higher furan they
# more likely show that the oil was changed.
_LITTLE_AGED_DP = 600


def years_left(dp: Floats, age_years: Floats) -> Floats:
    """Infinite for paper that is as good as new, and NaN without an age, unless the paper is spent already.

    >>> years_left(np.array([400.0]), np.array([40.0])).round(1).tolist()
    [66.7]
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        yearly = np.maximum(1 / dp - 1 / NEW_DP, 0) / np.where(age_years >= _YOUNGEST_YEARS, age_years, np.nan)
        return np.where(dp <= END_DP, 0, (1 / END_DP - 1 / dp) / yearly)


def paper_outlook(fleet: Fleet, state: State, dp: Floats, worst_day: Floats, tested_day: Floats) -> dict[str, Any]:
    """Years from `dp_on`. Nothing is said of paper that shows no ageing."""
    day = np.where(dp >= _LITTLE_AGED_DP, np.fmax(worst_day, tested_day), worst_day)
    rewound = fleet.last_event("rewind")
    age = np.where(np.isfinite(rewound), day - rewound, state.value["age_years"] * DAYS_PER_YEAR - (state.day - day))
    dp = np.where(dp < NEW_DP, dp, np.nan)
    ends = {"": 1, "_low": 1 - DP_ERROR, "_high": 1 + DP_ERROR}
    found = {f"paper_years{end}": years_left(dp * times, age / DAYS_PER_YEAR) for end, times in ends.items()}
    # Spent paper of unknown age has no upper end to give.
    return found | {
        "paper_years_high": np.fmax(found["paper_years_high"], found["paper_years"]),
        "dp_on": to_dates(day),
    }
