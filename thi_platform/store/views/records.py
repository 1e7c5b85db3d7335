"""Units, samples, and the files that they came from."""

from thi_platform.domain.components import MAIN_TANK, MONITOR
from thi_platform.domain.electrical import READING
from thi_platform.domain.fluids import FAMILY
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.nameplate import ITEMS, NAMEPLATE
from thi_platform.store.views.base import View

_SAMPLE = {
    "unit_id": ("u.unit_id", "The transformer"),
    "sampled_on": ("s.sampled_on", "The day of the sample or test"),
    **{
        name: (f"s.{name}", entry.description + (f" ({entry.unit})" if entry.unit and not entry.is_verdict else ""))
        for name, entry in CATALOGUE.items()
        if name != READING
    },
    "qualifiers": ("s.qualifiers", "Results that were reported as bounds, such as 'c2h2_ppm <0.5; h2_ppm ND'"),
    "file_id": ("s.file_id", "The source file in source_files; of merged readings, the newest"),
    "source_file": ("f.name", "That file's name"),
    "source_sheet": ("s.sheet", "The sheet, in a workbook"),
    "source_row": ("s.source_row", "The line or row in that file, from 1"),
    "loaded_at": ("s.loaded_at", "When the row was written"),
}
_SAMPLE_SOURCE = """
FROM thi_data.samples s JOIN thi_data.units u USING (unit_key) LEFT JOIN thi_data.files f USING (file_id)
"""
# The laboratory's sample comes before a monitor's readings, and one that counts before one that was excluded.
_ONE_A_DAY = f"""
WHERE s.superseded_at IS NULL AND NOT s.excluded AND s.component = '{MAIN_TANK}'
  AND (s.series = '' AND s.excluded_by IS NULL OR NOT EXISTS (
    SELECT FROM thi_data.samples o
    WHERE (o.unit_key, o.sampled_on, o.component) = (s.unit_key, s.sampled_on, s.component)
      AND o.superseded_at IS NULL AND NOT o.excluded
      AND (o.excluded_by IS NOT NULL, o.series) < (s.excluded_by IS NOT NULL, s.series)))"""
_FLUID_FAMILY = "CASE fluid " + " ".join(f"WHEN '{kind}' THEN '{family}'" for kind, family in FAMILY.items()) + " END"
_COUNTS = {
    "rows": "Rows under the header, blank ones apart: accepted + merged + skipped + refused",
    "accepted": "Rows that gave a new sample, or an entry of an equipment list",
    "merged": "Rows that joined, repeated or corrected a sample of the same unit and day",
    "skipped": "Rows left out on purpose: other apparatus, filters, footers, rows flagged or without results",
    "refused": "Rows that could not be used; data_issues explains each",
    "values_set_aside": "Impossible or unreadable values in rows that were kept",
}

# The ledger calls such a file loaded, since its rows' issues are on record and it can be withdrawn.
_GAVE_NOTHING = (
    """status = 'loaded' AND report @> '{"accepted": 0, "merged": 0}' AND (report->>'refused')::bigint > 0"""
)

VIEWS = [
    View(
        "inspections",
        "One row for each unit and day: the main tank's accepted results, after merges and corrections",
        _SAMPLE
        | {
            "from_monitor": (f"s.series = '{MONITOR}'", "Whether it is an online monitor's median of the day"),
            "excluded": ("s.excluded_by IS NOT NULL", "Whether an engineer has excluded it from grading"),
        },
        _SAMPLE_SOURCE + _ONE_A_DAY,
    ),
    View(
        "readings",
        "Every reading that was ever loaded, as its file gave it, corrected and withdrawn ones included",
        _SAMPLE
        | {
            "component": ("s.component", "The main tank, or such as diverter or bushing H1"),
            "series": ("nullif(s.series, '')", "What keeps it apart from the component's routine results, if anything"),
            READING: (f"s.{READING}", CATALOGUE[READING].description),
            "reading": ("s.slot", "The time of day and sample number, if the file gave them"),
            "flagged": ("s.excluded", "Whether the file flagged the row as excluded"),
            "excluded_by": ("s.excluded_by", "The engineer's exclusion that covers it, in decisions"),
            "superseded_at": ("s.superseded_at", "When it was merged with, or replaced by, another of the same day"),
            "withdrawn_at": ("s.withdrawn_at", "When its file was withdrawn or read again"),
        },
        # Spelt out so that a query for one unit can use the two partial indexes.
        _SAMPLE_SOURCE + "WHERE NOT s.is_merge AND (s.superseded_at IS NULL OR s.superseded_at IS NOT NULL)",
    ),
    View(
        "units",
        "One row for each transformer, with the nameplate data of the newest file that gave each item",
        {
            "unit_id": ("unit_id", "The transformer"),
            **{item.name: (item.name, item.description) for item in ITEMS},
            "fluid": (_FLUID_FAMILY, "mineral, ester or other; mineral unless a file says otherwise"),
            "fluid_kind": ("fluid", NAMEPLATE["fluid"].description),
            "in_service_assumed": ("NOT in_service_given", "Whether no file says if it is in service"),
        },
        "FROM thi_data.units WHERE listed",
    ),
    View(
        "source_files",
        "One row for each file that was loaded, refused or withdrawn",
        {
            "file_id": ("file_id", "The number that `thi files` takes"),
            "name": ("name", "The file's name; in the inbox, its path"),
            "status": (f"CASE WHEN {_GAVE_NOTHING} THEN 'refused' ELSE status END", "loaded, refused or withdrawn"),
            "error": (f"CASE WHEN {_GAVE_NOTHING} THEN 'Every row was refused.' ELSE error END", "Why it was refused"),
            **{name: (f"(report->>'{name}')::bigint", comment) for name, comment in _COUNTS.items()},
            "ignored_columns": ("report->'ignored'", "The columns and tests that were not read"),
            "size_bytes": ("size_bytes", "Its size"),
            "sha256": ("sha256", "The hash of its content"),
            "profile": ("nullif(profile, '')", "The profile that it was read with, as TOML"),
            "loaded_at": ("loaded_at", "When it was last read"),
            "withdrawn_at": ("withdrawn_at", "When it was withdrawn"),
            "loaded_by": ("loaded_by", "Who loaded it, if that was in the workbench"),
            "withdrawn_by": ("CASE status WHEN 'withdrawn' THEN withdrawn_by END", "Who withdrew it, likewise"),
        },
        "FROM thi_data.files",
    ),
    View(
        "data_issues",
        "One row for each refused file, refused row, value set aside, and doubt about a unit",
        {
            "file_id": ("i.file_id", "The file in source_files"),
            "source_file": ("f.name", "That file's name"),
            "source_sheet": ("i.sheet", "The sheet, in a workbook"),
            "source_row": ("i.source_row", "The line or row in the file, from 1"),
            "source_column": ("i.source_column", "The column's header"),
            "scope": ("i.scope", "What it concerns: file, row, value or unit"),
            "unit_id": ("i.unit_id", "The unit that the row names"),
            "raw_text": ("i.raw_text", "The text in the file, cut at 200 characters"),
            "cause": ("i.cause", "What is wrong"),
            "loaded_at": ("f.loaded_at", "When the file was read"),
            "check_name": ("i.check_name", "The asset check that it failed, if it is one of the named checks"),
        },
        "FROM thi_data.issues i JOIN thi_data.files f USING (file_id)",
    ),
]
