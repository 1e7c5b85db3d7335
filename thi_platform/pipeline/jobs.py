"""The jobs. Each runs in one process: a process for each step would pay for every import again."""

import dagster as dg

from thi_platform.pipeline.assets import ASSETS, MODELS
from thi_platform.pipeline.replay import replay
from thi_platform.pipeline.resources import NoStorage, TurnResource

KEEP_MODELS = {model.op.name: {"config": {"retrain": False}} for model in MODELS}

nightly = dg.define_asset_job(
    "nightly",
    config={"ops": KEEP_MODELS},
    description="Load the inbox, grade the units that have news, and publish grades, alerts and the report.",
    tags={"thi/job": "nightly"},
)

retraining = dg.define_asset_job(
    "retraining",
    selection=MODELS,
    description="Retrain each model whose data or settings have changed, and activate it if it passes the gate.",
    tags={"thi/job": "retraining"},
)

JOBS = dg.Definitions(
    assets=ASSETS,
    jobs=[nightly, retraining, replay],
    resources={"turn": TurnResource.configure_at_launch(), "io_manager": NoStorage()},
    executor=dg.in_process_executor,
)
