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
    """Each unit's newest override that has started, unless it has expired, indexed by the unit's position."""
    checksum: Ints
    """Changes when a decision starts or is revoked, and not when it expires."""
    next_change: pd.Series
    """The first later day on which a decision starts or lapses, by unit position."""

    @classmethod
    def of(cls, decisions: pd.DataFrame, unit_keys: pd.Series, as_of: date) -> Self:
        today = pd.Timestamp(as_of)
        decisions = decisions.sort_values("decision_id")
        decisions.index = pd.Index(pd.Index(unit_keys).get_indexer(decisions["unit_key"]))
        lapses = decisions["until"] + pd.Timedelta(days=1)
        started = decisions[decisions["effective_on"] <= today]
        retired, checksum = np.zeros(len(unit_keys), bool), np.zeros(len(unit_keys), np.int64)
        retired[started.index[started["kind"] == "retirement"]] = True
        # Work changes tasks alone. It must never pass for the cause of a new grade, or end an alert.
        weighty = started[started["kind"] != "work"]
        np.add.at(checksum, weighty.index.to_numpy(), weighty["decision_id"].to_numpy(np.int64))
        overrides = started[started["kind"] == "override"]
        overrides = overrides[~overrides.index.duplicated(keep="last")]
        turns = pd.concat([decisions["effective_on"], lapses])
        next_change = turns[turns > today].groupby(level=0).min().reindex(range(len(unit_keys)))
        return cls(retired, overrides[~(overrides["until"] < today)], checksum, next_change)
