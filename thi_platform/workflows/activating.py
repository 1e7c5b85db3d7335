"""Choosing which stored models grade the fleet."""

from thi_platform.errors import ConflictError, NotFoundError
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store import models
from thi_platform.store.connection import Connection
from thi_platform.store.models import ModelRecord

# Grading goes on without a model of the other kinds.
_INDISPENSABLE = ("ageing", "imputer")


class RejectedModelError(ConflictError):
    """The model failed its gate, and only `force` activates it."""


def activate_model(settings: Settings, model_id: int, force: bool = False) -> ModelRecord:
    with connect(settings) as db:
        model = models.find_model(db, model_id)
        if model.status == "rejected" and not force:
            raise RejectedModelError(f"Model {model_id} was rejected: {model.note}")
        _activate(db, model)
    return model


def roll_back_models(settings: Settings, kind: str | None = None) -> dict[str, int | None]:
    """With no kind, undoes all that the last retraining activated. Returns the model now active for each kind."""
    with connect(settings) as db, db.transaction():
        active = [model for model in models.list_models(db, kind) if model.status == "active"]
        steps = [(model, _predecessor(db, model)) for model in active]
        steps = [(model, earlier) for model, earlier in steps if earlier or model.kind not in _INDISPENSABLE]
        if not steps:
            raise NotFoundError("model", "There is no earlier model to go back to.")
        chosen = {model.kind: earlier for model, earlier in steps if model.run_id == steps[0][0].run_id}
        for name, earlier in chosen.items():
            if earlier:
                _activate(db, earlier)
            else:
                models.activate(db, name, None)
    return {name: earlier.model_id if earlier else None for name, earlier in chosen.items()}


def _predecessor(db: Connection, model: ModelRecord) -> ModelRecord | None:
    older = (m for m in models.list_models(db, model.kind) if m.status == "retired" and m.model_id < model.model_id)
    return next(older, None)


def _activate(db: Connection, model: ModelRecord) -> None:
    # NumPy is needed here alone, and listing the models must stay light.
    from thi_platform.artefacts import Artefact

    # Refuses a model in a newer format now, and not in the night.
    Artefact.from_bytes(models.read_artefact(db, model.model_id))
    models.activate(db, model.kind, model.model_id)
