"""Every question at once, and what costs only a value."""

import pytest

from tests.intake.lab import account, samples, write
from thi_platform.errors import ThiError
from thi_platform.intake.preview import preview
from thi_platform.intake.profile import Profile, parse_profile

DAY = ("T1", "2024-02-01")
AWKWARD = "Plant;Drawn;H2;C2H2;Furan;Tan delta;D1816;Resistivity\nT1;01/02/2024;1.234;40;120;2E-2;30;55\n"


def refusal(folder, content, profile=""):
    return preview(write(folder, content), parse_profile(profile))[0]


def test_one_refusal_asks_all_that_stands_between_a_file_and_its_values(tmp_path):
    report = refusal(tmp_path, AWKWARD)
    offered = {(line.table, line.key) for asked in report.open_questions() for line in asked.answers}
    answers = {
        '"Plant" = "?"': '"Plant" = "unit_id"',
        '"Drawn" = "?"': '"Drawn" = "sampled_on"',
        'date_order = "?"': 'date_order = "dmy"',
        'decimal = "?"': 'decimal = ","',
        '"Furan" = "?"': '"Furan" = "ppb"',
        '"Tan delta" = "?"  # "%"': '"Tan delta" = "fraction"  # "%"',
        '"Tan delta" = "?"': '"Tan delta" = "df_90c_pct"',
        '"D1816" = "?"': '"D1816" = "bdv_d1816_1mm_kv"',
    }
    profile = report.draft_profile
    for blank, filled in answers.items():
        assert blank in profile
        profile = profile.replace(blank, filled)
    assert ("units", "Resistivity") in offered
    assert "dangerous gas" in report.error
    found = {"h2_ppm": 1234, "c2h2_ppm": 40, "furan_ppm": 0.12, "df_90c_pct": 2, "bdv_d1816_1mm_kv": 30}
    assert samples(tmp_path, AWKWARD, profile) == {DAY: found}


def test_a_profile_left_unfilled_answers_nothing(tmp_path):
    assert parse_profile(refusal(tmp_path, AWKWARD).draft_profile) == Profile()


def test_a_refusal_names_the_units_whose_gas_is_dangerous(tmp_path):
    content = "Unit,Date,C2H2,Furan\nT1,2024-02-01,0,5\nT2,2024-02-01,90,5\n"
    assert refusal(tmp_path, content).error.endswith('dangerous gas in "T2".')


def test_the_temperature_is_asked_only_where_it_decides_the_class(tmp_path):
    content = "Unit,Date,Tan delta (%)\nT1,2024-02-01,{}\n"
    assert samples(tmp_path, content.format(0.2)) == {DAY: {"df_pct": 0.2}}
    with pytest.raises(ThiError, match="gives no temperature"):
        samples(tmp_path, content.format(1.2))
    assert samples(tmp_path, "Unit,Date,Power factor (%)\nT1,2024-02-01,1.2\n") == {DAY: {"df_pct": 1.2}}


@pytest.mark.parametrize(
    "odd",
    ["Acidity,0.1,ppm", "Acidity,0.1,cups", "5-methyl-2-furaldehyde,9,ppb", "Tan delta at 60 C,1,%", "C2H2,3,cups"],
)
def test_one_odd_test_costs_only_itself_and_is_named(tmp_path, odd):
    content = f"Transformer,Date,Test,Value,Unit\nT1,2024-02-01,Acetylene,48,ppm\nT2,2024-02-01,{odd}\n"
    assert samples(tmp_path, content) == {DAY: {"c2h2_ppm": 48}}
    assert [issue["unit_id"] for issue in account(tmp_path, content).first_issues] == ["T2"]


@pytest.mark.parametrize("header", ["Acidity (ppm)", "Resistivity", "Methanol (ppb)", "Zq", "OLTC H2", "C2H2 rate"])
def test_a_column_that_looks_like_a_result_is_never_dropped_in_silence(tmp_path, header):
    content = f"Unit,Date,H2,{header}\nT1,2024-01-01,5,7\nT1,2024-02-01,5,7\nT2,2024-02-01,5,\n"
    [issue] = account(tmp_path, content).first_issues
    assert (issue["unit_id"], issue["source_row"], issue["source_column"]) == ("T1", 3, header)
    assert not account(tmp_path, content, f'columns."{header}" = "ignore"').issues


@pytest.mark.parametrize(
    ("cells", "profile"), [("Reactor,", ""), ("Transformer,yes", ""), ("Transformer,", 'skip.Unit = ["T2", "T3"]')]
)
def test_a_skipped_sample_is_named_if_its_gas_is_dangerous(tmp_path, cells, profile):
    rows = f"T1,2024-02-01,0,Transformer,\nT2,2024-02-01,90,{cells}\nT3,2024-02-01,0,{cells}\n"
    [issue] = account(tmp_path, f"Unit,Date,C2H2,Object type,Exclude\n{rows}", profile).first_issues
    assert (issue["unit_id"], issue["raw_text"]) == ("T2", "90")


@pytest.mark.parametrize("witness", ["Tag", "Serial no"])
def test_an_id_that_stays_while_a_tag_or_serial_number_varies_is_not_the_id(tmp_path, witness):
    content = f"Unit,{witness},Date,C2H2\nSouth,A1,2024-02-01,90\nSouth,A2,2024-03-01,0\n"
    [asked] = refusal(tmp_path, content).open_questions()
    profile = Profile().answered(asked.choices[:1]).as_toml()
    assert [unit for unit, _ in samples(tmp_path, content, profile)] == ["A1", "A2"]
