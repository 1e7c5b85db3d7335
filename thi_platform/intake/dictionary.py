"""The data dictionary. `python -m thi_platform.intake.dictionary > docs/measurements.md` writes it."""

from collections.abc import Iterable, Sequence
from textwrap import fill

from thi_platform.domain.measurements import CATALOGUE, Measurement
from thi_platform.domain.nameplate import ITEMS
from thi_platform.intake import words
from thi_platform.intake.headers import UNIT_NEEDED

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
_OPENING = """Every column that thi reads. A value outside the possible range, in brackets, is set aside.
What is healthy is in
[limits.md](limits.md), and how files are read is in [files.md](files.md). Each column also answers to its usual names
and abbreviations in English, Spanish, Portuguese, French, German, Italian, Indonesian, Vietnamese, Turkish, Russian and
Chinese; `thi ingest --dry-run` shows how a header is read. A unit in **bold** must be stated, by the header or a
profile, unless the column has thi's own name."""
_ORIGIN = "This page is written by `python -m thi_platform.intake.dictionary > docs/measurements.md`."
_METHODS = """Breakdown and dissipation factor have a column for each method, and results are never converted between
them. The header picks it: `Dielectric D877`, `D1816 2 mm`, `BDV IEC 60156`, `PF 25 °C (%)`, `tan δ 90 °C (%)`."""
_VERDICTS = """A verdict is stored as 0 (normal, pass, good), 1 (watch, fair, marginal) or 2 (abnormal, fail, poor).
Under thi's own column name, or one mapped in a profile, a file may
give that number. Under any other header it must give a word, since 1 may as well mean "failed"."""


def _entries(rows: Iterable[Sequence[str]]) -> str:
    """From each one's name, meaning and perhaps range."""
    return "\n".join(f"- {name}: {meaning}{''.join(f' ({span})' for span in rest)}" for name, meaning, *rest in rows)


def _paragraph(text: str) -> str:
    return fill(" ".join(text.split()), 120, break_on_hyphens=False)


def _measurement(entry: Measurement) -> list[str]:
    if entry.is_verdict:
        return [f"`{entry.name}`", entry.description.partition(": 0 normal")[0], "verdict"]
    unit = f"**{entry.unit}**" if entry.name in UNIT_NEEDED else entry.unit
    return [f"`{entry.name}`", entry.description, f"{entry.low:,.10g}–{entry.high:,.10g} {unit}".strip()]


def page() -> str:
    parts = ["# Measurements", _paragraph(_OPENING), _ORIGIN]
    for panel, title in _PANELS.items():
        rows = [_measurement(entry) for entry in CATALOGUE.values() if entry.panel == panel]
        parts += [f"## {title}", _entries(rows)]
        parts += [_paragraph(_METHODS)] if panel == "oil" else []
    defects = ", ".join(f"`{name}`" for name in words.DEFECTS)
    presence = f"For {defects}, yes or present is also abnormal, and no, none or absent is normal."
    fields = [(f"`{name}`", meaning) for name, meaning in _FIELDS.items()]
    parts += ["## Verdicts", _paragraph(f"{_VERDICTS} {presence}"), "## Other columns"]
    return "\n\n".join([*parts, _entries(fields)]) + "\n"


if __name__ == "__main__":
    print(page(), end="")
