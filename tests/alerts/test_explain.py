import subprocess
import sys

from tests.standards.cases import gas, only


def test_explain_shows_the_grade_the_limit_the_fault_and_what_was_imputed(utility, thi):
    utility.sample("T", only("2015-01-01", water_ppm=12), gas("2020-01-01", c2h2_ppm=500, sfra_verdict=1))
    assert "has not been graded yet" in thi("explain", "T").output
    utility.night("2020-01-02")
    text = " ".join(thi("explain", "T").output.split())
    for expected in (
        "T: grade 5, very bad",
        "floor 5 C2H2 500 ppm on 2020-01-01 is above 35 ppm",
        "Duval triangle D1, low-energy discharge",
        "These point to Component Failure modes winding conductors a turn-to-turn",
        "SFRA watch measured 2020-01-01",
        "; was 12 on 2015-01-01",
        "high risk, critical",
        "first result",
    ):
        assert expected in text


def test_the_versions_name_the_condition_model_that_graded_the_unit(utility, thi):
    utility.sample("T", gas("2020-01-01"))
    utility.night("2020-01-02")
    assert "condition model" not in thi("explain", "T").output
    utility.db.execute("UPDATE thi_data.scores SET condition_model_id = 7")
    assert ", condition model 7, run " in thi("explain", "T").output


def test_a_result_that_could_not_be_read_shows_beside_the_grade(utility, thi, tmp_path):
    (tmp_path / "list.csv").write_text("Transformer,Serial number,Rated kV\nT,S1,69\n")
    (tmp_path / "lab.csv").write_text("Serial number,Date,H2,C2H2\nS1,2020-01-01,5,over range\nS2,2020-01-01,5,0\n")
    (tmp_path / "oil.csv").write_text("Serial number,Date,Water (ppm)\nS1,2999-01-01,50\n")
    thi("ingest", *(str(tmp_path / name) for name in ("list.csv", "lab.csv", "oil.csv")))
    utility.night("2020-01-02")
    assert (utility.health("T")["data_issues"], utility.health("S2")["data_issues"]) == (2, 0)
    assert "lab.csv, row 2, C2H2 = over range: It cannot be read as C2H2." in thi("explain", "T").output
    for command, count in (("withdraw", 1), ("reload", 2)):
        thi("files", command, "3")
        assert utility.health("T")["data_issues"] != count
        utility.night("2020-01-02")
        assert utility.health("T")["data_issues"] == count


def test_a_unit_with_no_samples_can_be_explained(utility, thi):
    utility.sample("T")
    utility.night("2020-01-02")
    assert "T: not graded" in thi("explain", "T").output


def test_text_from_a_file_cannot_steer_the_terminal(utility, thi):
    name = "T\x1b[2J\nAlert 9"
    utility.sample(name, gas("2020-01-01", c2h2_ppm=500), station="\x1b]0;x\x07\u202e")
    utility.night("2020-01-02")
    for command in (("explain", name), ("alerts",), ("record", "retire", name), ("record", "list")):
        output = thi(*command, color=True).output
        assert r"T\x1b[2J\nAlert 9" in output
        assert not any(code in output for code in ("\x1b[2J", "\x07", "\u202e"))


def test_limits_marks_the_users_own_and_names_a_unit_that_does_not_exist(arcing, thi):
    arcing.settings.limits_file.write_text("[units.T.water_ppm]\npoor = 33\n[units.Typo.water_ppm]\npoor = 33")
    assert "water_ppm.poor 33 yours" in " ".join(thi("limits", "T").output.split())
    assert "not in the fleet: Typo" in thi("limits").output


def test_the_light_commands_import_no_heavy_library():
    code = (
        "import sys, thi_platform.cli.explain, thi_platform.cli.alerts, thi_platform.cli.limits\n"
        "sys.exit(' '.join({'numpy', 'pandas', 'pyarrow', 'sqlalchemy'} & set(sys.modules)) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""
