"""Scoring split by unit into steps that dagster-dask spreads over many machines.

The nightly run starts this job, waits for it and then publishes. A step writes under the nightly run's id and can be
repeated, so Dask may give a dead worker's step to another.
"""

import json
from collections import Counter
from functools import partial
from importlib.util import find_spec

import dagster as dg
import msgspec
import numpy as np

from thi_platform.domain.fleet import Ints
from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.hosting.failures import first_cause
from thi_platform.settings import Settings, load_settings
from thi_platform.workflows.scoring import Assignment, Scorer, score_units, units_to_score

SHARDS = 16


class Shard(dg.Config):
    assignment: str
    first_key: int
    last_key: int


@dg.op(out=dg.Out(dg.Nothing))
def score_shard(context: dg.OpExecutionContext, config: Shard) -> None:
    settings, assignment = load_settings(), msgspec.convert(json.loads(config.assignment), Assignment)
    with connect(settings) as db:
        keys = units_to_score(db, assignment)
    counts = score_units(settings, assignment, keys[(keys >= config.first_key) & (keys <= config.last_key)])
    context.log_event(dg.AssetObservation("health_scores", metadata=dict(counts)))


def shards_job() -> dg.JobDefinition:
    from dagster_dask import dask_executor

    @dg.job(executor_def=dask_executor)
    def scoring_shards() -> None:
        for number in range(SHARDS):
            score_shard.alias(f"shard_{number}")()

    return scoring_shards


def scorer_for(instance: dg.DagsterInstance, settings: Settings) -> Scorer:
    return partial(_spread, instance) if settings.dask_scheduler else score_units


def _spread(instance: dg.DagsterInstance, settings: Settings, assignment: Assignment, keys: Ints) -> Counter[str]:
    if len(keys) < max(settings.dask_from_units, SHARDS):
        return score_units(settings, assignment, keys)
    if not find_spec("dagster_dask"):
        raise ThiError("THI_DASK_SCHEDULER is set, but dagster-dask is not installed. Install thi's `dask` extra.")
    text = json.dumps(msgspec.to_builtins(assignment))
    config = {
        "ops": {
            f"shard_{number}": {"config": {"assignment": text, "first_key": int(part[0]), "last_key": int(part[-1])}}
            for number, part in enumerate(np.array_split(keys, SHARDS))
        },
        "execution": {"config": {"cluster": {"existing": {"address": settings.dask_scheduler}}}},
        "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
    }
    with dg.execute_job(dg.reconstructable(shards_job), instance, run_config=config) as result:
        if not result.success:
            cause = first_cause(result.all_events)
            raise ThiError(f"{cause}\nScoring on {settings.dask_scheduler} failed, in run {result.run_id}.")
        observed = {
            event.step_key: event.asset_observation_data.asset_observation.metadata
            for event in result.get_asset_observation_events()
        }
    return sum((Counter({name: count.value for name, count in step.items()}) for step in observed.values()), Counter())
