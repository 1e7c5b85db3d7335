import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thi_platform.assessment.distribution import above_floor, summarise
from thi_platform.domain.codes import MEASUREMENT_CODES
from thi_platform.domain.grades import PROBABILITY_COLUMNS

cumulatives = st.lists(st.floats(0, 1), min_size=4, max_size=4).map(lambda p: np.sort(p)[:, None])
excesses = st.floats(0, 6).map(lambda excess: np.array([excess]))


@given(cumulatives, excesses)
def test_the_index_lies_in_its_grades_fifth_and_inside_its_interval(cumulative, excess):
    result = {name: column[0] for name, column in summarise(cumulative, excess).items()}
    assert sum(result[name] for name in PROBABILITY_COLUMNS) == pytest.approx(1, abs=1e-12)
    assert min(result[name] for name in PROBABILITY_COLUMNS) >= 0
    assert result["grade"] - 1 < 5 * result["health_index"] < result["grade"]
    assert 0 <= result["health_index_low"] <= result["health_index"] <= result["health_index_high"] <= 1


@given(cumulatives, cumulatives, excesses, excesses)
def test_more_risk_never_improves_the_grade_or_the_index(first, second, excess, more):
    better, worse = summarise(first, excess), summarise(np.minimum(first, second), excess + more)
    assert worse["grade"] >= better["grade"]
    assert worse["health_index"] >= better["health_index"]


@given(cumulatives, st.integers(1, 5))
def test_no_probability_is_left_under_the_floor(cumulative, floor):
    result = summarise(above_floor(cumulative[:, :, None], np.array([[floor]]))[:, :, 0], np.zeros(1))
    assert result["grade"] >= floor
    assert not any(result[name].any() for name in PROBABILITY_COLUMNS[: floor - 1])


def test_no_two_measurements_share_a_stored_code():
    assert len(set(MEASUREMENT_CODES.values())) == len(MEASUREMENT_CODES)
