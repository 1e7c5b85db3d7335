import numpy as np
import pytest

from thi_platform.standards import duval


def zone(figure, *gases):
    position = figure(np.array(gases, float)[:, None])[0]
    return duval.ZONES[position] if position >= 0 else None


@pytest.mark.parametrize(
    ("gases", "expected"),
    [
        ((98, 2, 0), "PD"), ((90, 9, 1), "T1"), ((78, 20, 2), "T2"), ((40, 50, 10), "T3"), ((77, 10, 13), "D1"),
        ((40, 30, 30), "D2"), ((50, 30, 20), "D2"), ((35, 45, 20), "DT"), ((85, 10, 5), "DT"), ((0, 0, 0), None),
    ],
)  # fmt: skip
def test_the_triangle_names_the_fault(gases, expected):
    assert zone(duval.triangle, *gases) == expected


def test_the_drawn_triangle_is_the_one_that_is_computed():
    gases = np.random.default_rng(0).dirichlet([0.5] * 3, 5000).T
    _, ethylene, acetylene = duval.triangle_point(gases)
    for name, corners in duval.TRIANGLE_ZONES.items():
        assert (
            duval.contains(corners, ethylene, acetylene) == (duval.triangle(gases) == duval.ZONES.index(name))
        ).all()


def test_the_pentagons_point_is_the_centroid_of_the_area():
    assert duval.pentagon_point(np.ones((5, 1))) == pytest.approx(np.zeros((2, 1)), abs=1e-9)
    # Two neighbouring gases make a triangle with the centre, whose centroid is a third of the way to their sum.
    expected = 50 / 3 * np.array([[np.cos(np.radians(18))], [1 + np.sin(np.radians(18))]])
    assert duval.pentagon_point(np.array([[1.0], [0], [0], [0], [1]])) == pytest.approx(expected, abs=0.01)


def test_every_sample_with_any_gas_falls_in_one_zone_of_the_pentagon():
    rng = np.random.default_rng(1)
    gases = rng.integers(0, 4, (5, 20_000)) * 10.0 ** rng.integers(0, 4, (5, 20_000))
    gases = gases[:, gases.sum(axis=0) > 0]
    x, y = duval.pentagon_point(gases)
    assert (sum(duval.contains(corners, x, y) for corners in duval.PENTAGON_ZONES.values()) == 1).all()


@pytest.mark.parametrize(
    ("gases", "expected"),
    [
        ((5000, 30, 300, 0, 0), "PD"),
        ((100, 400, 60, 5, 0), "S"),
        ((50, 60, 300, 900, 9), "T3"),
        ((9, 0, 0, 0, 0), "S"),
    ],
)
def test_the_pentagon_names_the_fault(gases, expected):
    assert zone(duval.pentagon, *gases) == expected
