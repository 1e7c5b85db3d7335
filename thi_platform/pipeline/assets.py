"""The assets, from laboratory files to the report. They pass nothing but order: all state lives in PostgreSQL."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from thi_platform.domain.grades import GRADE_NAMES
from thi_platform.intake.profile import parse_profile
from thi_platform.pipeline import checks
from thi_platform.pipeline.metadata import describe_training, grade_bars, table, worst_units
from thi_platform.pipeline.shards import scorer_for
from thi_platform.store.summary import count_loaded, count_open_alerts, read_summary, recent_files
from thi_platform.web.report import write_report
from thi_platform.workflows import retraining
from thi_platform.workflows.loading import load_files, load_pending
from thi_platform.workflows.scoring import score_and_publish
from thi_platform.workflows.turn import Turn

NIGHTLY = dg.FreshnessPolicy.time_window(fail_window=timedelta(hours=50), warn_window=timedelta(hours=26))
_GROUP = "transformer_health"
_ROWS = "dagster/row_count"
_WORST_SHOWN = 5
_ROW_COUNTS = ("accepted", "merged", "skipped", "refused", "values_set_aside")

TurnParam = dg.ResourceParam[Turn]
Results = Iterator[dg.MaterializeResult[Any]]


class Files(dg.Config):
    paths: list[str] = Field(default=[], description="Files to load, besides those in the inbox.")
    profile: str = Field(default="", description="The text of a profile that says how to read them.")


class Retraining(dg.Config):
    retrain: bool = Field(default=True, description="Retrain if the data or settings changed. A night does not.")
    force: bool = Field(default=False, description="Retrain even if nothing changed.")


def _spec(name: str, description: str, *deps: str, kind: str = "postgres") -> dg.AssetSpec:
    return dg.AssetSpec(
        name, deps=deps, group_name=_GROUP, description=description, kinds={kind}, freshness_policy=NIGHTLY
    ).with_io_manager_key("io_manager")


def _done(
    name: str, metadata: dict[str, Any], *results: dg.AssetCheckResult, value: Any = None
) -> dg.MaterializeResult[Any]:
    return dg.MaterializeResult(asset_key=name, metadata=metadata, check_results=results, value=value)


@dg.multi_asset(
    specs=[
        _spec("ingested_records", "Each laboratory file, kept as it came, and its rows."),
        _spec(
            "validated_inspections",
            "One row for each unit and sample date that passed validation: thi.inspections.",
            "ingested_records",
            kind="greatexpectations",
        ),
    ],
    check_specs=checks.specs("ingested_records", "validated_inspections"),
)
def load(turn: TurnParam, config: Files) -> Results:
    """A file is read, validated and stored in one transaction, so these two assets are one step."""
    with turn.step():
        reports = load_files(turn.settings, [Path(path) for path in config.paths], parse_profile(config.profile))
        reports += load_pending(turn.settings)
        recent, (rows_on_record, accepted_on_record) = recent_files(turn.db), count_loaded(turn.db)
    files = [{key: getattr(report, key) for key in ("name", "status", "rows")} for report in reports]
    read = {"files": len(reports), "rows read": sum(report.rows for report in reports), "by file": table(files)}
    yield _done("ingested_records", read | {_ROWS: rows_on_record}, checks.files_were_read(recent), value=reports)
    counts = {name.replace("_", " "): sum(getattr(report, name) for report in reports) for name in _ROW_COUNTS}
    results = checks.no_rows_refused(recent), checks.values_are_possible(recent)
    yield _done("validated_inspections", counts | {"accepted in all runs": accepted_on_record}, *results)


@dg.asset(deps=["validated_inspections"], group_name=_GROUP, kinds={"pytorch"}, check_specs=checks.specs("imputer"))
def imputer(turn: TurnParam, config: Retraining) -> Results:
    """The autoencoder that fills gaps from a unit's history. Trained on the first night, then weekly behind a gate."""
    with turn.step():
        done = retraining.retrain_imputer(turn, config.force) if config.retrain else retraining.provide_imputer(turn)
        gate = checks.passed_gate(turn, "imputer_passed_its_gate", "imputer")
        yield _done("imputer", describe_training(turn.db, done, config.retrain), gate, value=[done])


@dg.asset(deps=[imputer], group_name=_GROUP, kinds={"python"}, check_specs=checks.specs("health_model"))
def health_model(turn: TurnParam, config: Retraining) -> Results:
    """The wide-and-deep ageing and condition models. Retrained weekly by MCMC on graded records, behind a gate."""
    with turn.step():
        done = [retraining.provide_reference_model(turn)]
        if config.retrain:
            done = [retraining.retrain_grader(turn, kind, config.force) for kind in ("ageing", "condition")]
        metadata = {k: v for each in done for k, v in describe_training(turn.db, each, config.retrain).items()}
        gate = checks.passed_gate(turn, "models_passed_their_gate", "ageing", "condition")
        yield _done("health_model", metadata, gate, value=done)


@dg.multi_asset(
    specs=[
        _spec(
            "imputed_inputs",
            "One row for each unit and measurement, with its interval and source: thi.unit_inputs.",
            "validated_inspections",
            "imputer",
        ),
        _spec(
            "health_scores",
            "One row for each unit, with its grade, probabilities and reason: thi.fleet_health.",
            "imputed_inputs",
            "health_model",
        ),
        _spec(
            "alerts",
            "One row for each unit and kind of trouble, open until a result or a person clears it: thi.open_alerts.",
            "health_scores",
        ),
    ],
    check_specs=checks.specs("imputed_inputs", "health_scores"),
)
def score(context: dg.AssetExecutionContext, turn: TurnParam) -> Results:
    """Readers must see these three change together, so they are one step and one transaction."""
    with turn.step():
        outcome = score_and_publish(turn, scorer_for(context.instance, turn.settings))
        counts, fleet = outcome.counts, read_summary(turn.db, _WORST_SHOWN, replayed=turn.is_replay)
        filled = {name: counts[name] for name in ("values imputed", "units with gaps")}
        filled["units with gaps, in the whole fleet"] = fleet.units - fleet.by_evidence.get("complete", 0)
        yield _done("imputed_inputs", filled, checks.inputs_have_not_drifted(turn))
        scores = {
            _ROWS: fleet.units,
            "units by grade": grade_bars(fleet),
            **worst_units(fleet),
            "as of": f"{turn.as_of}, a replay that published nothing" if turn.is_replay else str(turn.as_of),
            **{name: counts[name] for name in ("units scored", "results changed")},
            **{label: fleet.by_grade.get(grade, 0) for grade, label in enumerate(GRADE_NAMES, 1)},
            "ungraded": fleet.by_grade.get(None, 0),
        }
        steady, recent = checks.grades_are_steady(turn, fleet), checks.data_is_recent(turn, fleet)
        yield _done("health_scores", scores, steady, recent, value=(fleet, turn.is_replay))
        still_open = count_open_alerts(turn.db)
        by_kind = {f"open: {kind}": count for kind, count in still_open.items()}
        yield _done("alerts", {_ROWS: sum(still_open.values()), **outcome.alerts, **by_kind})


@dg.asset(deps=["alerts"], group_name=_GROUP, kinds={"python"}, freshness_policy=NIGHTLY)
def fleet_report(turn: TurnParam) -> Results:
    """A static HTML page: the fleet by grade, what changed, open alerts, and each unit's trends."""
    with turn.step():
        page = write_report(turn.settings)
        yield _done("fleet_report", {"path": dg.MetadataValue.path(page), "bytes": page.stat().st_size}, value=page)


ASSETS = [load, imputer, health_model, score, fleet_report]
