"""Numbers, dates and headers."""

from datetime import date

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.errors import ThiError
from thi_platform.intake.dates import EPOCH, OrderFinder, read_days, split_times
from thi_platform.intake.headers import interpret, recognise
from thi_platform.intake.measures import Conversion
from thi_platform.intake.numbers import UNREADABLE, read_result, read_results
from thi_platform.intake.profile import Profile
from thi_platform.intake.spelling import listed

often = settings(max_examples=200)
_PIECES = (["", "-"], ["", "0", "7", "120", "4500"], ["", ".5", ",5", ".250", ",250", ".1234"], ["", "", "e0", "e-3"])
figures = st.tuples(*map(st.sampled_from, _PIECES)).map("".join)


def number(text, name="h2_ppm", mark="."):
    return read_result(text, CATALOGUE[name], Conversion(), lambda: mark)


def days(texts, order=None):
    cells = split_times(pa.array(texts, pa.string()))[0]
    found = read_days(cells, order, OrderFinder(lambda: [cells]))
    return [None if np.isnan(day) else date.fromordinal(EPOCH.toordinal() + int(day)) for day in found]


@often
@given(st.integers(0, 10**9), st.integers(0, 5), st.sampled_from([".", ",", ".,", ",.", ". ", ",\xa0", ".'"]))
def test_a_number_survives_any_way_of_writing_it(digits, places, marks):
    value = digits / 10**places
    text = f"{value:,.{places}f}".translate({ord("."): marks[0], ord(","): marks[1:]})
    assert number(text, mark=marks[0]) == (value, None)


@often
@given(st.lists(figures, min_size=1, max_size=4), st.sampled_from(".,"))
def test_the_quick_way_agrees_with_the_careful_one(texts, mark):
    column = read_results(pa.array(texts), CATALOGUE["h2_ppm"], Conversion(), lambda *_: "", mark)
    np.testing.assert_array_equal(column.numbers, [number(text, mark=mark)[0] for text in texts])


@often
@given(st.text() | st.text("0123456789.,-+eE<>% ’/:Tam", max_size=24))
@example("1.2.3e4")
@example("<0")
@example(">9e9")
@example("9" * 12)
def test_no_text_breaks_a_parser(text):
    assert isinstance(number(text)[0], float)
    assert len(days([text], "dmy")) == 1
    assert recognise(text).header == text


@pytest.mark.parametrize(
    ("text", "name", "value", "qualifier"),
    [
        ("<1", "c2h2_ppm", 0, "<1"),
        ("< 0,5", "c2h2_ppm", 0, "<0.5"),
        ("ND", "c2h2_ppm", 0, "ND"),
        ("<LOD", "c2h2_ppm", 0, "ND"),
        (">LOQ", "c2h2_ppm", UNREADABLE, None),
        (">1000", "h2_ppm", 1000.001, ">1000"),
        (">70", "bdv_kv", 70, ">70"),
        ("L3.5", "colour", 3.5, "<3.5"),
        ("250 *", "h2_ppm", 250, None),
        ("25²", "h2_ppm", 25, None),
        ("120 ppb", "furan_ppm", 0.12, None),
        ("12 kV", "h2_ppm", UNREADABLE, None),
        ("5-10", "h2_ppm", UNREADABLE, None),
        ("n.a.", "h2_ppm", np.nan, None),
        ("n/d", "h2_ppm", np.nan, None),
    ],
)
def test_bounds_marks_and_words(text, name, value, qualifier):
    assert number(text, name) == (pytest.approx(value, rel=1e-5, nan_ok=True), qualifier)


PATTERNS = {
    None: ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y年%m月%d日", "%d %B %Y", "%b %d, %Y", "%A, %d %b %Y", "%d-%b-%y"],
    "dmy": ["%d/%m/%Y", "%d.%m.%y", "%d-%m-%y"],
    "mdy": ["%m/%d/%Y", "%m/%d/%y"],
    "ymd": ["%y-%m-%d"],
}


