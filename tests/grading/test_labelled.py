import numpy as np
import pandas as pd
import pytest

from tests.grading.records import HEALTHY, from_rows
from thi_platform.domain.fleet import Fleet
from thi_platform.grading.inputs import AGEING
from thi_platform.grading.labelled import labelled_records
from thi_platform.grading.observations import Observations
from thi_platform.imputation.imputer import Imputer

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
    assert (
        labelled.observations(AGEING).severity[FURAN, 0] < 0.01 and labelled.observations(AGEING).severity[FURAN, 1] > 1
    )


def test_a_labelled_record_with_gaps_counts_and_carries_its_doubt():
    labelled = from_rows(
        [sample("2020-01-01", ageing_grade=2), sample("2020-01-01", "T2", furan_ppm=None, ageing_grade=2)]
    )
    assert np.argwhere(np.isnan(labelled.measured(AGEING))).tolist() == [[FURAN, 1]]
    complete, gapped = labelled.observations(AGEING).doubt.sum(axis=0)
    assert complete == pytest.approx(0, abs=1e-9) and gapped > 0.001


def test_a_label_with_no_recent_test_behind_it_teaches_nothing():
    rows = [sample("2010-01-01"), label("2020-01-01", ageing_grade=5), label("2020-01-01", "T2", ageing_grade=5)]
    assert len(from_rows(rows)) == 0


def test_new_oil_does_not_renew_the_paper_of_a_labelled_unit():
    labelled = from_rows(
        [sample("2017-01-01", furan_ppm=7), sample("2018-01-01", furan_ppm=8), sample("2020-01-01", ageing_grade=5)]
    )
    assert labelled.observations(AGEING).severity[FURAN, 0] > 1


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


def test_an_esters_water_is_kept_from_training_as_it_is_from_scoring():
    samples = pd.DataFrame([sample(pd.Timestamp("2020-01-01"), name, water_ppm=300, ageing_grade=1) for name in "AB"])
    units = pd.DataFrame({"unit_id": ["A", "B"], "fluid": ["mineral", "ester"]})
    labelled = labelled_records(Fleet.from_frames(samples, units), Imputer.untrained(), "ageing", 90)
    mineral, ester = labelled.observations(AGEING).severity[WATER]
    assert mineral > 3 and ester < 1


def test_the_other_inputs_are_those_that_some_record_has_and_that_have_a_bad_direction():
    labelled = from_rows([sample("2020-01-01", ageing_grade=2, ift_mn_m=30, o2_ppm=9000)])
    assert [entry.name for entry in labelled.inputs[len(AGEING) :]] == ["ift_mn_m"]
