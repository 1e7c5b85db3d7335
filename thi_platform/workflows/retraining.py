"""Training models when their data or settings have changed, and activating those that pass the gate."""

import hashlib
import logging
from dataclasses import dataclass, replace
from functools import reduce
from importlib.metadata import version
from typing import Any

import numpy as np

from thi_platform.artefacts import Artefact, Candidate, ModelKind
from thi_platform.assessment.changes import input_hashes
from thi_platform.domain.measurements import LABEL_NAMES
from thi_platform.grading.model import GradingModel, reference_model
from thi_platform.grading.reading import for_models
from thi_platform.imputation.imputer import Imputer
from thi_platform.outlook.cases import FEWEST_CASES, FEWEST_UNITS, Cases
from thi_platform.outlook.model import Forecaster
from thi_platform.outlook.shipped import never_fitted_on
from thi_platform.standards.limits import load_limits
from thi_platform.store import models
from thi_platform.store.batches import batches, spread_unit_keys
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import count_samples, labelled_unit_keys, read_fleet
from thi_platform.store.runs import read_published
from thi_platform.workflows.turn import Turn

PROGRESS = logging.getLogger(__name__)
"""Tells each step of a training, which can take minutes, to whichever front listens."""
IMPUTER_UNITS, QUICK_IMPUTER_UNITS = 20_000, 5_000
OUTLOOK_UNITS, QUICK_OUTLOOK_UNITS = 5_000, 1_000
# Between weekly retrainings, a night retrains a model only while the fleet's record is young and has doubled.
_MATURE_SAMPLES, _FEWEST_NEW_SAMPLES = 20_000, 50
_LIBRARIES = ("thi-platform", "numpy", "pymc", "nutpie", "arviz", "torch", "numba", "scikit-learn")


@dataclass(frozen=True)
class Training:
    """What a job did about one kind of model."""

    kind: ModelKind
    summary: str
    model_id: int | None = None
    """The model that it trained, if any."""


def provide_reference_model(turn: Turn) -> Training:
    """So that a fleet with no labels is graded on its first night."""
    if "ageing" in models.active_model_ids(turn.db):
        return Training("ageing", "Kept the active model.")
    artefact = reference_model().artefact
    about = artefact.config.get("provenance", {})
    shipped = Candidate(
        "ageing",
        artefact,
        data_hash=about.get("data_hash", "reference"),
        records=about.get("records", 0),
        settings=about.get("settings", {}),
        diagnostics=about.get("diagnostics", {}),
        validation=about.get("validation", {}),
        objections=[],
    )
    return _store(turn, shipped, "The reference model that ships with thi.")


def provide_imputer(turn: Turn) -> Training:
    trained = models.list_models(turn.db, "imputer")
    if not trained:
        is_large = count_samples(turn.db, turn.as_of, _MATURE_SAMPLES) == _MATURE_SAMPLES
        return retrain_imputer(turn, quick=is_large)
    return retrain_imputer(turn) if _has_outgrown(turn, trained[0]) else Training("imputer", "Kept the active model.")


def _has_outgrown(turn: Turn, model: models.ModelRecord) -> bool:
    seen = model.settings.get("fleet_samples", 0)
    enough = max(2 * seen, seen + _FEWEST_NEW_SAMPLES)
    return not turn.is_replay and seen < _MATURE_SAMPLES and count_samples(turn.db, turn.as_of, enough) >= enough


def retrain_imputer(turn: Turn, force: bool = False, quick: bool = False) -> Training:
    """`quick` is for a large fleet's first night. The next retraining replaces that imputer."""
    from thi_platform.imputation.training import train_imputer

    db, settings = turn.db, turn.settings
    fleet = for_models(
        read_fleet(db, turn.as_of, spread_unit_keys(db, QUICK_IMPUTER_UNITS if quick else IMPUTER_UNITS))
    )
    data_hash = hashlib.sha256(np.sort(input_hashes(fleet)).tobytes()).hexdigest()[:16]
    wanted = {"seed": settings.seed, "window_days": settings.state_window_days, "quick": quick}
    if not force and _already_trained(db, "imputer", data_hash, wanted):
        return Training("imputer", "Not retrained: the samples and settings have not changed.")
    active = _active_artefact(db, "imputer")
    candidate = train_imputer(
        fleet, settings.seed, settings.state_window_days, Imputer.from_artefact(active) if active else None, quick
    )
    recorded = candidate.settings | wanted | {"fleet_samples": count_samples(db, turn.as_of, _MATURE_SAMPLES)}
    with db.transaction():
        if candidate.objections and active is None:
            priors = Candidate("imputer", Imputer.untrained().artefact, "priors", 0, {}, {}, {}, [])
            _store(turn, priors, "Population priors alone.")
        return _store(turn, replace(candidate, data_hash=data_hash, settings=recorded), "Trained on this fleet.")


