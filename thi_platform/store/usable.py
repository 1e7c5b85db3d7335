"""Which rows of `samples` count, as SQL."""

USABLE = "superseded_at IS NULL AND NOT excluded AND excluded_by IS NULL"
"""The day's current row, unless its file flagged it or an engineer excluded it."""
IN_FORCE = "NOT is_merge AND (superseded_at IS NULL OR superseded_at IS NOT NULL AND withdrawn_at IS NULL)"
"""A reading of a file that has not been withdrawn. Spelt out, so that a query can use the two partial indexes."""


def loaded_through(unit_key: str) -> str:
    """The time of the last load that concerned the unit.

    Loads take turns, so whatever is committed afterwards has a later time, even if it has already begun.
    """
    return f"""greatest(
        (SELECT max(greatest(loaded_at, superseded_at)) FROM thi_data.samples
         WHERE unit_key = {unit_key} AND (superseded_at IS NULL OR superseded_at IS NOT NULL)),
        (SELECT max(loaded_at) FROM thi_data.unread WHERE unit_key = {unit_key}), '1970-01-01')"""


LISTED = """(EXISTS (SELECT FROM thi_data.samples WHERE unit_key = u.unit_key AND superseded_at IS NULL)
    OR EXISTS (SELECT FROM thi_data.nameplates WHERE unit_key = u.unit_key)
    OR EXISTS (SELECT FROM thi_data.unread WHERE unit_key = u.unit_key))"""
"""Whether any file in force names the unit `u`."""
