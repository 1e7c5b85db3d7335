"""`thi ingest` and `thi files`, with good files and bad ones."""

import io
import json
import os
import random
import subprocess
import sys
import zipfile

from tests.intake.lab import delimited, inspections, write, xlsx
from thi_platform.intake.formats import LARGEST_FILE_MB

GOOD = "Unit,Date,H2\nT1,2024-02-01,5\n"
# RLIMIT_DATA counts what threads reserve and never touch, so the cap is well above what is used.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
from thi_platform.cli.main import main
main()
"""


def with_sheet(content, change):
    result = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith("sheet1.xml") else old.read(name))
    return result.getvalue()


def test_bad_files_each_get_a_clear_outcome_under_a_cap_on_memory(settings, db, tmp_path):
    book = xlsx({"DGA": [["Unit", "Date", "H2"], ["T2", "2024-02-01", 5]]})
    empty_rows = b"".join(b'<row r="%d"><c r="A%d" s="0"/></row>' % (n, n) for n in range(3, 1_048_577))

    def padded(xml):
        return xml.replace(b"A1:C2", b"A1:XFD1048576").replace(b"</sheetData>", empty_rows + b"</sheetData>")

    cases = {
        "truncated.xlsx": (book[: len(book) // 2], "cut short"),
        "truncated.parquet": (b"PAR1" + bytes(50), "cut short"),
        "empty.csv": (b"", "is empty"),
        "binary.csv": (random.Random(0).randbytes(50_000), "not a table"),
        "report.pdf": (b"%PDF-1.7", "PDF"),
        "one-line.csv": (b"x" * 3_000_000, "longer than the limit"),
        "wide.csv": (b"," * 50_000 + b"\n", "limit is 2,000"),
        "prose.txt": (b"Dear colleague,\nthe results will follow.\n", "No header names"),
        "future.csv": (GOOD.replace("2024", "2999"), "1 refused"),
        "huge.csv": (b"", f"limit is {LARGEST_FILE_MB:,} MB"),
        "claims.xlsx": (with_sheet(book, padded), "1 accepted"),
        "good.csv": (GOOD, "1 accepted"),
    }
    paths = [write(tmp_path, content, name) for name, (content, _) in cases.items()]
    os.truncate(tmp_path / "huge.csv", (LARGEST_FILE_MB + 1) << 20)
    command = [sys.executable, "-c", CAPPED, "ingest", *paths, tmp_path / "absent.csv", tmp_path]
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | one_thread)
    lines = (result.stdout + result.stderr).splitlines()
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    outcomes = {name: outcome for name, (_, outcome) in cases.items()} | {"absent.csv": "cannot be opened"}
    assert [n for n, text in outcomes.items() if not any(f"{n}: " in line and text in line for line in lines)] == []
    assert {unit for unit, _ in inspections(db)} == {"T1", "T2"}


def test_a_hostile_id_stays_text(thi, db, tmp_path):
    ids = [
        "'; DROP TABLE thi_data.units; --",
        'T"1", x',
        "<img src=x onerror=alert(1)>",
        "=1+1",
        "%s {0} \\N",
        "\x1b[2J",
    ]
    rows = [["Unit", "Date", "H2", "BDV"], *([unit, "2024-02-01", 5, 651] for unit in reversed(ids))]
    records = "".join(json.dumps({"Unit": unit, "Date": "2024-02-01", "CH4": 6}) + "\n" for unit in ids)
    result = thi("ingest", write(tmp_path, delimited(rows)), write(tmp_path, records, "lab.jsonl"), color=True)
    assert inspections(db) == {(unit, "2024-02-01"): {"h2_ppm": 5, "ch4_ppm": 6} for unit in ids}
    assert "\\x1b[2J" in result.output
    assert "\x1b" not in result.output
    listed = thi("sql", "SELECT unit_id FROM thi.data_issues WHERE unit_id LIKE '=%'").stdout
    assert listed.split() == ["unit_id", "'=1+1"]


def test_a_dry_run_loads_nothing_and_writes_a_profile_to_start_from(thi, db, tmp_path):
    path, profile = (
        write(tmp_path, 'Unit,Date,H2,"Furan\n(2-FAL)",H2 rate\nT1,2024-02-01,5,120,1\n'),
        tmp_path / "lab.toml",
    )
    first = thi("ingest", path, "--write-profile", profile)
    assert first.exit_code == 1
    assert "h2_ppm" in first.output
    assert "H2 rate" in first.output
    assert thi("ingest", path, "--write-profile", profile).exit_code == 2
    # Every line that it offers for the columns can be switched on as it stands.
    columns, _, rest = profile.read_text().replace('"?"', '"ppb"').partition("[keep]")
    profile.write_text(columns.replace('\n# "', '\n"') + "[keep]" + rest)
    assert "furan_ppm=0.12" in thi("ingest", path, "--dry-run", "--profile", profile).output
    assert not db.execute("SELECT FROM thi.source_files").rowcount
    assert thi("ingest", path, "--profile", profile).exit_code == 0
    assert inspections(db) == {("T1", "2024-02-01"): {"h2_ppm": 5, "furan_ppm": 0.12}}


def test_a_file_can_be_shown_reloaded_exported_and_withdrawn(thi, db, tmp_path):
    others = [f"Extra {number}" for number in range(20)]
    content = delimited([["Furan", *others], [120, *"x" * 20]]).encode("utf-16")
    assert thi("ingest", write(tmp_path, content), "--unit-id", "T1", "--sampled-on", "2024-02-01").exit_code == 1
    assert "no unit of measure" in " ".join(thi("files").output.split())
    assert "`thi files show 1`" in " ".join(thi("files", "reload", 1, "--units", "Furan=ppb").output.split())
    assert inspections(db) == {("T1", "2024-02-01"): {"furan_ppm": 0.12}}
    assert ", ".join(others) in " ".join(thi("files", "show", 1).output.split())
    thi("files", "export", 1, tmp_path / "original")
    assert (tmp_path / "original").read_bytes() == content
    assert [thi("files", "withdraw", file_id).exit_code for file_id in (1, 1, 10**30)] == [0, 1, 1]
    assert not inspections(db)


def test_a_long_file_shows_progress(thi, tmp_path, monkeypatch):
    monkeypatch.setattr("thi_platform.intake.reading._PROGRESS_ROWS", 1)
    assert "lab.csv: 1 rows read" in thi("ingest", write(tmp_path, GOOD)).stderr


def test_listing_files_loads_no_heavy_library(settings):
    command = [sys.executable, "-X", "importtime", "-m", "thi_platform", "files"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert loaded & {"click", "numpy", "pyarrow", "pandas"} == {"click"}
