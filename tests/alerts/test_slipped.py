"""A column that a laboratory has slipped in is not good news."""

import numpy as np
import pytest

from tests.intake.lab import delimited, write
from thi_platform.workflows.loading import load_files, reload_file

HEADER = ["Unit", "Date", "H2 (ppm)", "CH4", "C2H4", "C2H2", "CO"]
USUAL = np.array([[8, 6, 2, 60, 200], [15, 9, 1, 0.3, 310], [5, 4, 3, 0.4, 150]])


@pytest.fixture
def visit(settings, tmp_path):
    def load(day, values):
        content = delimited([HEADER, *([f"T{n}", day, *row] for n, row in enumerate(values, 1))])
        return load_files(settings, [write(tmp_path, content)])[0]

    return load


def doubted(utility, day):
    utility.night(day)
    query = "SELECT unit_id, message FROM thi.open_alerts WHERE kind = 'unread_result' AND severity = 'high'"
    return {row["unit_id"]: row["message"] for row in utility.query(query)}


def test_a_column_a_thousand_times_too_low_alerts_until_it_is_read_rightly(settings, utility, visit):
    visit("2024-01-01", USUAL)
    report = visit("2024-06-01", np.vstack([USUAL, [9, 5, 2, 90, 100]]) * [1, 1, 1, 0.001, 1])
    found = doubted(utility, "2024-06-05")
    assert found.keys() == {"T1", "T4"}
    assert 'given as "0.06"' in found["T1"] and "unit of measure seems wrong; if so, it means grade" in found["T1"]

    reload_file(settings, report.file_id, lambda profile: profile.with_options(units={"C2H2": "ml/l"}))
    assert doubted(utility, "2024-06-06") == {}
    assert "high_risk" in utility.alerts("T4")


def test_swapped_gases_alert_until_a_newer_sample(utility, visit):
    history = np.array([[8, 6, 2, 60, 200], [15, 9, 40, 0, 310], [5, 4, 30, 0, 150]])
    visit("2024-01-01", history)
    visit("2024-06-01", history[:, [0, 1, 3, 2, 4]])
    assert "changed places" in doubted(utility, "2024-06-05")["T1"]
    visit("2024-07-01", history[:1] * [1, 1, 20, 0, 1])
    assert "T1" not in doubted(utility, "2024-07-05")


@pytest.mark.parametrize(
    ("after", "is_doubted"),
    [([5, 3, 2, 0, 150], False), ([0.9, 0.3, 0.5, 0.4, 0.2], True), ([900, 300, 500, 0.4, 200], True)],
)
def test_one_units_degassing_is_told_from_a_slip(utility, visit, after, is_doubted):
    visit("2024-01-01", [[900, 300, 500, 400, 200]])
    visit("2024-06-01", [after])
    assert bool(doubted(utility, "2024-06-05")) == is_doubted
