"""One sheet, as different spreadsheets and programs save it."""

import io
import json
import struct
import zipfile
from datetime import date

import pytest
import xlsxwriter
import xlwt

from tests.intake.lab import account, samples
from thi_platform.errors import ThiError

HEADER = ["Unit", "Date", "PF 25 °C (%)", "C2H2"]
# The id is the number 7, padded and merged over both rows. The power factor shows as 1.25%.
CLEAN = {("007", "2024-02-01"): {"df_25c_pct": 1.25, "c2h2_ppm": 40}, ("007", "2024-03-01"): {"c2h2_ppm": 0.5}}
SERIALS = (45323, 45352)
PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"


def zipped(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def xlsx(from_1904=False, change=lambda book, sheet: None):
    with xlsxwriter.Workbook(content := io.BytesIO(), {"date_1904": from_1904}) as book:
        sheet, shown = book.add_worksheet(), lambda code: book.add_format({"num_format": code})
        sheet.write_row("B3", HEADER)
        sheet.merge_range("B4:B5", 7, shown("000"))
        sheet.write("C4", date(2024, 2, 1), shown("dd/mm/yyyy"))
        sheet.write("C5", SERIALS[1] - 1462 * from_1904)
        sheet.write("D4", 0.0125, shown("0.00%"))
        sheet.write_column("E4", [40, 0.5])
        change(book, sheet)
    return content.getvalue()


def strict():
    spaces = {
        b"schemas.openxmlformats.org/spreadsheetml/2006/main": b"purl.oclc.org/ooxml/spreadsheetml/main",
        b"schemas.openxmlformats.org/officeDocument/2006/": b"purl.oclc.org/ooxml/officeDocument/",
        b"><v>45323</v>": b' t="d"><v>2024-02-01T00:00:00</v>',
    }
    with zipfile.ZipFile(io.BytesIO(xlsx())) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for old, new in spaces.items():
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    return zipped(parts)


def xls_from_1904():
    book = xlwt.Workbook()
    book.dates_1904 = True
    sheet = book.add_sheet("Oil")
    for column, text in enumerate(HEADER):
        sheet.write(0, column, text)
    sheet.write_merge(1, 2, 0, 0, 7, xlwt.easyxf(num_format_str="000"))
    sheet.write(1, 2, 0.0125, xlwt.easyxf(num_format_str="0.00%"))
    for row, (serial, gas) in enumerate(zip(SERIALS, (40, 0.5), strict=True), 1):
        sheet.write(row, 1, serial - 1462)
        sheet.write(row, 3, gas)
    book.save(content := io.BytesIO())
    return content.getvalue()


def ods():
    def cell(kind, value, shown="", more=""):
        stored = "date-value" if kind == "date" else "value"
        opening = f'<table:table-cell office:value-type="{kind}" office:{stored}="{value}" {more}>'
        return f"{opening}<text:p>{shown}</text:p></table:table-cell>"

    words = (f'<table:table-cell office:value-type="string"><text:p>{t}</text:p></table:table-cell>' for t in HEADER)
    rows = [
        "".join(words),
        cell("float", 7, "007", 'table:number-rows-spanned="2"')
        + cell("date", "2024-02-01")
        + cell("percentage", 0.0125)
        + cell("float", 40),
        f"<table:covered-table-cell/>{cell('date', '2024-03-01')}<table:table-cell/>{cell('float', 0.5)}",
    ]
    blank = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    body = blank + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Oil">{body}'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def xlsb():
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    def row(number, cells):
        written = (
            record(6, struct.pack("<II", at, 0) + text(value))
            if isinstance(value, str)
            else record(5, struct.pack("<IId", at, style, value))
            for at, (value, style) in cells.items()
        )
        return record(0, struct.pack("<I", number) + bytes(13)) + b"".join(written)

    rows = row(0, {at: (words, 0) for at, words in enumerate(HEADER)})
    rows += row(1, {0: (7, 1), 1: (SERIALS[0], 3), 2: (0.0125, 2), 3: (40, 0)})
    rows += row(2, {1: (SERIALS[1], 3), 3: (0.5, 0)})
    sheet = record(129) + record(148, struct.pack("<4I", 0, 2, 0, 3)) + record(145) + rows + record(146)
    sheet += record(176, struct.pack("<4I", 1, 2, 0, 0)) + record(130)
    styles = record(615, struct.pack("<I", 1)) + record(44, struct.pack("<H", 164) + text("000")) + record(616)
    styles += record(617, struct.pack("<I", 4))
    styles += b"".join(record(47, struct.pack("<HH", 0, code) + bytes(12)) for code in (0, 164, 10, 14)) + record(618)
    book = record(131) + record(143) + record(156, bytes(8) + text("rId1") + text("Oil")) + record(144) + record(132)

    def link(target, kind):
        kind = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
        inner = f'<Relationship Id="rId1" Type="{kind}" Target="{target}"/>'
        return f'<Relationships xmlns="{PACKAGE}">{inner}</Relationships>'

    return zipped(
        {
            "_rels/.rels": link("xl/workbook.bin", "officeDocument"),
            "xl/_rels/workbook.bin.rels": link("worksheets/sheet1.bin", "worksheet"),
            "xl/workbook.bin": book,
            "xl/styles.bin": styles,
            "xl/worksheets/sheet1.bin": sheet,
        }
    )


def nested_json():
    results = [{"Date": day, **values} for (_, day), values in CLEAN.items()]
    return json.dumps({"transformers": [{"Unit": "007", "samples": results}]}, indent=1)


def json_array():
    return json.dumps([{"Unit": unit, "Date": day, **values} for (unit, day), values in CLEAN.items()])


def xlsx_from_1904():
    return xlsx(from_1904=True)


@pytest.mark.parametrize("form", [xlsx, xlsx_from_1904, strict, xls_from_1904, ods, xlsb, nested_json, json_array])
def test_every_format_gives_the_values_that_it_shows(tmp_path, form):
    assert samples(tmp_path, form()) == CLEAN


def test_a_hidden_sheet_is_left_out_and_named_unless_the_profile_asks_for_it(tmp_path, load, db):
    def with_example(book, _):
        example = book.add_worksheet("Example")
        example.write_row("A1", ["Unit", "Date", "H2"])
        example.write_row("A2", ["X", "2020-01-01", 900])
        example.hide()

    content = xlsx(change=with_example)
    assert samples(tmp_path, content) == CLEAN
    assert load(content).ignored == {"sheet Example": "hidden"}
    assert db.execute("SELECT unit_id FROM thi.data_issues WHERE source_sheet = 'Example'").fetchall() == [("X",)]
    assert list(samples(tmp_path, content, 'sheets = ["Example"]')) == [("X", "2020-01-01")]


def test_the_zero_that_a_program_saves_for_a_formula_is_no_result(tmp_path):
    unworked = xlsx(change=lambda _, sheet: sheet.write_formula("E4", "=20*2"))
    assert samples(tmp_path, unworked)["007", "2024-02-01"] == {"df_25c_pct": 1.25}
    [issue] = account(tmp_path, unworked).first_issues
    assert (issue["source_row"], issue["raw_text"], "recalculate" in issue["cause"]) == (4, "=20*2", True)
    assert samples(tmp_path, xlsx(change=lambda _, sheet: sheet.write_formula("E4", "=20*2", None, 40))) == CLEAN


def test_a_long_serial_number_keeps_its_digits(tmp_path):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for row in range(2002):
            sheet.write_row(row, 0, [123456789012 + row, "2024-02-01", 5] if row else ["Unit", "Date", "H2"])
    assert ("123456791013", "2024-02-01") in samples(tmp_path, content.getvalue())


def test_a_cell_in_the_far_corner_is_refused_at_once(tmp_path):
    with pytest.raises(ThiError, match="far outside its table"):
        samples(tmp_path, xlsx(change=lambda _, sheet: sheet.write("XFD1048576", "x")))
