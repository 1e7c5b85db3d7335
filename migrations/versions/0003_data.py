"""Move what release 0.1.0 stored into the new columns."""

from alembic import op

revision = "0003"
down_revision = "0002"


_DECISIONS = """
    UPDATE thi_data.decisions SET revoked_at = now(), revoked_by = 'the upgrade, which found it impossible'
    WHERE revoked_at IS NULL AND NOT (
        (kind = 'override') = (grade IS NOT NULL) AND coalesce(grade, 1) BETWEEN 1 AND 5
        AND (until IS NULL OR kind = 'override' AND until >= effective_on)
        AND effective_on >= '1900-01-01' AND greatest(effective_on, until) <= '2200-01-01');
    UPDATE thi_data.decisions SET seen_at = recorded_at;
    UPDATE thi_data.samples s SET excluded_by = decision_id FROM thi_data.decisions d
    WHERE kind = 'exclusion' AND revoked_at IS NULL AND (s.unit_key, sampled_on) = (d.unit_key, effective_on)
      AND loaded_at <= recorded_at;
    -- A unit's checksum of decisions now keeps the overrides that have expired.
    UPDATE thi_data.scores s SET decisions = decisions + expired FROM (
        SELECT unit_key, sum(decision_id) AS expired FROM thi_data.decisions, thi_data.published
        WHERE revoked_at IS NULL AND until < as_of GROUP BY unit_key) d
    WHERE d.unit_key = s.unit_key"""
_SERVICE_STATES = """
    UPDATE thi_data.units SET in_service_given = true
    WHERE unit_key IN (SELECT unit_key FROM thi_data.nameplates WHERE in_service IS NOT NULL)"""
# The next load reads these again: more rows are understood now, and what still is not must raise an alert.
_FILES = """
    UPDATE thi_data.files SET to_reread = true WHERE status = 'loaded' AND sha256 IS NOT NULL AND (
        (report->>'skipped')::bigint + (report->>'refused')::bigint + (report->>'values_set_aside')::bigint > 0
        OR EXISTS (SELECT FROM jsonb_each_text(report->'ignored') WHERE value = 'named as a tap changer''s'));
    UPDATE thi_data.arrivals SET sha256 = f.sha256
    FROM (SELECT DISTINCT ON (name) name, sha256 FROM thi_data.files ORDER BY name, loaded_at DESC) f
    WHERE f.name = path"""


def upgrade() -> None:
    op.execute(_FILES)
    op.execute(_DECISIONS)
    op.execute(_SERVICE_STATES)
    op.execute("UPDATE thi_data.alerts SET awaits_after = evidence_on")
