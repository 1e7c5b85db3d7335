"""Named expectations, and their running by Great Expectations."""

import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any, Literal

import numpy as np
import pandas as pd

from thi_platform.domain.checks import Check
from thi_platform.domain.fleet import Bools, Floats
from thi_platform.intake.dates import EPOCH
from thi_platform.intake.headers import ENTRIES

LONGEST_ID = 100
EARLIEST_SAMPLE = date(1900, 1, 1)
_EVERY_INDEX = {"result_format": "COMPLETE", "return_unexpected_index_query": False, "partial_unexpected_count": 0}
# A file is read in one thread and stored in another, and both share one context.
_RUNNING = threading.Lock()


@dataclass(frozen=True)
class Expectation:
    name: str
    check: Check
    low: float | None = None
    high: float | None = None
    of: Literal["values", "whole values", "median", "min"] = "values"
    """What must lie between the bounds: each value of a column, or a figure for the whole of it."""

    def surely_holds(self, values: Floats) -> bool:
        """`values` has no NaN."""
        if not len(values):
            return True
        if self.of in ("median", "min"):
            values = np.array([getattr(np, self.of)(values)])
        is_inside = (self.low is None or values.min() >= self.low) and (self.high is None or values.max() <= self.high)
        return bool(is_inside and (self.of != "whole values" or (values == values.round()).all()))


def possible(column: str) -> Expectation:
    """From the catalogues. `sampled_on` is in days since 1970, and `unit_id` is judged by its length."""
    name = f"{column} is possible"
    if column == "unit_id":
        return Expectation(name, Check.POSSIBLE, 1, LONGEST_ID)
    if column == "sampled_on":
        # Tomorrow is allowed, for a laboratory in another time zone.
        return Expectation(name, Check.POSSIBLE, (EARLIEST_SAMPLE - EPOCH).days, (date.today() - EPOCH).days + 1)
    entry = ENTRIES[column]
    return Expectation(name, Check.POSSIBLE, entry.low, entry.high, "whole values" if entry.is_whole else "values")


def unexpected(columns: Mapping[Expectation, Floats]) -> dict[Expectation, Bools]:
    """For each expectation, the rows of its column that break it. NaN breaks none.

    Great Expectations takes two seconds to import and 5 ms an expectation, which is more than all else that a small
    file costs. So it is spared the columns that surely pass. Every failure is its verdict.
    """
    doubtful = {
        expectation: values
        for expectation, values in columns.items()
        if not expectation.surely_holds(values[~np.isnan(values)])
    }
    passed = {expectation: np.zeros(len(values), bool) for expectation, values in columns.items()}
    return passed | run_suite(doubtful) if doubtful else passed


def run_suite(columns: Mapping[Expectation, Floats]) -> dict[Expectation, Bools]:
    """A column that fails as a whole fails in every row that has a value."""
    frame = pd.DataFrame({expectation.name: pd.Series(values) for expectation, values in columns.items()})
    with _RUNNING:
        gx, batches = _framework()
        suite = gx.ExpectationSuite("laboratory results", [_configured(gx, expectation) for expectation in columns])
        outcome = batches.get_batch({"dataframe": frame}).validate(suite, result_format=_EVERY_INDEX)
    results = {result.expectation_config.kwargs["column"]: result for result in outcome.results}
    failures = {}
    for expectation, values in columns.items():
        result = results[expectation.name]
        if "unexpected_index_list" in result.result:
            failures[expectation] = np.isin(np.arange(len(values)), result.result["unexpected_index_list"])
        elif "observed_value" in result.result:
            failures[expectation] = ~np.isnan(values) & (not result.success)
        else:
            # An expectation that crashes lists no rows, which must not pass for a clean column.
            raise RuntimeError(f"The check that {expectation.name} failed to run: {result.exception_info}")
    return failures


def _configured(gx: Any, expectation: Expectation) -> Any:
    named = {"column": expectation.name, "meta": {"check": str(expectation.check)}}
    if expectation.of == "whole values":
        allowed = list(range(int(expectation.low or 0), int(expectation.high or 0) + 1))
        return gx.expectations.ExpectColumnValuesToBeInSet(value_set=allowed, **named)
    kind = getattr(gx.expectations, f"ExpectColumn{expectation.of.title()}ToBeBetween")
    return kind(min_value=expectation.low, max_value=expectation.high, **named)


@cache
def _framework() -> tuple[Any, Any]:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("files").add_dataframe_asset("values")
    return gx, asset.add_batch_definition_whole_dataframe("block")
