"""The assets of the learnt models."""

import dagster as dg
from pydantic import Field

from thi_platform.pipeline import checks
from thi_platform.pipeline.metadata import describe_training
from thi_platform.pipeline.steps import GROUP, Results, TurnParam, done
from thi_platform.workflows import retraining


class Retraining(dg.Config):
    retrain: bool = Field(default=True, description="Retrain if the data or settings changed. A night does not.")
    force: bool = Field(default=False, description="Retrain even if nothing changed.")


@dg.asset(deps=["validated_inspections"], group_name=GROUP, kinds={"pytorch"}, check_specs=checks.specs("imputer"))
def imputer(turn: TurnParam, config: Retraining) -> Results:
    """The autoencoder that fills gaps from a unit's history. Trained on the first night, then weekly behind a gate."""
    with turn.step():
        made = retraining.retrain_imputer(turn, config.force) if config.retrain else retraining.provide_imputer(turn)
        gate = checks.passed_gate(turn, "imputer_passed_its_gate", "imputer")
        yield done("imputer", describe_training(turn.db, made), gate, value=[made])


@dg.asset(deps=[imputer], group_name=GROUP, kinds={"python"}, check_specs=checks.specs("health_model"))
def health_model(turn: TurnParam, config: Retraining) -> Results:
    """The wide-and-deep ageing and condition models. Retrained weekly by MCMC on graded records, behind a gate."""
    with turn.step():
        made = [
            retraining.provide_reference_model(turn),
            retraining.Training("condition", "A night does not train it."),
        ]
        if config.retrain:
            made = [retraining.retrain_grader(turn, each.kind, config.force) for each in made]
        metadata = {name: value for each in made for name, value in describe_training(turn.db, each).items()}
        gate = checks.passed_gate(turn, "models_passed_their_gate", "ageing", "condition")
        yield done("health_model", metadata, gate, value=made)


@dg.asset(deps=["validated_inspections"], group_name=GROUP, kinds={"python"}, check_specs=checks.specs("outlook_model"))
def outlook_model(turn: TurnParam, config: Retraining) -> Results:
    """The forecast of gas faults. Refitted on the fleet's own history on the first night, then weekly behind a gate."""
    with turn.step():
        made = retraining.retrain_outlook(turn, config.force) if config.retrain else retraining.provide_outlook(turn)
        gate = checks.passed_gate(turn, "outlook_passed_its_gate", "outlook")
        yield done("outlook_model", describe_training(turn.db, made), gate, value=[made])
