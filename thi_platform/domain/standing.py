"""What engineers' decisions mean for a set of units on one day."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Bools, Ints


@dataclass(frozen=True)
class Standing:
    retired: Bools
    overrides: pd.DataFrame
    """The newest override in force for each unit that has one, indexed by the unit's position."""
    checksum: Ints
    next_change: pd.Series
    """The first later day on which a decision starts or lapses, by unit position."""

    @classmethod
    def of(cls, decisions: pd.DataFrame, unit_keys: pd.Series, as_of: date) -> Self:
        today = pd.Timestamp(as_of)
        decisions = decisions.sort_values("decision_id")
        decisions.index = pd.Index(pd.Index(unit_keys).get_indexer(decisions["unit_key"]))
        lapses = decisions["until"] + pd.Timedelta(days=1)
        in_force = decisions[(decisions["effective_on"] <= today) & ~(lapses <= today)]
        retired, checksum = np.zeros(len(unit_keys), bool), np.zeros(len(unit_keys), np.int64)
        retired[in_force.index[in_force["kind"] == "retirement"]] = True
        np.add.at(checksum, in_force.index.to_numpy(), in_force["decision_id"].to_numpy(np.int64))
        overrides = in_force[in_force["kind"] == "override"]
        turns = pd.concat([decisions["effective_on"], lapses])
        next_change = turns[turns > today].groupby(level=0).min().reindex(range(len(unit_keys)))
        return cls(retired, overrides[~overrides.index.duplicated(keep="last")], checksum, next_change)
