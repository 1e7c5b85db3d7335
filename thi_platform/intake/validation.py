"""What is physically possible, as Great Expectations checks it."""

import os
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Bools, Floats
from thi_platform.intake.dates import EPOCH
from thi_platform.intake.headers import ENTRIES

LONGEST_ID = 100
EARLIEST_SAMPLE = date(1900, 1, 1)
_EVERY_INDEX = {"result_format": "COMPLETE", "return_unexpected_index_query": False, "partial_unexpected_count": 0}


@dataclass(frozen=True)
class Rule:
    low: float
    high: float
    whole: bool = False


def rule_for(column: str) -> Rule:
    """For a measurement, a nameplate item, `sampled_on` in days since 1970, or `unit_id` by its length."""
    if column == "unit_id":
        return Rule(1, LONGEST_ID)
    if column == "sampled_on":
        # Tomorrow is allowed, for a laboratory in another time zone.
        return Rule((EARLIEST_SAMPLE - EPOCH).days, (date.today() - EPOCH).days + 1)
    entry = ENTRIES[column]
    return Rule(entry.low, entry.high, entry.is_whole)


def breaches(columns: dict[str, Floats]) -> dict[str, Bools]:
    """For each column, the rows that break its rule. NaN breaks none.

    An expectation costs far more to run than a value does to check, so all columns share three of them, over a frame
    with one row for each different value of a column.
    """
    rules = [rule_for(name) for name in columns]
    different = [pd.unique(values[~np.isnan(values)]) for values in columns.values()]
    owner = np.repeat(np.arange(len(rules)), list(map(len, different)))
    values = np.concatenate(different)
    low, high, whole = np.array([(rule.low, rule.high, rule.whole) for rule in rules])[owner].T
    fraction = np.modf(values)[0] * whole
    failed = _unexpected(pd.DataFrame({"value": values, "low": low, "high": high, "fraction": fraction}))
    return {name: np.isin(columns[name], values[failed & (owner == at)]) for at, name in enumerate(columns)}


def _unexpected(frame: pd.DataFrame) -> Bools:
    failed = np.zeros(len(frame), bool)
    if frame.empty:
        return failed
    batches, suite = _framework()
    outcome = batches.get_batch({"dataframe": frame}).validate(suite, result_format=_EVERY_INDEX)
    for result in outcome.results:
        # An expectation that crashes lists no rows, which must not pass for a clean column.
        if "unexpected_index_list" not in result.result:
            raise RuntimeError(f"A check failed to run: {result.exception_info}")
        failed[result.result["unexpected_index_list"]] = True
    return failed


@cache
def _framework() -> tuple[Any, Any]:
    """Imported late: it takes seconds, and a night with no new file has no use for it."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    at_least = gx.expectations.ExpectColumnPairValuesAToBeGreaterThanB
    expectations = [
        at_least(column_A="value", column_B="low", or_equal=True),
        at_least(column_A="high", column_B="value", or_equal=True),
        gx.expectations.ExpectColumnValuesToBeBetween(column="fraction", min_value=0, max_value=0),
    ]
    asset = context.data_sources.add_pandas("files").add_dataframe_asset("values")
    return asset.add_batch_definition_whole_dataframe("block"), gx.ExpectationSuite("possible values", expectations)
