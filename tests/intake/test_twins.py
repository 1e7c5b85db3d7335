"""The same four samples, as different people save them."""

import io
import json
import unicodedata
from datetime import date, datetime

import pandas as pd
import pytest
import xlwt

from tests.intake.lab import account, adds_up, delimited, inspections, samples, write, xlsx
from thi_platform.errors import ThiError
from thi_platform.workflows.loading import load_files, withdraw_file

HEADER = ["unit_id", "sampled_on", "h2_ppm", "c2h2_ppm", "co2_ppm", "water_ppm", "acidity_mgkoh_g", "furan_ppm"]
ROWS = [
    ["T-01", date(2023, 3, 25), 12, 0, 2345, 11, 0.021, 0.125],
    ["T-01", date(2024, 1, 2), 1450, 35.5, 12500, 14, 0.035, 1.234],
    ["Süd 2", date(2024, 2, 14), 33, 0.4, 1800, None, 0.11, None],
    ["00123", date(2024, 5, 6), 5, None, 950, 22, 0.25, 2.5],
]
CLEAN = {
    (unit, str(day)): {name: value for name, value in zip(HEADER[2:], values, strict=True) if value is not None}
    for unit, day, *values in ROWS
}
TESTS = [("Hydrogen", "ppm"), ("C2H2", "µl/l"), ("CO2", "ppm"), ("Water", "mg/kg"), ("Acidity", "mg KOH/g")]
FRAME = pd.DataFrame(ROWS, columns=HEADER)


def typed(day=str, number=str, gap="", furan=1):
    rows = [[*row[:-1], row[-1] and round(row[-1] * furan, 6)] for row in ROWS]
    return [[unit, day(on), *(gap if v is None else number(v) for v in values)] for unit, on, *values in rows]


def plain(header=HEADER, rows=None, delimiter=",", **options):
    return delimited([header, *(rows or typed())], delimiter, **options)


def named(headers, encoding="utf-8", furan=1):
    return plain(headers.split("|"), typed(furan=furan)).encode(encoding)


