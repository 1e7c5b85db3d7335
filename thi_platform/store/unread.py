"""Results that a file gave and that could not be used."""

from datetime import date
from typing import Any

import pandas as pd

from thi_platform.domain.measurements import TEST_PANELS, in_panel
from thi_platform.store import files
from thi_platform.store.bulk import read_frame, write_frame
from thi_platform.store.connection import Connection
from thi_platform.store.usable import IN_FORCE

TEST_NAMES = [name for panel in TEST_PANELS for name in in_panel(panel)]


def add_unread(db: Connection, file_id: int, unread: pd.DataFrame) -> None:
    write_frame(db, "thi_data.unread", unread.assign(file_id=file_id))
    files.refresh(db, unread["unit_key"].unique().tolist())


def standing_unread(db: Connection, as_of: date, which: str, params: dict[str, Any]) -> pd.DataFrame:
    """Those that no exclusion covers, and that no result has replaced: a newer one, or a later file's of that day.

    One without a date is taken to be of the day on which it was first loaded. The same value under a possible date
    replaces it too.
    """
    result = f"CASE u.measurement {' '.join(f'WHEN {name!r} THEN {name}' for name in TEST_NAMES)} END"
    query = f"""
        SELECT u.*, f.name AS file_name FROM (
            SELECT unit_key, component, measurement, sampled_on, value, raw_text, why, max(would_set) AS would_set,
                min(file_id) AS first_file, max(file_id) AS file_id, min(loaded_at) AS loaded_at,
                (array_agg(source_row ORDER BY file_id DESC))[1] AS source_row,
                coalesce(sampled_on, least(min(loaded_at)::date, %(as_of)s)) AS day
            FROM thi_data.unread WHERE {which} GROUP BY 1, 2, 3, 4, 5, 6, 7) u
        JOIN thi_data.files f USING (file_id)
        WHERE NOT EXISTS (
            SELECT FROM thi_data.samples s
            WHERE (s.unit_key, s.component) = (u.unit_key, u.component) AND {IN_FORCE} AND NOT excluded
              AND excluded_by IS NULL AND s.sampled_on <= %(as_of)s AND {result} IS NOT NULL
              AND (s.sampled_on > day OR s.file_id > first_file AND {result} = u.value
                   OR s.sampled_on = u.sampled_on AND (s.file_id > u.file_id OR why = 'placeholder')))
          AND NOT EXISTS (
            SELECT FROM thi_data.decisions d
            WHERE d.unit_key = u.unit_key AND kind = 'exclusion' AND revoked_at IS NULL AND effective_on = u.sampled_on
              AND coalesce(d.component, u.component) = u.component AND seen_at >= u.loaded_at)"""
    return read_frame(db, query, params | {"as_of": as_of})
