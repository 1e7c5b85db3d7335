"""Move what release 0.1.0 stored into the new columns."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("UPDATE thi_data.alerts SET awaits_after = evidence_on")