def continental(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


def long_rows():
    kinds = [*TESTS, ("2-FAL", "ppb")]
    rows = typed(furan=1000)
    return [[*row[:2], test, row[at], unit] for at, (test, unit) in enumerate(kinds, 2) for row in rows if row[at]]


def xls():
    book, day = xlwt.Workbook(), xlwt.easyxf(num_format_str="DD/MM/YYYY")
    for name, rows in {"2023": ROWS[:1], "2024": ROWS[1:]}.items():
        sheet = book.add_sheet(name)
        for r, row in enumerate([HEADER, *rows]):
            for c, value in enumerate(row):
                sheet.write(r, c, value, *([day] if isinstance(value, date) else []))
    book.save(content := io.BytesIO())
    return content.getvalue()


def merged_ids(book):
    book["DGA"].merge_cells("A2:A3")


def padded_id(book):
    book["DGA"]["A5"], book["DGA"]["A5"].number_format = 123, "00000"


def monitor():
    lesser = [[unit, f"{day} 03:00", 0, *[""] * 5] for unit, day, *_ in typed()]
    return plain(
        rows=lesser
        + typed(day=lambda day: f"{day} 15:30")
        + [[u, d.replace("03:00", "23:59"), *v] for u, d, *v in lesser]
    )


TWO_ROWS = [
    ["Unit", "Date", "H2", "C2H2", "CO2", "Water", "Acidity", "Furan"],
    ["", "", "ppm", "ppm", "ppm", "ppm", "mg KOH/g", "ppb"],
]
FORMS = {
    "clean": plain,
    "tsv": lambda: plain(delimiter="\t"),
    "bars": lambda: plain(delimiter="|"),
    "every cell quoted": lambda: plain(quoting=1),
    "spaces after commas": lambda: plain().replace(",", ", "),
    "old Mac line ends": lambda: plain(lineterminator="\r"),
    "no last line break": lambda: plain().rstrip(),
    "byte-order mark": lambda: plain().encode("utf-8-sig"),
    "UTF-16": lambda: plain(delimiter="\t").encode("utf-16"),
    "UTF-16 unmarked": lambda: plain().encode("utf-16-le"),
    "Windows-1252": lambda: plain().encode("cp1252"),
    "accents apart": lambda: unicodedata.normalize("NFD", plain()),
    "decimal commas": lambda: "sep=;\n" + plain(rows=typed(lambda d: f"{d:%d.%m.%Y}", continental), delimiter=";"),
    "thousands commas": lambda: plain(rows=typed(lambda d: f"{d:%m/%d/%Y}", "{:,}".format)),
    "thousands spaces": lambda: plain(rows=typed(number=lambda v: f"{v:,}".replace(",", "\u202f"))),
    "exponents": lambda: plain(rows=typed(number="{:.4E}".format, gap="N/A")),
    "month names": lambda: plain(rows=typed(lambda d: f"{d:%d-%b-%y}", gap="-")),
    "times of day": lambda: plain(rows=typed(lambda d: f"{d:%m/%d/%Y} 11:45 PM")),
    "zoned times": lambda: plain(rows=typed(lambda d: f"{d}T23:30:00-05:00")),
    "serial dates": lambda: plain(rows=typed(lambda d: (d - date(1899, 12, 30)).days)),
    "online monitor": monitor,
    "title, blanks and footer": lambda: delimited(
        [["Northern Oil Laboratory"], ["Printed:", "2024-06-01"], []]
        + [["", *row] for row in [HEADER, *typed()[:2], [], *typed()[2:]]]
        + [["", "Average", "", 375, 12, 4398, 15, 0.1, 1.2], ["Page 1 of 1"]]
    ),
    "units under the header, on every page": lambda: delimited(
        [*TWO_ROWS, *typed(furan=1000)[:2], *TWO_ROWS, *typed(furan=1000)[2:]]
    ),
    "a second table in another order": lambda: delimited(
        [HEADER, *typed()[:2], [], *([*row[:2], *row[:1:-1]] for row in [HEADER, *typed()[2:]])]
    ),
    "a second table of other tests": lambda: plain() + "\nUnit,Date,Density,Viscosity\nT-01,2024-06-01,2,9\n",
    "a group heading": lambda: delimited(
        [["Transformer", "Date", "Dissolved gases (ppm)", "", "", "Oil", "", ""],
         ["", "", "H2", "C2H2", "CO2", "Water (ppm)", "Acidity", "2-FAL (mg/kg)"], *typed()]
    ),
    "helper columns": lambda: plain(
        ["H2 rate", "H2 limit", "C2H2 (ppm/day)", "Water saturation %", "CO2/CO", *HEADER],
        [[7, 100, 3, 40, 9, *row] for row in typed()],
    ),
    "a tap changer": lambda: plain(
        [*HEADER, "Component"],
        [[*row, "Main tank"] for row in typed()] + [["T-01", "2024-01-02", 9000, 593, 900, 30, 0.4, 3, "OLTC"]],
    ),
    "English": lambda: named(
        " ASSET ID |Sample\nDate|Hydrogen (H₂)\nµL/L|ACETYLENE|"
        "CO₂ [ppm]|Moisture, ppm (D1533)|Acid No.|2-FAL ppb", furan=1000,
    ),
    "Spanish": lambda: named(
        "Transformador|Fecha de muestreo|Hidrógeno|Acetileno|"
        "Dióxido de carbono|Contenido de agua (ppm)|Índice de acidez|Furanos (ppm)", "cp1252",
    ),
    "Portuguese": lambda: named(
        "Equipamento|Data da coleta|Hidrogênio|Acetileno|"
        "Gás carbônico|Teor de água|Índice de neutralização|2-Furfuraldeído (ppm)", "cp1252",
    ),
    "French": lambda: named(
        "Transformateur|Date de prélèvement|Hydrogène|Acétylène|"
        "Dioxyde de carbone|Teneur en eau (mg/kg)|Indice d'acidité|Furfural (µg/kg)", "cp1252", 1000,
    ),
    "German": lambda: named(
        "Trafo-Nr.|Probenahmedatum|Wasserstoff|Acetylen|"
        "Kohlendioxid|Wassergehalt|Neutralisationszahl|2-FAL [mg/kg]", "cp1252",
    ),
    "Chinese": lambda: named("设备编号|取样日期|氢气(μL/L)|乙炔|二氧化碳|微水(mg/L)|酸值|糠醛（mg/L）", "gbk"),
    "Doble": lambda: named(
        "SERIALNUM|SAMPLE_DATE|DGAR-H2|DGAR-C2H2|"
        "DGAR-CO2|MOISTURE_PPM|ACIDNUM|2FAL_PPB", furan=1000,
    ),
    "long": lambda: plain(["Transformer", "Date", "Test", "Result", "Unit"], long_rows()),
    "long, Unit twice": lambda: plain(["Unit", "Date", "Parameter", "Value", "Unit"], long_rows()),
    "long, one unit of measure": lambda: plain(
        ["Unit", "Date", "Gas", "Value (ppm)", "Units"], [[*r[:4], r[4].replace("ppm", "")] for r in long_rows()]
    ),
    "xlsx": lambda: xlsx({"DGA": [HEADER, *ROWS]}, padded_id),
    "xlsx, merged ids": lambda: xlsx({"DGA": [HEADER, *ROWS]}, merged_ids),
    "xlsx, text among dates": lambda: xlsx({"DGA": [HEADER, typed(lambda d: f"{d:%d/%m/%Y}")[0], *ROWS[1:]]}),
    "xlsx, a sheet a panel": lambda: xlsx({
        "Notes": [["Results relate only to the samples tested."]],
        "Gas": [["Gas results"], [], *([None, *row[:5]] for row in [HEADER, *ROWS])],
        "Oil": [[*row[:2], *row[5:]] for row in [HEADER, *ROWS]],
        "OLTC": [HEADER[:4], ["T-01", date(2024, 1, 2), 9000, 593]],
        "Limits": [["H2", "C2H2"], [100, 1]],
    }),
    "xls": xls,
    "parquet": lambda: FRAME.to_parquet(),
    "parquet, zoned and narrow": lambda: FRAME.assign(
        sampled_on=pd.to_datetime(FRAME["sampled_on"]).dt.tz_localize("+09:00")
    ).astype({"unit_id": "category", "furan_ppm": "float32"}).to_parquet(),
    "JSON Lines": lambda: "".join(
        json.dumps({"unit_id": unit, "sampled_on": str(datetime.fromisoformat(day)), **values}) + "\n"
        for (unit, day), values in reversed(CLEAN.items())
    ),
}  # fmt: skip


def test_every_form_gives_the_rows_of_its_clean_twin(settings, db, tmp_path):
    differing = {}
    for name, form in FORMS.items():
        [report] = load_files(settings, [write(tmp_path, form())])
        if inspections(db) != CLEAN or not adds_up(report) or report.refused or report.values_set_aside:
            differing[name] = report, inspections(db)
        withdraw_file(settings, report.file_id)
        assert not inspections(db)
    assert not differing


@pytest.mark.parametrize(
    "name", ["long", "online monitor", "decimal commas", "parquet", "JSON Lines", "xlsx, merged ids"]
)
def test_the_size_of_a_block_does_not_matter(name, tmp_path, monkeypatch):
    monkeypatch.setattr("thi_platform.intake.blocks.BLOCK_ROWS", 3)
    assert samples(tmp_path, FORMS[name]()) == CLEAN


def test_a_percentage_format_is_read_as_it_is_shown(tmp_path):
    def as_percent(book):
        book["Oil"]["C2"].number_format = "0.00%"

    rows = [["Unit", "Date", "PF 25 °C (%)"], ["A", date(2024, 1, 2), 0.0125], ["B", date(2024, 1, 2), 1.25]]
    assert list(samples(tmp_path, xlsx({"Oil": rows}, as_percent)).values()) == [{"df_25c_pct": 1.25}] * 2


def test_a_formula_that_was_never_calculated_is_not_taken_for_a_blank(tmp_path):
    content = xlsx({"DGA": [["Unit", "Date", "H2", "C2H2"], ["=T1", date(2024, 1, 2), 5, "=200+300"]]})
    assert samples(tmp_path, content) == {("=T1", "2024-01-02"): {"h2_ppm": 5}}
    assert [issue["raw_text"] for issue in account(tmp_path, content).first_issues] == ["=200+300"]


def test_dates_that_a_spreadsheet_swapped_are_noticed(tmp_path):
    dates = [*(date(2024, day, 3) for day in range(4, 10)), "13/03/2024", "20/03/2024", "27/03/2024"]
    with pytest.raises(ThiError, match="swapped day and month"):
        samples(tmp_path, xlsx({"DGA": [["Unit", "Date", "H2"], *(["T1", day, 5] for day in dates)]}))


def test_a_sheet_may_name_the_unit(tmp_path):
    sheets = {unit: [["Date", "H2"], [date(2024, 1, 2), h2]] for unit, h2 in (("T1", 5), ("T2", 9))}
    found = samples(tmp_path, xlsx(sheets), 'unit_id = "{sheet}"')
    assert found == {("T1", "2024-01-02"): {"h2_ppm": 5}, ("T2", "2024-01-02"): {"h2_ppm": 9}}
