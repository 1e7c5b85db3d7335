"""The night's scoring: find the units with news, grade them in batches, and publish the results at once."""

import hashlib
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
from thi_platform.assessment.grade import DRAWS, Assessment, Models, assess
from thi_platform.assessment.inputs import input_lists
from thi_platform.assessment.overrides import apply_overrides
from thi_platform.domain.fleet import Ints
from thi_platform.domain.standing import Standing
from thi_platform.errors import ThiError
from thi_platform.grading.model import GradingModel
from thi_platform.hosting.database import connect
from thi_platform.imputation.imputer import Imputer
from thi_platform.planning.costs import Costs
from thi_platform.planning.schedule import Schedule
from thi_platform.settings import Settings
from thi_platform.standards.limits import Limits, load_limits
from thi_platform.store import results
from thi_platform.store.batches import BATCH_UNITS, THREADS, batches
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import StoredFleet, read_records, unit_keys
from thi_platform.store.models import active_model_ids, read_artefact
from thi_platform.store.revisions import known_revisions
from thi_platform.store.runs import read_published
from thi_platform.store.task_updates import age_tasks, ask_for_confirmations, start_with_alerts
from thi_platform.workflows.alerting import update_alerts
from thi_platform.workflows.covering import with_clearances_cut_short
from thi_platform.workflows.digest import queue_digest
from thi_platform.workflows.looking_ahead import Lookout, load_forecaster
from thi_platform.workflows.retraining import provide_imputer, provide_outlook, provide_reference_model
from thi_platform.workflows.risk import Restatement, costs_for_a_run, risk_rows
from thi_platform.workflows.turn import Turn, take_turn

_FEWEST_FOR_A_THREAD = 2_000


