"""The columns that are not measurements: what identifies a row, and the nameplate."""

from dataclasses import replace

from thi_platform.domain.measurements import CATALOGUE, Measurement
from thi_platform.domain.nameplate import ITEMS, Item
from thi_platform.intake.spelling import listed
from thi_platform.intake.vocabulary import TABLES, words_for

_COLUMNS = [name for name in TABLES["columns"] if name not in CATALOGUE]
FIELDS = {name: words_for("columns", name) for name in _COLUMNS}
"""Where a file has several columns for a field, the one named earliest here is read."""
FIELDS |= {item.name: [item.name, *filter(None, listed(item.aliases)), *FIELDS.get(item.name, ())] for item in ITEMS}

NAMEPLATE_TEXT = tuple(item.name for item in ITEMS if item.kind == "text")


def _as_number(item: Item) -> Measurement:
    high = {"flag": 1, "choice": len(item.choices) - 1}.get(item.kind, item.high)
    return Measurement(item.name, item.title, item.unit, "context", item.low, high, "neither", 1, item.description)


# Held as numbers while they are checked, like any measurement. A choice is held as its position.
NAMEPLATE_NUMBERS = {item.name: _as_number(item) for item in ITEMS if item.kind != "text"}
NAMEPLATE_NUMBERS["kv_ratings"] = replace(NAMEPLATE_NUMBERS["rated_kv"], name="kv_ratings")
NAMEPLATE = (*NAMEPLATE_TEXT, *NAMEPLATE_NUMBERS)
