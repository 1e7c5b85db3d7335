import numpy as np
import pytest

from tests.grading.records import HEALTHY, from_rows, simulated
from thi_platform.grading.observations import Observations

WATER, FURAN = 0, 5


def sample(day, unit_id="T1", **changes):
    return {"unit_id": unit_id, "sampled_on": day, **HEALTHY, **changes}


def label(day, unit_id="T1", **labels):
    return {"unit_id": unit_id, "sampled_on": day, **labels}


def test_a_label_meets_the_state_of_its_own_date_and_not_a_later_one():
    rows = [
        sample("2020-01-01"),
        label("2020-02-01", ageing_grade=1),
        sample("2020-02-02", furan_ppm=8, ageing_grade=5),
    ]
    labelled = from_rows(rows)
    assert labelled.grade.tolist() == [1, 5]
    assert labelled.severity[FURAN, 0] < 0.01 and labelled.severity[FURAN, 1] > 1


def test_a_labelled_record_with_gaps_counts_and_carries_its_doubt():
    labelled = from_rows(
        [sample("2020-01-01", ageing_grade=2), sample("2020-01-01", "T2", furan_ppm=None, ageing_grade=2)]
    )
    assert np.argwhere(np.isnan(labelled.measured)).tolist() == [[FURAN, 1]]
    complete, gapped = labelled.observations("monotone").doubt
    assert complete == pytest.approx(0, abs=1e-9) and gapped > 0.01


def test_a_label_with_no_recent_test_behind_it_teaches_nothing():
    rows = [sample("2010-01-01"), label("2020-01-01", ageing_grade=5), label("2020-01-01", "T2", ageing_grade=5)]
    assert len(from_rows(rows)) == 0


def test_new_oil_does_not_renew_the_paper_of_a_labelled_unit():
    labelled = from_rows([sample("2018-01-01", furan_ppm=8), sample("2020-01-01", ageing_grade=5)])
    assert labelled.severity[FURAN, 0] > 1


def test_an_index_alone_gives_the_grade_of_its_fifth():
    indices = [0, 0.199, 0.2, 0.6, 0.8, 1]
    labelled = from_rows([sample("2020-01-01", f"T{n}", ageing_index=index) for n, index in enumerate(indices)])
    assert labelled.grade.tolist() == [1, 1, 2, 4, 5, 5]


def test_an_index_narrows_its_grade_unless_it_contradicts_it():
    observations = Observations.of(np.zeros((6, 4)), np.array([2, 2, 2, 5]), np.array([0.31, np.nan, 0.9, 1]))
    assert observations.low.tolist() == [1.5, 1, 1, 4.75]
    assert observations.high.tolist() == [1.75, 2, 2, 5]


def test_the_data_hash_follows_labels_and_inputs_and_not_the_order_of_rows():
    first, second = sample("2020-01-01", ageing_grade=2), sample("2020-01-01", "T2", ageing_grade=3)
    original = from_rows([first, second]).data_hash
    assert from_rows([second, first, sample("2021-01-01", water_ppm=50)]).data_hash == original
    assert from_rows([first, second | {"ageing_grade": 4}]).data_hash != original
    assert from_rows([first, second | {"water_ppm": 30}]).data_hash != original


def test_a_unit_stays_on_its_side_of_the_holdout_as_labels_arrive():
    few, many = simulated(100, seed=1), simulated(400, seed=2)
    assert set(few.unit_id[few.held_out]) == set(many.unit_id[many.held_out]) & set(few.unit_id)
    assert 0.15 < many.held_out.mean() < 0.25
