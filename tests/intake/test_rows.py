"""What is asked, refused, skipped and set aside."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.intake.lab import account, samples, write
from thi_platform.errors import ThiError
from thi_platform.intake.delimited import encoding_of
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.intake.profile import Profile, parse_profile

DAY = ("T1", "2024-02-01")


@pytest.mark.parametrize(
    ("content", "message", "profile", "values"),
    [
        ("Unit,Date,Furan\nT1,2024-02-01,120", '--units "Furan=ppb"', 'units.Furan = "ppb"', {"furan_ppm": 0.12}),
        ("Unit,Date,Tan delta\nT1,2024-02-01,0.002", "=fraction", 'units."Tan delta" = "fraction"', {"df_pct": 0.2}),
        ("Unit,Date,H2\nT1,01/02/2024,5", "--date-order dmy", 'date_order = "dmy"', {"h2_ppm": 5}),
        ("Unit;Date;H2\nT1;2024-02-01;1.234", "--decimal", 'decimal = ","', {"h2_ppm": 1234}),
        ("Date,H2\n2024-02-01,5", "--unit-id", 'unit_id = "T1"', {"h2_ppm": 5}),
        ("Unit,H2\nT1,5\nAverage,5", "--sampled-on", "sampled_on = 2024-02-01", {"h2_ppm": 5}),
        ("Unit,Date,D1816\nT1,2024-02-01,30", "gap", 'columns.D1816 = "bdv_d1816_1mm_kv"', {"bdv_d1816_1mm_kv": 30}),
        ("Unit,Date,H2,H2\nT1,2024-02-01,5,9", '"#4" = "ignore"', 'columns."#3" = "ignore"', {"h2_ppm": 9}),
        ("Unit,Date,H2,C2H2 xq\nT1,2024-02-01,,9", "may or may not", 'columns."C2H2 xq" = "c2h2_ppm"', {"c2h2_ppm": 9}),
        ("ID,Serial,Date,H2\n1,T1,2024-02-01,5\n2,T1,2024-02-01,9", "samples", 'columns.ID = "ignore"', {"h2_ppm": 9}),
        ("Unit,Date,Test,Value\nT1,2024-02-01,Furan,9", "no unit", 'units.Furan = "ppm"', {"furan_ppm": 9}),
    ],
)
def test_what_could_change_a_grade_is_asked_and_one_line_settles_it(tmp_path, content, message, profile, values):
    with pytest.raises(ThiError, match=message):
        samples(tmp_path, content)
    assert samples(tmp_path, content, profile) == {DAY: values}


def test_an_impossible_value_costs_only_itself(tmp_path):
    content = "Unit,Date,H2,BDV,Colour,IFT,Water,condition_grade,CH4\nT1,2024-02-01,250000,651,38.2,412,-3,2.5,lots\n"
    assert samples(tmp_path, content) == {DAY: {"h2_ppm": 250_000}}
    report = account(tmp_path, content)
    assert report.values_set_aside == sum(report.checks.values()) == 6


def test_zero_is_a_result_for_acetylene_and_a_gap_for_breakdown(tmp_path):
    assert samples(tmp_path, "Unit,Date,C2H2,BDV\nT1,2024-02-01,0,0\n") == {DAY: {"c2h2_ppm": 0}}


@pytest.mark.parametrize(
    "content",
    [
        "Unit,Date,C2H2,CO2,Water\nT1,2024-02-01,0,0,9\n",
        "Unit,Date,Test,Value\nT1,2024-02-01,C2H2,0\nT1,2024-02-01,CO2,0\nT1,2024-02-01,Water,9\n",
    ],
)
def test_a_panel_of_zeros_is_no_analysis(tmp_path, content):
    assert samples(tmp_path, content) == {DAY: {"water_ppm": 9}}


def test_a_test_and_a_result_column_do_not_always_mean_one_row_a_result(tmp_path):
    assert samples(tmp_path, "Unit,Date,Test,Water,Result\nT1,2024-02-01,Routine,9,Pass\n") == {DAY: {"water_ppm": 9}}


def test_a_report_on_one_sample_is_read_test_by_test(tmp_path):
    content = """Test,Method,Result,Units,Limit
        Hydrogen,D3612,55,ppm,100
        Dielectric,D1816 2mm,40,kV,
        Dielectric,D877,N/A,kV,
        Power factor 100C,D924,1.2,%,
        Water,D1533,12,ppm,35
        Water,calculated,30,% sat,
        Viscosity,,9,cSt,"""
    found = samples(tmp_path, content, 'unit_id = "T1"\nsampled_on = 2024-02-01')
    assert found == {DAY: {"h2_ppm": 55, "bdv_d1816_2mm_kv": 40, "df_100c_pct": 1.2, "water_ppm": 12}}


def test_a_monitors_time_column_may_hold_the_date(tmp_path):
    assert samples(tmp_path, "Time,Unit,H2\n2024-02-01 10:00,T1,5\n") == {DAY: {"h2_ppm": 5}}


def test_a_deviation_counts_in_either_direction(tmp_path):
    assert samples(tmp_path, "Unit,Date,TTR error (%)\nT1,2024-02-01,-2.5\n") == {
        DAY: {"turns_ratio_deviation_pct": 2.5}
    }


def test_verdicts_and_grades_may_be_words(tmp_path):
    content = "Unit,Date,SFRA,Partial discharge,Degradation,Condition grade\nT1,1 Feb 2024,Fail,no,Fair,very bad\n"
    found = {"sfra_verdict": 2, "partial_discharge_verdict": 0, "degradation_verdict": 1, "condition_grade": 5}
    assert samples(tmp_path, content) == {DAY: found}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("T2,2999-01-01,5,6,", "in the future"),
        ("T2,31/02/2024,5,6,", "not a date"),
        (",2024-02-01,5,6,", "names no unit"),
        ("T2,2024-02-01,0,5,6,7", "more cells"),
        ("T2,2024-02-01,6,", "fewer cells"),
        ("T2,2024-02-01,-5,,", "None of its values"),
        ("T" * 101 + ",2024-02-01,5,6,", "longer than"),
    ],
)
def test_a_bad_row_is_refused_with_its_cause(tmp_path, row, cause):
    report = account(tmp_path, f"Unit,Date,H2,CH4,CO\nT1,2024-02-01,5,6,\n{row}\nT3,2024-02-01,5,6,\n")
    [issue] = [issue for issue in report.first_issues if issue["scope"] == "row"]
    assert (report.rows, report.refused, issue["source_row"]) == (3, 1, 3)
    assert cause in issue["cause"]


def test_a_file_cut_short_does_not_give_half_a_number(tmp_path):
    assert list(samples(tmp_path, "Unit,Date,H2,CH4\nT1,2024-02-01,5,6\nT2,2024-02-01,53")) == [DAY]


def test_an_unclosed_quote_does_not_swallow_rows(tmp_path):
    with pytest.raises(ThiError, match="line 2 is never closed"):
        samples(tmp_path, 'Unit,Date,H2,Note\nT1,2024-02-01,5,"leak\nT2,2024-02-01,900,\nT3,2024-02-01,5,\n')


def test_filters_flags_and_other_apparatus_are_skipped(tmp_path):
    content = """Unit,Date,H2,Equipment type,Region,Exclude
        T1,2024-02-01,5,Power transformer,North,
        T1,2024-02-01,900,Circuit breaker,North,
        T1,2024-03-01,900,Transformer,North,yes
        T2,2024-02-01,5,Transformer,South,
        """
    assert samples(tmp_path, content, 'keep.Region = "north"') == {DAY: {"h2_ppm": 5}}
    assert len(account(tmp_path, content, 'skip.Region = ["South"]').why_skipped) == 3


def test_a_tap_changers_section_does_not_reach_the_transformer(tmp_path):
    content = "Unit,Date,C2H2\nT1,2024-02-01,0\nLTC samples:,,\n"
    assert samples(tmp_path, content) == {DAY: {"c2h2_ppm": 0}}
    with pytest.raises(ThiError, match="row 3, may be a tap changer's"):
        samples(tmp_path, content + "T1,2024-02-01,600\n")


def test_every_ignored_column_is_listed(tmp_path):
    report = account(tmp_path, "Unit,Date,H2,,H2 limit,Weather\nT1,2024-02-01,5,7,100,fine\n")
    assert set(report.ignored) == {"#4", "H2 limit", "Weather"}


def test_two_stations_t1_are_not_taken_for_one_unit(tmp_path):
    content = "Station,Unit,Date,H2\nNorth,T1,2024-02-01,900\nSouth,T1,2024-03-01,5\n"
    with pytest.raises(ThiError, match=r"\{Station\} \{Unit\}"):
        samples(tmp_path, content)
    assert [unit for unit, _ in samples(tmp_path, content, 'unit_id = "{Station} {Unit}"')] == ["North T1", "South T1"]


def test_an_equipment_list_gives_nameplates(tmp_path):
    listed = "Unit,In service,kv_ratings,Fluid,Built\nT1,Energised,69-13.8/7960,FR3,1985\nT2,no,1.38E+02,,\n"
    paths = [write(tmp_path, listed, "units.csv"), write(tmp_path, "Unit,Date,H2\nT1,2024-02-01,5\n")]
    units = read_fleet_file(paths).units[["in_service", "rated_kv", "fluid", "year_built"]]
    assert units.fillna(0).to_numpy().tolist() == [[True, 69, "soybean", 1985], [False, 138, "mineral", 0]]


@given(st.text("aeiounrstSMT -éèêáãçñöäüßµ°", min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_western_text_keeps_its_accents(tmp_path_factory, name, encoding):
    text = f"Unit,Date,H2\nSü{name},2024-02-01,5\n"
    path = write(tmp_path_factory.getbasetemp(), text.encode(encoding))
    assert path.read_text(encoding_of(path, Profile())).lstrip("\ufeff") == text


@pytest.mark.parametrize(
    "line", ['colums.A = "h2_ppm"', 'columns.A = "h3"', 'units.A = "cups"', "bands.ageing_grade = [1]", "="]
)
def test_a_wrong_profile_is_refused(line):
    with pytest.raises(ThiError, match="profile is wrong"):
        parse_profile(line)
