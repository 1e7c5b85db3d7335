"""The fleet and the grading models on which imputation is validated."""

from collections.abc import Sequence
from pathlib import Path

from thi_platform.assessment.grade import Models
from thi_platform.domain.fleet import Fleet
from thi_platform.grading.model import reference_model
from thi_platform.hosting.database import connect
from thi_platform.imputation.imputer import Imputer
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.intake.profile import Profile
from thi_platform.settings import Settings
from thi_platform.store.fleet import read_fleet, spread_unit_keys
from thi_platform.store.models import active_model_ids
from thi_platform.workflows.scoring import load_models


def fleet_and_models(
    settings: Settings, files: Sequence[Path], profile: Profile, most_units: int
) -> tuple[Fleet, Models]:
    """The files' units with the reference model, leaving the database alone; or its units and its active models."""
    shipped = Models(Imputer.untrained(), reference_model())
    if files:
        return read_fleet_file(files, profile), shipped
    with connect(settings) as db:
        active = active_model_ids(db)
        models = load_models(db, active) if {"imputer", "ageing"} <= active.keys() else shipped
        return read_fleet(db, settings.today(), spread_unit_keys(db, most_units)), models
