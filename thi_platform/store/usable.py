"""Which rows of `samples` count, as SQL."""

USABLE = "superseded_at IS NULL AND NOT excluded AND excluded_by IS NULL"
"""The day's current row, unless its file flagged it or an engineer excluded it."""
