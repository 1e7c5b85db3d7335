"""What every asset is made of. Assets pass nothing but order: all state lives in PostgreSQL."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import dagster as dg

from thi_platform.workflows.turn import Turn

GROUP = "transformer_health"
NIGHTLY = dg.FreshnessPolicy.time_window(fail_window=timedelta(hours=50), warn_window=timedelta(hours=26))
ROWS = "dagster/row_count"

TurnParam = dg.ResourceParam[Turn]
Results = Iterator[dg.MaterializeResult[Any]]


def spec(name: str, description: str, *deps: str, kind: str = "postgres") -> dg.AssetSpec:
    """One of several assets that a single step of the night makes."""
    return dg.AssetSpec(
        name, deps=deps, group_name=GROUP, description=description, kinds={kind}, freshness_policy=NIGHTLY
    ).with_io_manager_key("io_manager")


def done(
    name: str, metadata: dict[str, Any], *results: dg.AssetCheckResult, value: Any = None
) -> dg.MaterializeResult[Any]:
    """`value` is for the command that started the run in its own process. No other step sees it."""
    return dg.MaterializeResult(asset_key=name, metadata=metadata, check_results=results, value=value)
