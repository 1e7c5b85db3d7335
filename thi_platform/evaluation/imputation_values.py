"""How close imputed values come to hidden ones, and how often the intervals hold them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Bools, Fleet, Floats
from thi_platform.domain.state import current_state
from thi_platform.imputation.examples import blank
from thi_platform.imputation.imputer import Imputer
from thi_platform.imputation.scales import to_scale

OURS = "thi"


def score_values(
    imputers: Mapping[str, Imputer],
    cases: Fleet,
    truth: Mapping[str, Floats],
    hidden: Mapping[str, Bools],
    spreads: Mapping[str, float],
    high: Mapping[str, Bools],
) -> pd.DataFrame:
    """One row for each hidden value, with each imputer's error in standard deviations under its title."""
    blanked = blank(cases, dict(hidden))
    # With no window, nothing is carried over from a recent sample: every hidden value has to be imputed.
    state = current_state(blanked, 0)
    beliefs = {title: imputer.impute(blanked, state, list(hidden)) for title, imputer in imputers.items()}
    frames = []
    for name, spread in spreads.items():
        # A test by a method that the unit had not used before is imputed under the old method's name.
        case = np.flatnonzero(np.all([hidden[name], *(belief.imputed[name] for belief in beliefs.values())], axis=0))
        value, ours = truth[name][case], beliefs[OURS]
        errors = {
            title: np.abs(to_scale(name, belief.value[name][case]) - to_scale(name, value)) / spread
            for title, belief in beliefs.items()
        }
        covered = (ours.low[name][case] - 1e-9 <= value) & (value <= ours.high[name][case] + 1e-9)
        is_high = high[name][case] if name in high else False
        facts = {"case": case, "measurement": name, "is_high": is_high, "covered": covered}
        frames.append(pd.DataFrame(facts | errors))
    return pd.concat(frames, ignore_index=True)


def summarise_values(cells: pd.DataFrame, titles: list[str]) -> dict[str, Any]:
    """`cells` is `score_values`' frame for one scenario, with `seed` and `is_last`."""
    by_seed = cells.groupby("seed")[titles].mean()
    below = 1 - (1 / by_seed.where(by_seed > 0)).mul(by_seed[OURS], axis=0).drop(columns=OURS)
    last = cells[cells["is_last"]]
    return {
        "hidden_values": len(cells),
        "error": cells[titles].mean().to_dict(),
        "thi_below": {
            title: {"mean": share.mean(), "least": share.min(), "most": share.max()} for title, share in below.items()
        },
        "coverage": cells["covered"].mean(),
        "above_table_1": _coverage(cells[cells["is_high"]]),
        "last_samples": {**_coverage(last), "error": last[titles].mean().to_dict()},
        "by_measurement": {
            name: {
                **_coverage(part),
                "error": part[titles].mean().to_dict(),
                "above_table_1": _coverage(part[part["is_high"]]),
            }
            for name, part in cells.groupby("measurement", sort=False)
        },
    }


def _coverage(cells: pd.DataFrame) -> dict[str, Any]:
    return {"hidden_values": len(cells), "coverage": cells["covered"].mean()}
