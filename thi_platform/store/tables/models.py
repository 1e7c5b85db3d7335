"""Trained models."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from thi_platform.store.tables.base import identity, metadata, moment, one_of, required, stamp

models = sa.Table(
    "models",
    metadata,
    identity("model_id"),
    required("kind", sa.Text),
    sa.Column("run_id", sa.ForeignKey("runs.run_id"), nullable=False),
    required("status", sa.Text),
    required("note", sa.Text),
    required("data_hash", sa.Text),
    required("records", sa.Integer),
    required("settings", JSONB),
    required("libraries", JSONB),
    required("diagnostics", JSONB),
    required("validation", JSONB),
    required("artefact", sa.LargeBinary),
    stamp("trained_at"),
    moment("activated_at"),
    one_of("kind", "ageing", "condition", "imputer", "outlook"),
    one_of("status", "active", "retired", "rejected"),
    sa.Index("one_active_model", "kind", unique=True, postgresql_where=sa.text("status = 'active'")),
)

model_plots = sa.Table(
    "model_plots",
    metadata,
    sa.Column("model_id", sa.ForeignKey("models.model_id"), primary_key=True),
    sa.Column("title", sa.Text, primary_key=True),
    required("png", sa.LargeBinary),
)
