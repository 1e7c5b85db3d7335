"""The fleet and the models on which imputation and the outlook are validated."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from thi_platform.assessment.grade import Models
from thi_platform.domain.fleet import Fleet, to_days
from thi_platform.grading.model import reference_model
from thi_platform.hosting.database import connect
from thi_platform.imputation.imputer import Imputer
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.intake.profile import Profile
from thi_platform.settings import Settings
from thi_platform.standards.limits import load_limits
from thi_platform.store.batches import spread_unit_keys
from thi_platform.store.fleet import read_fleet
from thi_platform.store.models import active_model_ids
from thi_platform.workflows.scoring import load_models

if TYPE_CHECKING:
    from thi_platform.evaluation.outlook import BackTest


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


def back_test_outlook(
    settings: Settings, files: Sequence[Path], profile: Profile, most_units: int, cut: date | None = None
) -> "BackTest":
    from thi_platform.evaluation.outlook import back_test

    fleet, _ = fleet_and_models(settings, files, profile, most_units)
    fleet = fleet.select(np.sort(np.random.default_rng(settings.seed).permutation(len(fleet))[:most_units]))
    # The fleet's own grading models have seen what came after each sample.
    models, limits = Models(Imputer.untrained(), reference_model()), load_limits(settings.limits_file)
    day = int(to_days(np.datetime64(cut))) if cut else None
    return back_test(fleet, models, limits, settings.state_window_days, settings.seed, day)
