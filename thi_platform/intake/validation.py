"""What is physically possible, as Great Expectations checks it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from thi_platform.fleet import Bools, to_days
from thi_platform.intake.headers import ENTRIES

LONGEST_ID = 100
EARLIEST_SAMPLE = date(1900, 1, 1)
_EVERY_INDEX = {"result_format": "COMPLETE", "return_unexpected_index_query": False, "partial_unexpected_count": 0}


@dataclass(frozen=True)
class Rule:
    column: str
    low: float
    high: float
    whole: bool = False

    @property
    def name(self) -> str:
        return f"{self.column} is possible"


def rule_for(column: str) -> Rule:
    """For a measurement, a nameplate item, `sampled_on` in days since 1970, or `unit_id` by its length."""
    if column == "unit_id":
        return Rule(column, 1, LONGEST_ID)
    if column == "sampled_on":
        # Tomorrow is allowed, for a laboratory in another time zone.
        return Rule(column, *map(float, to_days([EARLIEST_SAMPLE, date.today() + timedelta(days=1)])))
    entry = ENTRIES[column]
    return Rule(column, entry.low, entry.high, entry.is_whole)


def breaches(frame: pd.DataFrame, rules: Sequence[Rule]) -> dict[str, Bools]:
    """For each rule's column, the rows that break it. NaN breaks none."""
    gx, batches = _framework()
    expectations = [
        gx.expectations.ExpectColumnValuesToBeInSet(column=r.column, value_set=list(np.arange(r.low, r.high + 1.0)))
        if r.whole
        else gx.expectations.ExpectColumnValuesToBeBetween(column=r.column, min_value=r.low, max_value=r.high)
        for r in rules
    ]
    suite = gx.ExpectationSuite("laboratory results", expectations)
    outcome = batches.get_batch({"dataframe": frame}).validate(suite, result_format=_EVERY_INDEX)
    found = {}
    for result in outcome.results:
        column = result.expectation_config.kwargs["column"]
        # An expectation that crashes lists no rows, which must not pass for a clean column.
        if "unexpected_index_list" not in result.result:
            raise RuntimeError(f"The check of {column} failed to run: {result.exception_info}")
        found[column] = np.zeros(len(frame), bool)
        found[column][result.result["unexpected_index_list"]] = True
    return found


@cache
def _framework() -> tuple[Any, Any]:
    """Imported late: it takes seconds, and a night with no new file has no use for it."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("files").add_dataframe_asset("rows")
    return gx, asset.add_batch_definition_whole_dataframe("block")