@dataclass(frozen=True)
class Assignment:
    """All that any worker needs to score a part of a run, fixed when the run starts."""

    run_id: int
    as_of: date
    model_ids: dict[str, int]
    limits: Limits
    window_days: int
    schedule: Schedule
    costs: Costs

    @property
    def basis(self) -> str:
        parts = (
            self.model_ids,
            self.limits.version,
            self.window_days,
            self.schedule,
            DRAWS,
            version("thi-platform"),
            known_revisions(),
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


Scorer = Callable[[Settings, Assignment, Ints], Counter[str]]


@dataclass(frozen=True)
class Outcome:
    counts: Counter[str]
    alerts: dict[str, int]


def score_fleet(settings: Settings, as_of: date | None = None) -> Outcome:
    """The nightly job's scoring, without Dagster."""
    with take_turn(settings, "nightly", as_of) as turn, turn.step():
        provide_imputer(turn)
        provide_reference_model(turn)
        provide_outlook(turn)
        return score_and_publish(turn, score_units)


def score_and_publish(turn: Turn, scorer: Scorer) -> Outcome:
    """`scorer` is `score_units`, or something that spreads it over machines."""
    assignment = assign(turn)
    if turn.is_replay:
        return _replay(turn, assignment)
    counts = scorer(turn.settings, assignment, units_to_score(turn.db, assignment))
    return publish(turn.db, turn.settings, assignment, counts)


def assign(turn: Turn) -> Assignment:
    settings, model_ids = turn.settings, active_model_ids(turn.db)
    limits, costs = load_limits(settings.limits_file), costs_for_a_run(turn.db, settings)
    return Assignment(
        turn.run_id, turn.as_of, model_ids, limits, settings.state_window_days, Schedule.of(settings), costs
    )


def units_to_score(db: Connection, assignment: Assignment) -> Ints:
    published = read_published(db)
    if published is None or published.basis != assignment.basis or assignment.as_of < published.as_of:
        return unit_keys(db)
    return results.outdated_unit_keys(db, assignment.as_of)


def load_models(db: Connection, model_ids: dict[str, int]) -> Models:
    stored = {
        kind: Artefact.from_bytes(read_artefact(db, model_id))
        for kind, model_id in model_ids.items()
        if kind != "outlook"
    }
    imputer = Imputer.from_artefact(stored.pop("imputer"))
    return Models(imputer, **{kind: GradingModel.from_artefact(artefact) for kind, artefact in stored.items()})


def score_units(settings: Settings, assignment: Assignment, keys: Ints) -> Counter[str]:
    """Writes results under the run's id, where no reader sees them yet. `keys` are sorted."""
    if not len(keys):
        return Counter()
    with connect(settings) as db:
        models, outlook_id = load_models(db, assignment.model_ids), assignment.model_ids.get("outlook")
        lookout = Lookout(load_forecaster(db, outlook_id), outlook_id, assignment.schedule, assignment.as_of)
        pieces = list(batches(db, keys, min(THREADS, len(keys) // _FEWEST_FOR_A_THREAD)))

    def score_batch(batch: Ints) -> Counter[str]:
        with connect(settings) as db:
            records = _read(db, assignment, batch)
            scores, assessment = _score(records, assignment, models)
            if len(scores):
                scores, ahead = lookout.ahead(records, assessment, scores)
                scores = compare(scores, results.read_previous(db, scores["unit_key"].to_numpy(), COMPARED_COLUMNS))
                found = assessment.findings
                details = ahead | {
                    "diagnostics": found.diagnostics,
                    "findings": found.rows.set_index("unit").drop(columns=["excess", "alert"]),
                    "risks": risk_rows(records.fleet, scores, assignment.as_of, assignment.costs),
                }
                results.write_results(db, assignment.run_id, scores, details, input_lists(assessment))
            return _counts(scores, assessment)

    # While one thread waits for PostgreSQL, another computes. BLAS threads on top of these would only contend.
    pool = ThreadPoolExecutor(THREADS)
    try:
        with threadpool_limits(1):
            return sum(pool.map(score_batch, pieces), Counter())
    finally:
        pool.shutdown(cancel_futures=True)


def publish(db: Connection, settings: Settings, assignment: Assignment, counts: Counter[str]) -> Outcome:
    """Scores, history and alerts change in one transaction."""
    restatement = Restatement(assignment.run_id, assignment.as_of, assignment.costs)
    is_whole = restatement.prepare(db)
    if counts["units scored"] > BATCH_UNITS:
        results.refresh_statistics(db)
    with db.transaction():
        if results.count_written(db, assignment.run_id) != counts["units scored"]:
            raise ThiError("Part of the run's results did not reach the database, so none were published.")
        last = read_published(db) or assignment
        results.publish(
            db, assignment.run_id, assignment.as_of, assignment.basis, settings.stale_after_days, counts["units scored"]
        )
        restatement.publish(db, is_whole)
        ask_for_confirmations(db, assignment.run_id, assignment.as_of, last.as_of, settings.stale_after_days)
        age_tasks(db, assignment.as_of, settings.stale_after_days)
        alerts = update_alerts(db, settings, assignment.run_id, assignment.as_of, assignment.limits)
        start_with_alerts(db, assignment.run_id, settings.medium_due_days)
        queue_digest(db, settings, assignment.run_id)
    return Outcome(counts, alerts)


def _replay(turn: Turn, assignment: Assignment) -> Outcome:
    db, counts = turn.db, Counter[str]()
    models = load_models(db, assignment.model_ids)
    with db.transaction():
        results.clear_replay(db)
        for batch in batches(db, unit_keys(db)):
            scores, assessment = _score(_read(db, assignment, batch), assignment, models)
            results.write_replay(db, scores, assignment.as_of, turn.settings.stale_after_days)
            counts += _counts(scores, assessment)
        turn.close(must_publish=False)
    return Outcome(counts, {})


def _read(db: Connection, assignment: Assignment, keys: Ints) -> StoredFleet:
    return with_clearances_cut_short(db, read_records(db, assignment.as_of, keys), assignment.as_of, assignment.limits)


def _score(records: StoredFleet, assignment: Assignment, models: Models) -> tuple[pd.DataFrame, Assessment]:
    fleet, units = records.fleet, records.fleet.units
    standing = Standing.of(records.decisions, units["unit_key"], assignment.as_of)
    assessment = assess(fleet, models, assignment.limits, assignment.window_days)
    scores = apply_overrides(assessment.scores, standing.overrides).assign(
        unit_key=units["unit_key"],
        revision=units["revision"],
        data_issues=units["data_issues"],
        in_service=units["in_service"] & ~standing.retired,
        input_hash=input_hashes(fleet),
        results=result_counts(fleet),
        decisions=standing.checksum,
        rescore_on=np.fmin(records.next_sample.to_numpy("M8[s]"), standing.next_change.to_numpy("M8[s]")),
        limits_version=assignment.limits.version,
        imputer_id=assignment.model_ids["imputer"],
        model_id=assignment.model_ids["ageing"],
        condition_model_id=assignment.model_ids.get("condition", np.nan),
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
