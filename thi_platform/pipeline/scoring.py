"""The assets that a night publishes together."""

import dagster as dg

from thi_platform.domain.grades import GRADE_NAMES
from thi_platform.pipeline import checks
from thi_platform.pipeline.metadata import WORST_SHOWN, grade_bars, worst_units
from thi_platform.pipeline.shards import scorer_for
from thi_platform.pipeline.steps import ROWS, Results, TurnParam, done, spec
from thi_platform.store.summary import count_open_alerts, read_summary
from thi_platform.workflows.scoring import score_and_publish


@dg.multi_asset(
    specs=[
        spec(
            "imputed_inputs",
            "One row for each unit and measurement, with its interval and source: thi.unit_inputs.",
            "validated_inspections",
            "imputer",
        ),
        spec(
            "health_scores",
            "One row for each unit, with its grade, probabilities and reason: thi.fleet_health.",
            "imputed_inputs",
            "health_model",
            "outlook_model",
        ),
        spec(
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
        counts, fleet = outcome.counts, read_summary(turn.db, WORST_SHOWN)
        filled = {name: counts[name] for name in ("values imputed", "units with gaps")}
        filled["units with gaps, in the whole fleet"] = fleet.units - fleet.by_evidence.get("complete", 0)
        yield done("imputed_inputs", filled, checks.inputs_have_not_drifted(turn))
        scores = {
            ROWS: fleet.units,
            "units by grade": grade_bars(fleet),
            **worst_units(fleet),
            "as of": str(turn.as_of),
            **{name: counts[name] for name in ("units scored", "results changed")},
            **{label: fleet.by_grade.get(grade, 0) for grade, label in enumerate(GRADE_NAMES, 1)},
            "ungraded": fleet.by_grade.get(None, 0),
        }
        steady, recent = checks.grades_are_steady(turn, fleet), checks.data_is_recent(turn, fleet)
        yield done("health_scores", scores, steady, recent, value=fleet)
        still_open = count_open_alerts(turn.db)
        by_kind = {f"open: {kind}": count for kind, count in still_open.items()}
        yield done("alerts", {ROWS: sum(still_open.values()), **outcome.alerts, **by_kind})
