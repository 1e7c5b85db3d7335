"""The data dictionary. `python -m thi_platform.intake.dictionary > docs/measurements.md` writes it."""

from collections.abc import Iterable, Sequence
from textwrap import fill

from thi_platform.domain.measurements import CATALOGUE, VERDICTS, Measurement
from thi_platform.domain.nameplate import ITEMS
from thi_platform.intake import words
from thi_platform.intake.fields import FIELDS
from thi_platform.intake.headers import UNIT_NEEDED
from thi_platform.intake.measures import UNITS, conversion
from thi_platform.intake.spelling import listed

_PANELS = {
    "gas": "Dissolved gases",
    "oil": "Oil",
    "furan": "Paper",
    "electrical": "Electrical tests",
    "inspection": "Inspections",
    "context": "Context",
    "label": "Engineers' grades",
}
_FIELDS = {
    "unit_id": "The transformer, as text",
    "sampled_on": "The day of the sample, perhaps with a time",
    "time": "The time of day",
    "sample_id": "The laboratory's number for the sample",
    "apparatus": "The kind of equipment; transformers, tap changers and bushings are loaded",
    "compartment": "The component that the row is from, also headed `component`; see [components.md](components.md)",
    "source": "Whether the row is an online monitor's or a laboratory's",
    "exclude": "Yes or no: whether to leave the row out",
    "test": "With one row a result: the measurement",
    "value": "With one row a result: its value",
    "uom": "With one row a result: its unit of measure",
    "method": "With one row a result: its method",
    "qualifier": "With one row a result: `<`, `>` or ND",
    "kv_ratings": "Ratings such as 69-13.8; the first overrules `rated_kv`",
} | {item.name: item.description for item in ITEMS}
_OPENING = """Every column that thi reads. A value outside the possible range is set aside; what is healthy is in
[limits.md](limits.md), and how files are read is in [files.md](files.md). Case, accents, subscripts and punctuation do
not count in a name. A name marked ~ gives way to any other column for the same thing. A unit that **must be stated**
is part of thi's own column name; under any other name, the header or a profile has to give it."""
_ORIGIN = "This page is written by `python -m thi_platform.intake.dictionary > docs/measurements.md`."
_METHODS = """Breakdown and dissipation factor have a column for each method, and results are never converted between
them. The header picks it: `Dielectric D877`, `D1816 2 mm`, `BDV IEC 60156`, `PF 25 °C (%)`, `tan δ 90 °C (%)`."""
_VERDICTS = """A verdict is stored as 0, 1 or 2. Under thi's own column name, or one mapped in a profile, a file may
give that number. Under any other header it must give a word, since 1 may as well mean "failed"."""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _paragraph(text: str) -> str:
    return fill(" ".join(text.split()), 120, break_on_hyphens=False)


def _names(*texts: str) -> str:
    return ", ".join(listed(*texts)).replace("~", "\\~")


def _measurement(entry: Measurement) -> list[str]:
    others = [unit for unit in dict.fromkeys(UNITS.values()) if unit != entry.unit and conversion(unit, entry)]
    unit = entry.unit + (f"; also {', '.join(others)}" if others else "")
    unit += ". **Must be stated**" if entry.name in UNIT_NEEDED else ""
    names = _names(entry.title, *entry.aliases) if entry.aliases or not entry.family else ""
    return [f"`{entry.name}`", entry.description, unit, f"{entry.low:,.10g} to {entry.high:,.10g}", entry.worse, names]


def page() -> str:
    parts = ["# Measurements", _paragraph(_OPENING), _ORIGIN]
    for panel, title in _PANELS.items():
        rows = [_measurement(entry) for entry in CATALOGUE.values() if entry.panel == panel]
        parts += [f"## {title}", _table(("Column", "Meaning", "Unit", "Possible", "Worse", "Other names"), rows)]
        parts += [_paragraph(_METHODS)] if panel == "oil" else []
    verdicts = [(str(code), VERDICTS[code], _names(text)) for code, text in words.VERDICT_WORDS.items()]
    defects = ", ".join(f"`{name}`" for name in words.DEFECTS)
    presence = f"For {defects}, yes or present is also abnormal, and no, none or absent is normal."
    fields = [(f"`{name}`", _FIELDS[name], _names(*aliases)) for name, aliases in FIELDS.items()]
    parts += ["## Verdicts", _paragraph(_VERDICTS), _table(("Stored", "Verdict", "Words"), verdicts)]
    parts += [
        _paragraph(presence),
        "## Other columns",
        "Where a file has several for one thing, the earliest name here is read.",
    ]
    return "\n\n".join([*parts, _table(("Column", "Meaning", "Names"), fields)]) + "\n"


if __name__ == "__main__":
    print(page(), end="")