def retrain_grader(turn: Turn, kind: ModelKind, force: bool = False) -> Training:
    from thi_platform.grading.labelled import Labelled, labelled_records
    from thi_platform.grading.training import MINIMUM_LABELS, train_grading, training_settings

    db, settings = turn.db, turn.settings
    keys = labelled_unit_keys(db, *(label for label in LABEL_NAMES if label.startswith(kind)))
    stored_imputer = _active_artefact(db, "imputer")
    imputer = Imputer.from_artefact(stored_imputer) if stored_imputer else Imputer.untrained()
    limits, window_days = load_limits(settings.limits_file), settings.state_window_days
    fleets = (read_fleet(db, turn.as_of, batch) for batch in list(batches(db, keys)) or [keys])
    labelled = reduce(Labelled.joined, (labelled_records(each, imputer, kind, window_days, limits) for each in fleets))
    if len(labelled) < MINIMUM_LABELS[kind]:
        return Training(kind, f"Not trained: it has {len(labelled)} graded records and needs {MINIMUM_LABELS[kind]}.")
    wanted = training_settings(kind, settings.deep_head, settings.seed) | {"window_days": settings.state_window_days}
    if not force and _already_trained(db, kind, labelled.data_hash, wanted):
        return Training(kind, "Not retrained: the labels and settings have not changed.")
    active = _active_artefact(db, kind)
    incumbent = GradingModel.from_artefact(active) if active else None
    trained = train_grading(
        labelled, incumbent, settings.deep_head, settings.seed, lambda step: PROGRESS.info("%s: %s", kind, step)
    )

    from thi_platform.evaluation.grading_plots import training_plots

    candidate = replace(trained.candidate, settings=wanted, plots=training_plots(trained, labelled, settings.seed))
    others = ", ".join(entry.title for entry in trained.model.other_inputs)
    return _store(turn, candidate, "Trained on this fleet's labels." + (others and f" It also reads {others}."))


def provide_outlook(turn: Turn) -> Training:
    """Fleets differ threefold in how often they fault, so a fleet's first night does not wait for the weekly refit."""
    if trained := models.list_models(turn.db, "outlook"):
        is_due = _has_outgrown(turn, trained[0])
    else:
        is_young = count_samples(turn.db, turn.as_of, _MATURE_SAMPLES) < _MATURE_SAMPLES
        is_due = not turn.is_replay and (is_young or read_published(turn.db) is None)
    return retrain_outlook(turn, most_units=QUICK_OUTLOOK_UNITS) if is_due else Training("outlook", "Kept as it was.")


def retrain_outlook(turn: Turn, force: bool = False, most_units: int = OUTLOOK_UNITS) -> Training:
    db = turn.db
    fleet = read_fleet(db, turn.as_of, spread_unit_keys(db, most_units))
    cases = Cases.of(fleet)
    if not cases.is_enough:
        needs = f"{FEWEST_CASES} gas samples, of {FEWEST_UNITS} units, that were followed for a year"
        return Training("outlook", f"Not trained: it needs {needs}.")
    if not force and _already_trained(db, "outlook", cases.data_hash, {"seed": turn.settings.seed}):
        return Training("outlook", "Not retrained: the gas history and settings have not changed.")

    from thi_platform.outlook.training import train_outlook

    stored = _active_artefact(db, "outlook")
    active = Forecaster.from_artefact(stored) if stored else None
    candidate = train_outlook(cases, never_fitted_on(fleet)[0], active, turn.settings.seed)
    recorded = candidate.settings | {"fleet_samples": count_samples(db, turn.as_of, _MATURE_SAMPLES)}
    return _store(turn, replace(candidate, settings=recorded), "Refitted on this fleet's history.")


def _already_trained(db: Connection, kind: str, data_hash: str, wanted: dict[str, Any]) -> bool:
    """Whatever became of that model: one that was rejected or rolled back is not tried again on the same data."""
    newest = models.list_models(db, kind)[:1]
    return any(m.data_hash == data_hash and m.settings | wanted == m.settings for m in newest)


def _active_artefact(db: Connection, kind: str) -> Artefact | None:
    model_id = models.active_model_ids(db).get(kind)
    return Artefact.from_bytes(models.read_artefact(db, model_id)) if model_id else None


def _store(turn: Turn, candidate: Candidate, origin: str) -> Training:
    note = " ".join(candidate.objections) or origin
    model_id = models.add_model(turn.db, turn.run_id, candidate, note, {name: version(name) for name in _LIBRARIES})
    verdict = "was rejected" if candidate.objections else "is now active"
    return Training(candidate.kind, f"Model {model_id} {verdict}. {note}", model_id)
