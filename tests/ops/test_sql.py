import csv
import io

import pytest

from thi_platform.store.bulk import read_frame


def table(result):
    assert result.exit_code == 0, result.output
    return list(csv.reader(io.StringIO(result.stdout_bytes.decode(), newline="")))


def test_a_result_is_csv_with_a_header(thi):
    result = thi("sql", "SELECT 'Süd, 1' AS unit_id, -1.5e-7::float8 AS x, NULL AS y, DATE '2020-01-02', '5%';")
    assert result.stdout == 'unit_id,x,y,date,?column?\n"Süd, 1",-1.5e-07,,2020-01-02,5%\n'


def test_no_rows_still_give_the_header(thi):
    assert thi("sql", "SELECT 1 AS a WHERE false").stdout == "a\n"


def test_a_long_result_arrives_whole(thi):
    assert table(thi("sql", "-", input="SELECT generate_series(1, 9999)"))[1:] == [[str(n)] for n in range(1, 10_000)]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM thi_data.runs",
        "DELETE FROM thi_data.runs RETURNING run_id",
        "WITH gone AS (DELETE FROM thi_data.runs RETURNING 1) SELECT * FROM gone",
        "SELECT 1; COMMIT; DELETE FROM thi_data.runs",
        "SET TRANSACTION READ WRITE; DELETE FROM thi_data.runs RETURNING 1",
        "EXPLAIN ANALYZE DELETE FROM thi_data.runs",
        "SELECT set_config('transaction_read_only', 'off', false)",
        "DO $$ BEGIN DELETE FROM thi_data.runs; END $$",
        "SELECT pg_read_file('PG_VERSION')",
        "SELEC 1",
        "",
    ],
)
def test_only_reading_is_allowed(thi, db, query):
    db.execute("INSERT INTO thi_data.runs (job, as_of) VALUES ('nightly', '2020-01-01')")
    result = thi("sql", query)
    assert (result.exit_code, result.stdout) == (1, "")
    assert db.execute("SELECT count(*) FROM thi_data.runs").fetchone() == (1,)


def test_text_never_becomes_a_formula_and_numbers_stay_plain(thi):
    query = r"""SELECT '=1+1' AS "@a", ' +A1', '-2+3', E'x\r=y', -5, -0.25::float8, 'T-1'"""
    result = thi("sql", query)
    assert table(result)[0][0] == "'@a"
    assert table(result)[1] == ["'=1+1", "' +A1", "'-2+3", "x\r=y", "-5", "-0.25", "T-1"]
    assert "4 values" in result.stderr
    assert table(thi("sql", "--raw", query))[1][0] == "=1+1"


def test_bulk_reads_log_in_with_the_same_credentials(db):
    assert read_frame(db, "SELECT %(x)s::int AS x", {"x": 3})["x"].tolist() == [3]
