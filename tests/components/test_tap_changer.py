import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.components.judging import compartment, verdict
from tests.standards.cases import findings_of
from thi_platform.standards.limits import load_limits
from thi_platform.standards.tap_changer import triangle_2


@pytest.mark.parametrize(
    ("kind", "gases", "level"),
    [
        ("diverter", (750, 500, 1500, 8000), 1),
        ("diverter", (100, 400, 1400, 10), 1),
        ("diverter", (300, 100, 1400, 8001), 2),
        ("resistive", (301, 10, 250, 100), 3),
        ("resistive", (301, 10, 249, 100), 2),
        ("resistive", (200, 201, 100, 1000), 3),
        ("resistive", (301, 10, 540, 60), 4),
        ("selector", (10, 5, 10, 21), 2),
        ("selector", (201, 5, 300, 0), 2),
        ("vacuum", (10, 5, 10, 5), 1),
        ("vacuum", (500, 900, 1400, 130), 2),
        ("non-diverter", (900, 300, 4000, 12_000), 1),
        ("non-diverter", (900, 300, 4000, 4000), 2),
        ("non-diverter", (900, 300, 5000, 2000), 3),
        ("non-diverter", (20_000, 15_000, 90_000, 3000), 4),
        (None, (900, 300, 1400, 50_000), 1),
        (None, (900, 300, 1501, 0), 4),
    ],
)
def test_a_compartment_is_judged_by_its_types_levels_then_its_ratios_and_by_the_backstop(kind, gases, level):
    found = findings_of(compartment(kind, gases))
    assert (found.floor[0], found.components["gas_level"][0], found.tank_floor[0]) == (level, level, 1)
    assert (found.rows["alert"] > 0).any() == (level > 2)


@pytest.mark.parametrize(
    ("gases", "zone"),
    [
        ((2342, 3518, 12), "T3"),
        ((19, 22, 59), "X1"),
        ((2, 6, 92), "N"),
        ((1, 10, 89), "D1"),
        ((10, 5, 85), "D1"),
        ((62, 23, 15), "X3"),
        ((50, 49, 1), "T2"),
        ((0, 0, 0), ""),
    ],
)
def test_triangle_2_has_its_published_zones(gases, zone):
    assert triangle_2(np.array(gases, float)[:, None]).tolist() == [zone]


def test_the_reason_names_the_part_the_ratio_and_the_fault():
    assert verdict(compartment("non-diverter", (2342, 500, 3518, 12)))[1] == (
        "Tap changer: C2H4 3518 ppm on 2020-01-01 is above the backstop of 1500 ppm, and 293 times its C2H2, above 9 "
        "(one utility's TOA4 limits). Duval's triangle 2 gives T3, severe coking, over 700 °C."
    )


def test_an_unknown_type_is_said_to_be_unknown():
    assert "type is not known" in verdict(compartment(None, (10, 10, 10, 10)))[1]


def test_a_selector_must_not_arc_whatever_its_diverter_does():
    assert verdict(compartment("diverter", (10, 5, 10, 300), component="selector"))[0] == 2


def test_a_ratio_that_leaves_the_compartments_own_past_is_watched():
    usual = (100, 20, 200, 1000)
    assert verdict(compartment("diverter", usual, usual, (300, 60, 900, 4500)))[0] == 1
    floor, text = verdict(compartment("diverter", usual, usual, (300, 60, 900, 1000)))
    assert (floor, "has risen from 0.2" in text) == (2, True)


@pytest.mark.parametrize(
    ("gases", "alerts"), [((20, 5, 40, 3000), True), ((900, 90, 4000, 9), True), ((20, 5, 40, 60), False)]
)
def test_a_vacuum_type_with_gross_gas_needs_a_look_on_its_first_sample(gases, alerts):
    found = findings_of(compartment("vacuum", gases))
    assert (found.floor[0], found.diagnostics["abnormal"].notna()[0]) == (2, alerts)


def test_a_vacuum_type_that_starts_to_arc_needs_a_look():
    sudden, steady = (findings_of(compartment("vacuum", (5, 5, 5, before), (20, 5, 40, 400))) for before in (1, 380))
    assert [(found.floor[0], found.rows["alert"].any()) for found in (sudden, steady)] == [(2, True), (2, False)]


@pytest.mark.parametrize(
    ("oil", "floor"),
    [({"bdv_kv": 29}, 3), ({"bdv_kv": 35}, 2), ({"bdv_d877_kv": 24}, 2), ({"water_ppm": 40, "colour": 7}, 1)],
)
def test_the_oil_has_a_tap_changers_limits(oil, floor):
    assert verdict(compartment("diverter", oil))[0] == floor


@pytest.mark.parametrize("later", [{"water_ppm": 10}, (0, 0, 0, 0), {"c2h2_ppm": 300}])
def test_a_sample_that_says_nothing_of_ethylene_does_not_lift_coking(later):
    assert verdict(compartment("diverter", (900, 300, 9000, 300), later))[0] == 4


def test_a_replaced_compartment_starts_again():
    assert verdict(compartment("diverter", (900, 300, 9000, 300), events=[("replacement", "2020-06-01")]))[0] == 1


def test_a_clearance_lifts_only_what_a_later_sample_left_blank():
    coking, cleared = (900, 300, 9000, 300), [("clearance", "2020-06-01")]
    assert verdict(compartment("diverter", coking, events=cleared))[0] == 4
    assert verdict(compartment("diverter", coking, {"c2h2_ppm": 300}, events=cleared))[0] == 1


def test_a_units_own_limit_counts(tmp_path):
    (path := tmp_path / "limits.toml").write_text('[units."T".tap_changer.vacuum]\nc2h2_ppm = 50\n')
    assert verdict(compartment("vacuum", (5, 5, 5, 40)), load_limits(path))[0] == 1


@settings(max_examples=15)
@given(
    st.sampled_from(["vacuum", "selector", "resistive", "diverter", "non-diverter", None]),
    st.tuples(*[st.integers(0, 20_000)] * 4),
    st.integers(1, 50_000),
)
def test_more_ethylene_never_improves_a_compartment(kind, gases, more):
    worse = (*gases[:2], gases[2] + more, gases[3])
    assert verdict(compartment(kind, worse))[0] >= verdict(compartment(kind, gases))[0]
