"""The failing branch of every asset check, and what ends it."""

from datetime import date
from types import SimpleNamespace

import pandas as pd
import pytest

from thi_platform.pipeline import checks
from thi_platform.store.summary import read_summary
from thi_platform.workflows.loading import load_files

HEADER = "unit_id,sampled_on,h2_ppm,bdv_kv\n"
GOOD = HEADER + "T1,2024-01-01,5,60\nT2,2024-01-01,5,60\n"


@pytest.fixture
def send(settings, tmp_path):
    def send(name, text):
        (tmp_path / name).write_text(text)
        load_files(settings, [tmp_path / name])

    return send


def said(result):
    assert not result.passed
    return " ".join(str(value.value) for value in result.metadata.values())


def turn_on(db, day):
    return SimpleNamespace(db=db, as_of=date.fromisoformat(day))


@pytest.mark.parametrize(
    ("check", "text"),
    [
        (checks.files_were_read, "nothing,known\n1,2\n"),
        (checks.no_rows_refused, HEADER + "T1,2024-01-01,5,60\nT2,never,5,60\n"),
        (checks.values_are_possible, HEADER + "T1,2024-01-01,5,60\nT2,2024-01-01,5,651\n"),
    ],
)
def test_a_check_gives_the_issues_own_sentence_until_the_file_is_mended(db, send, check, text):
    send("lab.csv", text)
    send("other.csv", HEADER + "T9,2024-01-01,5,60\n")
    (cause,) = db.execute("SELECT cause FROM thi.data_issues").fetchone()
    assert "lab.csv" in said(check(db))
    assert " ".join(cause.split()) in said(check(db))
    send("lab.csv", GOOD)
    assert check(db).passed


def test_a_row_may_be_mended_by_a_file_of_another_name(db, send):
    send("lab.csv", HEADER + "T1,2024-01-01,5,60\nT2,never,5,60\n")
    send("lab, corrected.csv", GOOD)
    assert checks.no_rows_refused(db).passed


def test_a_file_with_every_row_refused_has_not_been_read(db, send, thi):
    send("lab.csv", HEADER + "T1,2999-01-01,5,60\nT2,2999-01-01,5,60\n")
    assert "lab.csv" in said(checks.files_were_read(db))
    assert db.execute("SELECT status FROM thi.source_files").fetchall() == [("refused",)]
    status = thi("status").stdout
    assert "Refused in the last week: lab.csv" in status
    assert "Last file" not in status


@pytest.mark.parametrize(
    ("name", "kind"), [("imputer_passed_its_gate", "imputer"), ("models_passed_their_gate", "ageing")]
)
def test_a_rejected_model_fails_its_gates_check(service, db, name, kind):
    service.night("2024-02-01")
    assert checks.passed_gate(turn_on(db, "2024-02-01"), name, kind).passed
    db.execute("UPDATE thi_data.models SET status = 'rejected', note = 'It did not converge.'")
    assert "It did not converge." in said(checks.passed_gate(turn_on(db, "2024-02-01"), name, kind))


def test_a_change_of_units_shows_as_drift_and_as_unsteady_grades_and_silence_as_old_data(service, db):
    def visit(day, hydrogen):
        service.load(pd.DataFrame({"unit_id": [f"T{n}" for n in range(24)], "sampled_on": day, "h2_ppm": hydrogen}))
        service.night(day)
        turn, fleet = turn_on(db, day), read_summary(db, 1)
        return checks.inputs_have_not_drifted(turn), checks.grades_are_steady(turn, fleet)

    assert all(result.passed for result in visit("2023-01-01", 5))
    drift, steadiness = visit("2024-01-01", 5000)
    assert "h2_ppm" in said(drift)
    assert (steadiness.passed, steadiness.metadata["units worse"].value) == (False, 24)
    assert checks.data_is_recent(turn_on(db, "2024-06-01"), read_summary(db, 1)).passed
    assert "2024-01-01" in said(checks.data_is_recent(turn_on(db, "2025-06-01"), read_summary(db, 1)))