@often
@given(
    st.dates(date(1970, 1, 1), date(2025, 12, 31)),
    st.sampled_from([(order, pattern) for order, patterns in PATTERNS.items() for pattern in patterns]),
    st.sampled_from(["", " 00:00", " 23:59:59", " 1:05 PM", " 23:30:00.123+11:00", " 14h30"]),
)
def test_a_date_survives_any_way_of_writing_it(day, style, time):
    assert days([day.strftime(style[1]) + time], style[0]) == [day]


@given(st.lists(st.dates(date(1990, 1, 1), date(2025, 12, 31)), min_size=1), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"]))
def test_the_order_of_dates_is_proved_or_asked_for(written, pattern):
    texts = [day.strftime(pattern) for day in written]
    if all(day.day <= 12 for day in written) and any(day.day != day.month for day in written):
        with pytest.raises(ThiError, match="--date-order"):
            days(texts)
    else:
        assert days(texts) == written


@pytest.mark.parametrize("texts", [["24-03-15", "23-11-20"], ["13/01/2024", "01/13/2024", "01/02/2024"]])
def test_dates_that_could_be_read_two_ways_are_not_guessed(texts):
    with pytest.raises(ThiError, match="--date-order"):
        days(texts)


def test_month_names_in_other_languages():
    assert days(["5 de marzo de 2024", "5. März 2024", "5 mars 2024", "05/mar/2024"]) == [date(2024, 3, 5)] * 4


@pytest.mark.parametrize(
    ("header", "target", "factor"),
    [
        ("Breakdown (ASTM D1816, kV/2 mm)", "bdv_d1816_2mm_kv", 1),
        ("D1816_2MM", "bdv_d1816_2mm_kv", 1),
        ("d1816_1", "bdv_d1816_1mm_kv", 1),
        ("Dielectric D-877 (kV)", "bdv_d877_kv", 1),
        ("IEC156", "bdv_iec60156_kv", 1),
        ("BDV (kV/2.5mm)", "bdv_iec60156_kv", 1),
        ("PF_25C", "df_25c_pct", 1),
        ("Power Factor @ 100°C (%)", "df_100c_pct", 1),
        ("tan δ 90 °C (abs)", "df_90c_pct", 100),
        ("IFT (dynes/cm)", "ift_mn_m", 1),
        ("Acid Number D974 mgKOH/g", "acidity_mgkoh_g", 1),
        ("Water Content (ppm) ASTM D-1533B", "water_ppm", 1),
        ("Carbon Monoxide (CO)", "co_ppm", 1),
        ("H2 (vol %)", "h2_ppm", 1e4),
        ("2-Furaldehyde (2FAL) µg/L", "furan_ppm", 1e-3),
        ("Insulation resistance (GΩ)", "insulation_resistance_mohm", 1e3),
        ("HYDROGEN (ΜL/L)", "h2_ppm", 1),
        ("Dielectric 1816 2mm", "bdv_d1816_2mm_kv", 1),
        ("Average BDV (kV)", "bdv_kv", 1),
        ("Transformer S/N", "serial_number", 1),
        ("Condition Grade (1-5)", "condition_grade", 1),
        ("H2O (ppm)", "water_ppm", 1),
    ],
)
def test_a_header_gives_the_method_and_the_unit(header, target, factor):
    meaning = interpret(header, Profile())
    assert (meaning.target, meaning.convert.factor, meaning.question) == (target, factor, None)


@pytest.mark.parametrize(
    "header", ["H2 rate", "H2 limit", "ΔH2", "H2 ppm/day", "Previous C2H2", "CH4/H2", "Total furans"]
)
def test_a_helper_column_is_not_the_measurement(header):
    assert recognise(header).target is None


def test_every_alias_names_its_own_measurement():
    names = {alias.lstrip("~"): e.name for e in CATALOGUE.values() for alias in listed(e.name, *e.aliases)}
    assert {alias: recognise(alias).target for alias in names} == names
