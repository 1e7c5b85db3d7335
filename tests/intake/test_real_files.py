import pandas as pd
import pytest

from tests.intake.lab import adds_up, inspections, samples_of
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.intake.preview import preview
from thi_platform.intake.profile import Profile, parse_profile
from thi_platform.workflows.loading import load_files

ARIAS = """
unit_id = "A{row}"
sampled_on = 2020-01-01
columns."Health index" = "condition_grade"
units."Power factor" = "%"
bands.condition_grade = [30, 50, 70, 85]
"""


@pytest.mark.parametrize("step", [1, -1], ids=["equipment first", "samples first"])
def test_a_toa4_export_loads_as_it_is(settings, db, reference_data, step):
    paths = [reference_data / "toa4" / name for name in ("equipment.csv", "test_data.csv")]
    equipment, tests = load_files(settings, paths[::step])[::step]
    assert adds_up(equipment)
    assert adds_up(tests)
    assert tests.rows == 5561
    assert db.execute("SELECT count(*) FROM thi.units").fetchone() == (236 + 3,), "Three ids have only a tap changer"
    assert db.execute("SELECT count(*) FROM thi.data_issues WHERE scope = 'row'").fetchone() == (tests.refused,)

    raw = pd.read_csv(paths[1], dtype={"equipnum": str, "serialnum": str}, low_memory=False)
    raw = raw[(raw["apprtype"] == "XFMR") & (raw["exclude"] != 1)]
    raw.loc[raw[["h2", "o2", "n2", "co2"]].eq(0).all(axis=1), "c2h2"] = None
    unit = raw["equipnum"].str.lstrip("0").fillna(raw["serialnum"])
    worst = raw.groupby([unit, "sampledate"])[["c2h2", "furfural"]].max()
    loaded = inspections(db)
    for column, name, factor in (("c2h2", "c2h2_ppm", 1), ("furfural", "furan_ppm", 1e-3)):
        found = {key: values[name] for key, values in loaded.items() if name in values}
        assert found == pytest.approx((worst[column].dropna() * factor).to_dict())
    assert loaded == samples_of(read_fleet_file(paths))


def test_a_table_with_no_ids_or_dates_loads_with_a_short_profile(settings, db, reference_data):
    [report] = load_files(settings, [reference_data / "arias-470.csv"], parse_profile(ARIAS))
    assert (report.rows, report.accepted, list(report.ignored)) == (470, 470, ["Life expectation"])
    assert len(report.read_as) == 15
    assert {values["condition_grade"] for values in inspections(db).values()} == {1, 2, 3, 4, 5}


def test_a_transmission_fleet_loads_after_one_round_of_questions(reference_data):
    path = reference_data / "transmission-fleet.csv"
    right = {"ppb", "fraction", "df_90c_pct", "10^12 ohm cm", "MVA", "not detected"}
    questions = preview(path, Profile())[0].open_questions()
    answers = [line for asked in questions for line in asked.choices if line.value in right]
    assert len(answers) == len(questions) == len(right)
    graded = {unit for unit, _ in samples_of(read_fleet_file(path, Profile().answered(answers)))}
    raw = pd.read_csv(path, dtype=str).fillna({"Object Type": "PTR"})
    is_transformer = raw["Object Type"].str.match("[PS]TR(?! OLTC)")
    assert graded == set(raw.loc[is_transformer, "Equipment No"])
