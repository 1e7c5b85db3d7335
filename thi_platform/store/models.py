"""Stored models: at most one of each kind is active."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from psycopg.rows import class_row
from psycopg.types.json import Jsonb

from thi_platform.errors import NotFoundError
from thi_platform.store.connection import Connection

if TYPE_CHECKING:
    from thi_platform.artefacts import Candidate


@dataclass(frozen=True)
class ModelRecord:
    model_id: int
    kind: str
    run_id: int
    status: str
    note: str
    data_hash: str
    records: int
    settings: dict[str, Any]
    libraries: dict[str, str]
    diagnostics: dict[str, Any]
    validation: dict[str, Any]
    trained_at: datetime


def list_models(db: Connection, kind: str | None = None) -> list[ModelRecord]:
    """Newest first."""
    columns = ", ".join(ModelRecord.__dataclass_fields__)
    query = f"SELECT {columns} FROM thi_data.models WHERE kind = coalesce(%s, kind) ORDER BY model_id DESC"
    with db.cursor(row_factory=class_row(ModelRecord)) as cursor:
        return cursor.execute(query, (kind,)).fetchall()


def active_model_ids(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT kind, model_id FROM thi_data.models WHERE status = 'active' ORDER BY kind"))


def read_artefact(db: Connection, model_id: int) -> bytes:
    query = "SELECT artefact FROM thi_data.models WHERE model_id = %s"
    return db.execute(query, (model_id,), binary=True).fetchall()[0][0]


def read_plots(db: Connection, model_id: int) -> dict[str, bytes]:
    query = "SELECT title, png FROM thi_data.model_plots WHERE model_id = %s ORDER BY title"
    return dict(db.execute(query, (model_id,), binary=True))


def add_model(db: Connection, run_id: int, candidate: "Candidate", note: str, libraries: dict[str, str]) -> int:
    """Stores a candidate, and activates it unless there are objections."""
    documents = (candidate.settings, libraries, candidate.diagnostics, candidate.validation)
    row = (run_id, candidate.kind, note, candidate.data_hash, candidate.records, candidate.artefact.to_bytes())
    with db.transaction():
        model_id = db.execute(
            "INSERT INTO thi_data.models (status, run_id, kind, note, data_hash, records, artefact, "
            "settings, libraries, diagnostics, validation) "
            "VALUES ('rejected', %s, %s, %s, %s, %s, %b, %s, %s, %s, %s) RETURNING model_id",
            (*row, *map(Jsonb, documents)),
        ).fetchall()[0][0]
        plots = [(model_id, title, png) for title, png in candidate.plots.items()]
        db.cursor().executemany("INSERT INTO thi_data.model_plots VALUES (%s, %s, %b)", plots)
        if not candidate.objections:
            activate(db, candidate.kind, model_id)
    return model_id


def activate(db: Connection, kind: str, model_id: int | None) -> None:
    """With no id, leaves no model of that kind active."""
    with db.transaction():
        db.execute("LOCK thi_data.models IN SHARE ROW EXCLUSIVE MODE")
        db.execute("UPDATE thi_data.models SET status = 'retired' WHERE kind = %s AND status = 'active'", (kind,))
        db.execute(
            "UPDATE thi_data.models SET status = 'active', activated_at = now() WHERE model_id = %s", (model_id,)
        )


def find_model(db: Connection, model_id: int) -> ModelRecord:
    for record in list_models(db):
        if record.model_id == model_id:
            return record
    raise NotFoundError("model", f"There is no model {model_id}.")
