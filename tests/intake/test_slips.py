"""The checks that catch a laboratory's slips."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.intake.lab import delimited, inspections
from thi_platform.domain.checks import Check
from thi_platform.intake.validation import Expectation, possible, run_suite
from thi_platform.pipeline import checks

HEADER = ["Unit", "Date", "H2", "CH4", "C2H4", "CO", "CO2", "PF 25C (%)"]
USUAL = np.array([[8, 60, 4, 200, 2100, 0.2], [15, 90, 6, 310, 2900, 0.4], [5, 45, 2, 150, 1700, 0.1]])


def visit(day, values, header=HEADER):
    return delimited([header, *([f"T{n}", day, *row] for n, row in enumerate(values, 1))])


def doubts(db):
    query = "SELECT check_name, unit_id, source_row, source_column, raw_text FROM thi.data_issues ORDER BY 1, 2"
    return db.execute(query).fetchall()


@pytest.mark.parametrize(
    ("values", "check", "column", "text"),
    [
        (USUAL * [1000, 1, 1, 1, 1, 1], Check.SCALE, "h2_ppm", "8000 (before: 8)"),
        (USUAL * [1, 1, 1, 1, 1, 0.01], Check.SCALE, "df_25c_pct", "0.002 (before: 0.2)"),
        (USUAL[:, [0, 2, 1, 3, 4, 5]], Check.SWAP, "ch4_ppm", "4 (before: 60)"),
    ],
)
def test_a_slip_in_a_whole_column_is_named_by_unit_and_removes_nothing(db, load, values, check, column, text):
    load(visit("2024-01-01", USUAL))
    load(visit("2024-06-01", values), "june.csv")
    assert doubts(db)[0] == (check, "T1", 2, column, text)
    assert [unit for _, unit, *_ in doubts(db)] == ["T1", "T2", "T3"]
    assert list(inspections(db)["T1", "2024-06-01"].values()) == pytest.approx(list(values[0]))
    [failed] = [result for result in checks.no_slips(db) if not result.passed]
    assert failed.check_name == check
    assert f'june.csv, row 2, T1, {column} = "{text}"' in failed.metadata["problem 1"].value


def test_a_fault_in_one_unit_is_no_slip(db, load):
    load(visit("2024-01-01", USUAL))
    load(visit("2024-06-01", [USUAL[0] * [300, 10, 200, 1, 1, 1], *USUAL[1:] * 1.3]))
    load(visit("2024-06-02", [USUAL[1] * [300, 10, 200, 1, 1, 1]]).replace("T1", "T2"))
    assert doubts(db) == []


@pytest.mark.parametrize(
    ("content", "check", "text"),
    [
        ("Unit,Date,H2,CO,TDCG\nT1,2024-01-01,500,300,80\n", Check.TDCG, "80 (their sum is 800)"),
        ("Unit,Date,CO,CO2\nT1,2024-01-01,3000,250\n", Check.SWAP, "3000 (co2_ppm is 250)"),
        ("Unit,Date,H2\nT1,2009-12-30,5\n", Check.BUILT, "2009-12-30 (built 2010)"),
        ("Unit,Date,H2,Age\nT1,2024-01-01,5,2\n", Check.AGE, "2 (built 2010)"),
        ("Unit,Date,H2,Rated kV\nT1,2024-01-01,5,10\n", Check.NAMEPLATE, '"T1": rated_kv 400, now 10'),
        ("Unit,Date,H2,Rated kV\nT1,2023-01-01,5,10\nT1,2024-01-01,5,400\n", Check.NAMEPLATE, "10"),
        ("Unit,Date,H2,C2H2\nT1,2024-01-01,5,\n" + "T2,2024-01-01,5,2\n" * 4, Check.BLANKS, ""),
    ],
)
def test_a_sample_is_checked_against_itself_and_its_nameplate(db, load, content, check, text):
    load("Unit,Built,Rated kV\nT1,2010,400\n", "units.csv")
    assert not load(content).values_set_aside
    assert [(name, unit, raw) for name, unit, _, _, raw in doubts(db)] == [(check, "T1", text)]


@settings(max_examples=40, deadline=None)
@given(
    st.lists(st.sampled_from([-np.inf, -1, 0, 0.5, 1, 2, 5, 40, 1e7]), min_size=1, max_size=5),
    st.sampled_from(
        [
            possible("h2_ppm"),
            possible("condition_grade"),
            Expectation("median", Check.SCALE, 0.1, 30, "median"),
            Expectation("min", Check.BLANKS, high=0, of="min"),
        ]
    ),
)
def test_great_expectations_passes_just_the_columns_that_it_is_spared(values, expectation):
    values = np.array(values, float)
    failed = run_suite({expectation: np.append(values, np.nan)})[expectation]
    assert (failed.any(), failed[-1]) == (not expectation.surely_holds(values), False)
