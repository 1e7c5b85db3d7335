"""The night's scoring: find the units with news, grade them in batches, and publish the results at once."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from thi_platform.artefacts import Artefact
from thi_platform.assessment.changes import COMPARED_COLUMNS, compare, input_hashes, result_counts
from thi_platform.assessment.decisions import Standing
from thi_platform.assessment.grade import DRAWS, Assessment, Models, assess
from thi_platform.assessment.inputs import input_lists
from thi_platform.assessment.overrides import apply_overrides
from thi_platform.errors import ThiError
from thi_platform.fleet import Ints
from thi_platform.grading.model import GradingModel
from thi_platform.imputation.imputer import Imputer
from thi_platform.settings import Settings
from thi_platform.standards.limits import Limits, load_limits
from thi_platform.store import results
from thi_platform.store.connection import Connection, connect
from thi_platform.store.fleet import read_records, unit_keys
from thi_platform.store.models import active_model_ids, read_artefact
from thi_platform.store.runs import read_published
from thi_platform.workflows.alerting import update_alerts
from thi_platform.workflows.digest import queue_digest
from thi_platform.workflows.retraining import provide_imputer, provide_reference_model
from thi_platform.workflows.turn import Turn, take_turn

BATCH_UNITS = 12_500
# Each thread holds a batch in memory.
THREADS = min(os.cpu_count() or 1, 4)
_FEWEST_FOR_A_THREAD = 2_000


@dataclass(frozen=True)
class Plan:
    """All that any worker needs to score a part of a run, fixed when the run starts."""

    run_id: int
    as_of: date
    model_ids: dict[str, int]
    limits: Limits
    window_days: int

    @property
    def basis(self) -> str:
        parts = (self.model_ids, self.limits.version, self.window_days, DRAWS, version("thi-platform"))
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


Scorer = Callable[[Settings, Plan, Ints], Counter[str]]


@dataclass(frozen=True)
class Outcome:
    counts: Counter[str]
    alerts: dict[str, int]


def score_fleet(settings: Settings, as_of: date | None = None) -> Outcome:
    """The nightly job's scoring, without Dagster."""
    with take_turn(settings, "nightly", as_of) as turn, turn.step():
        provide_imputer(turn)
        provide_reference_model(turn)
        return score_and_publish(turn, score_units)


def score_and_publish(turn: Turn, scorer: Scorer) -> Outcome:
    """`scorer` is `score_units`, or something that spreads it over machines."""
    plan = make_plan(turn)
    if turn.is_replay:
        return _replay(turn, plan)
    counts = scorer(turn.settings, plan, units_to_score(turn.db, plan))
    return publish(turn.db, turn.settings, plan, counts)


def make_plan(turn: Turn) -> Plan:
    limits = load_limits(turn.settings.limits_file)
    return Plan(turn.run_id, turn.as_of, active_model_ids(turn.db), limits, turn.settings.state_window_days)


def units_to_score(db: Connection, plan: Plan) -> Ints:
    published = read_published(db)
    if published is None or published.basis != plan.basis or plan.as_of < published.as_of:
        return unit_keys(db)
    return results.outdated_unit_keys(db, plan.as_of)


def load_models(db: Connection, model_ids: dict[str, int]) -> Models:
    stored = {kind: Artefact.from_bytes(read_artefact(db, model_id)) for kind, model_id in model_ids.items()}
    imputer = Imputer.from_artefact(stored.pop("imputer"))
    return Models(imputer, **{kind: GradingModel.from_artefact(artefact) for kind, artefact in stored.items()})


def score_units(settings: Settings, plan: Plan, keys: Ints) -> Counter[str]:
    """Writes results under the run's id, where no reader sees them yet. `keys` are sorted."""
    if not len(keys):
        return Counter()
    with connect(settings) as db:
        models = load_models(db, plan.model_ids)

    def score_batch(batch: Ints) -> Counter[str]:
        with connect(settings) as db:
            scores, assessment = _score(db, plan, models, batch)
            if len(scores):
                scores = compare(scores, results.read_previous(db, scores["unit_key"].to_numpy(), COMPARED_COLUMNS))
                results.write_results(db, plan.run_id, scores, assessment.findings.diagnostics, input_lists(assessment))
            return _counts(scores, assessment)

    # While one thread waits for PostgreSQL, another computes. BLAS threads on top of these would only contend.
    pool = ThreadPoolExecutor(THREADS)
    try:
        with threadpool_limits(1):
            return sum(pool.map(score_batch, _batches(keys)), Counter())
    finally:
        pool.shutdown(cancel_futures=True)


def publish(db: Connection, settings: Settings, plan: Plan, counts: Counter[str]) -> Outcome:
    """Scores, history and alerts change in one transaction."""
    if counts["units scored"] > BATCH_UNITS:
        results.refresh_statistics(db)
    with db.transaction():
        if results.count_written(db, plan.run_id) != counts["units scored"]:
            raise ThiError("Part of the run's results did not reach the database, so none were published.")
        results.publish(db, plan.run_id, plan.as_of, plan.basis, settings.stale_after_days, counts["units scored"])
        alerts = update_alerts(db, settings, plan.run_id, plan.as_of)
        queue_digest(db, settings, plan.run_id)
    return Outcome(counts, alerts)


def _replay(turn: Turn, plan: Plan) -> Outcome:
    db, counts = turn.db, Counter[str]()
    models = load_models(db, plan.model_ids)
    with db.transaction():
        results.clear_replay(db)
        for batch in _batches(unit_keys(db)):
            scores, assessment = _score(db, plan, models, batch)
            results.write_replay(db, scores, plan.as_of, turn.settings.stale_after_days)
            counts += _counts(scores, assessment)
        turn.close(must_publish=False)
    return Outcome(counts, {})


def _batches(keys: Ints) -> list[Ints]:
    count = max(-(-len(keys) // BATCH_UNITS), min(THREADS, len(keys) // _FEWEST_FOR_A_THREAD))
    return np.array_split(keys, count) if count else []


def _score(db: Connection, plan: Plan, models: Models, keys: Ints) -> tuple[pd.DataFrame, Assessment]:
    records = read_records(db, plan.as_of, keys)
    fleet, units = records.fleet, records.fleet.units
    standing = Standing.of(records.decisions, units["unit_key"], plan.as_of)
    assessment = assess(fleet, models, plan.limits, plan.window_days)
    scores = apply_overrides(assessment.scores, standing.overrides).assign(
        unit_key=units["unit_key"],
        revision=units["revision"],
        data_issues=units["data_issues"],
        in_service=units["in_service"] & ~standing.retired,
        input_hash=input_hashes(fleet),
        results=result_counts(fleet),
        decisions=standing.checksum,
        rescore_on=np.fmin(records.next_sample.to_numpy("M8[s]"), standing.next_change.to_numpy("M8[s]")),
        limits_version=plan.limits.version,
        imputer_id=plan.model_ids["imputer"],
        model_id=plan.model_ids["ageing"],
        condition_model_id=plan.model_ids.get("condition", np.nan),
    )
    return scores, assessment


def _counts(scores: pd.DataFrame, assessment: Assessment) -> Counter[str]:
    imputed = assessment.belief.imputed.values()
    return Counter(
        {
            "units scored": len(scores),
            "results changed": int(scores["changed"].sum()) if "changed" in scores else 0,
            "values imputed": sum(int(mask.sum()) for mask in imputed),
            "units with gaps": int((scores["evidence"] != "complete").sum()),
        }
    )
