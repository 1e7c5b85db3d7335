"""Risk and plans through the command line and the views, on a small made-up utility."""

import re
import zipfile
from datetime import date

import pytest

from tests.alerts.utility import Utility
from tests.standards.cases import PERFECT_OIL, gas, only
from thi_platform.errors import InvalidError
from thi_platform.planning.costs import DEFAULTS_FILE, load_costs
from thi_platform.store.manager import read_manager
from thi_platform.store.plans import read_plan
from thi_platform.wording.money import read_amount
from thi_platform.workflows.loading import load_files
from thi_platform.workflows.planning import make_plan
from thi_platform.workflows.risk import audit

ARCING = {"h2_ppm": 600, "c2h4_ppm": 250, "c2h2_ppm": 300}
BAD_OIL = {"water_ppm": 70, "acidity_mgkoh_g": 0.45, "bdv_kv": 20}
CLEAN_TWICE = (gas("2019-06-01", **PERFECT_OIL), gas("2020-01-01", **PERFECT_OIL))
# The year built, and the samples.
UNITS = {
    "healthy": (2010, *CLEAN_TWICE),
    "old": (1950, *CLEAN_TWICE),
    "arcing": (2000, gas("2019-06-01", **ARCING), gas("2020-01-01", **ARCING)),
    "ageless": (None, gas("2019-06-01", **ARCING), gas("2020-01-01", **ARCING)),
    "spike": (2000, gas("2019-06-01"), gas("2020-01-01", **ARCING)),
    "old spike": (1950, gas("2019-06-01"), gas("2020-01-01", **ARCING)),
    "one furan": (1990, *CLEAN_TWICE[:1], gas("2020-01-01", furan_ppm=9)),
    "stale": (1950, gas("2009-06-01", **ARCING), gas("2010-01-01", **ARCING)),
    "wet": (1990, gas("2019-06-01", **BAD_OIL), gas("2020-01-01", **BAD_OIL)),
    "cracked": (1985, *CLEAN_TWICE, only("2020-01-02", insulator_damage_verdict=2)),
    "gassy": (2010, gas("2019-06-01", h2_ppm=260, ch4_ppm=60), gas("2020-01-01", h2_ppm=260, ch4_ppm=60)),
    "shorted": (2010, *CLEAN_TWICE, only("2020-01-02", turns_ratio_deviation_pct=5)),
}


@pytest.fixture
def utility(settings, db):
    utility = Utility(settings, db)
    for unit_id, (built, *samples) in UNITS.items():
        utility.sample(unit_id, *samples, rated_kv=33, year_built=built)
    utility.sample("spare", gas("2020-01-01", **ARCING), rated_kv=33, year_built=1950, in_service=False)
    utility.night("2020-02-01")
    return utility


def by_unit(utility, view):
    return {row["unit_id"]: row for row in utility.query(f"SELECT * FROM thi.{view}")}


def versions(utility):
    return {row["row"] for row in utility.query("SELECT (unit_key, run_id, xmin)::text AS row FROM thi_data.risks")}


def test_a_bad_grade_raises_the_risk_that_cnaim_cannot_see(utility, thi):
    risk = by_unit(utility, "unit_risk")
    shorted, healthy = risk["shorted"], risk["healthy"]
    assert shorted["grade"] >= 4 and shorted["cnaim_band"] == healthy["cnaim_band"] == "HI1"
    assert shorted["p_major_failure"] > 5 * healthy["p_major_failure"]
    assert shorted["risk_per_year"] > 5 * shorted["cnaim_risk"]
    assert healthy["risk_per_year"] == pytest.approx(healthy["cnaim_pof"] * healthy["consequence"])
    assert healthy["cnaim_long_term_risk"] == pytest.approx(39_470, rel=1e-3)
    assert risk["spare"]["risk_per_year"] == 0
    assert risk["ageless"]["cnaim_score"] is None and risk["ageless"]["assumed"].startswith("no age")

    for unit_id in UNITS:
        forecast = utility.query("SELECT * FROM thi.risk_forecast WHERE unit_id = %s ORDER BY year", unit_id)
        assert [row["year"] for row in forecast] == list(range(2020, 2031))
        assert [row["risk_per_year"] for row in forecast] == pytest.approx(
            audit(utility.settings, unit_id).yearly(range(11))[0]
        )
        assert forecast[0]["p_major_failure"] == pytest.approx(risk[unit_id]["p_major_failure"])
        assert forecast[0]["cnaim_score"] == pytest.approx(risk[unit_id]["cnaim_score"])

    shown = thi("explain", "arcing", "--risk").output
    assert re.search(r"Initial score +1\.304749 +EQ 6", shown) and "c2h2_ppm 300" in shown and "GBP 20,339" in shown
    assert "since its age is unknown" in thi("explain", "ageless", "--risk").output


def test_only_news_a_new_year_or_new_prices_rewrite_a_risk(utility):
    first = versions(utility)
    utility.settings.costs_file.write_text("base_rate = 0.0106")
    before = by_unit(utility, "unit_risk")["old"]
    utility.night("2020-03-01")
    assert versions(utility) == first
    assert by_unit(utility, "unit_risk")["old"]["p_major_failure"] == pytest.approx(2 * before["p_major_failure"])

    utility.sample("healthy", gas("2020-03-02", **ARCING))
    utility.night("2020-03-03")
    assert len(versions(utility) - first) == 1

    utility.night("2021-01-01")
    assert by_unit(utility, "unit_risk")["old"]["age_years"] == 71
    utility.settings.costs_file.write_text('currency = "EUR"\nprice_factor = 2')
    utility.night("2021-01-02")
    risk = by_unit(utility, "unit_risk")
    assert (risk["old"]["consequence"], risk["old"]["currency"]) == (2 * before["consequence"], "EUR")
    assert len(versions(utility)) == len(risk) == len(UNITS) + 1
    (total,) = utility.query("SELECT sum(risk_per_year) FROM thi.risk_history WHERE as_of = '2021-01-02'")
    assert total["sum"] == pytest.approx(sum(row["risk_per_year"] for row in risk.values()))

    utility.db.execute("SET enable_sort = off")
    for order in ("DESC", "DESC NULLS LAST"):
        steps = utility.query(f"EXPLAIN SELECT * FROM thi.unit_risk ORDER BY risk_per_year {order} LIMIT 5")
        assert "risks_by_risk" in str(steps) and "Sort" not in str(steps)


def test_a_slip_in_the_costs_holds_up_no_alert(utility, thi, tmp_path):
    utility.settings.costs_file.write_text("base_rate = 53")
    utility.sample("healthy", gas("2020-03-02", **ARCING))
    result = thi("run", "--as-of", "2020-03-03")
    assert result.exit_code == 1 and "base_rate" in result.output and "were published" in result.output
    assert "high_risk" in utility.alerts("healthy")
    assert thi("backup", tmp_path / "all.zip").exit_code == 0
    assert zipfile.ZipFile(tmp_path / "all.zip").read("home/costs.toml") == b"base_rate = 53"


def test_a_new_unit_is_bought_only_on_fresh_confirmed_evidence_that_nothing_smaller_cures(utility, thi):
    assert thi("plan", "--budget", "1bn").exit_code == 0
    plan, left = by_unit(utility, "replacement_plan"), by_unit(utility, "plan_left_out")
    assert {unit_id: row["action"] for unit_id, row in plan.items()} == {
        "old": "replace", "arcing": "replace", "ageless": "replace", "wet": "treat", "cracked": "refurbish",
    }  # fmt: skip
    assert "C2H2 300" in plan["arcing"]["why"] and "expected life" in plan["old"]["why"]
    assert "a closer look" in left.pop("gassy")["why"]
    assert "2010-01-01" in left.pop("stale")["why"]
    assert left.keys() == {"spike", "old spike", "one furan", "shorted"}
    assert all("test it again" in row["why"] for row in left.values())

    # What the plan says that it leaves is what the forecast says, less the chosen units' part.
    forecast = utility.query(
        "SELECT sum(risk_per_year) FROM thi.risk_forecast WHERE year < 2030 GROUP BY year ORDER BY year"
    )
    stored = read_plan(utility.db, 1, 10)
    assert stored.of_strategy("do nothing", "fleet_risk") == pytest.approx([row["sum"] for row in forecast])
    risk = by_unit(utility, "unit_risk")
    saved = sum(risk[unit]["risk_per_year"] - risk["healthy"]["risk_per_year"] for unit in ("arcing", "ageless", "wet"))
    assert saved <= forecast[0]["sum"] - stored.of_strategy("plan", "fleet_risk")[0] < 2 * saved

    assert thi("plan", "--budget", "400k", "--years", 2, "--must", "healthy", "--must-not", "arcing").exit_code == 0
    plan = by_unit(utility, "replacement_plan")
    assert plan["healthy"]["action"] == "replace" and "arcing" not in plan
    assert len(thi("plan").output.splitlines()) == 3
    shown = " ".join(thi("plan", "--show", 1).output.split())
    within = sum(stored.of_strategy("do nothing", "fleet_risk")) - sum(stored.of_strategy("plan", "fleet_risk"))
    assert "arcing" in shown and f"Within its own years it removes GBP {within:,.0f} of" in shown


def test_poor_oil_is_treated_at_once_and_in_a_tap_changer_buys_no_new_one(settings, db, thi):
    utility, plate = Utility(settings, db), {"rated_kv": 132, "year_built": 2005}
    utility.sample("damp", gas("2020-01-01", water_ppm=34, bdv_kv=62), **plate)
    for unit_id, day in (("wet diverter", "2020-01-01"), ("wet long ago", "2012-01-01")):
        utility.sample(unit_id, *CLEAN_TWICE, only(day, component="diverter", **BAD_OIL), **plate)
    utility.sample("gassy", *(gas(day, h2_ppm=260, **BAD_OIL) for day in ("2019-06-01", "2020-01-01")), **plate)
    utility.night("2020-02-01")
    assert thi("plan", "--budget", "100M").exit_code == 0
    plan = by_unit(utility, "replacement_plan")
    assert {unit_id: (row["year"], row["action"]) for unit_id, row in plan.items()} == {
        "damp": (2020, "treat"), "wet diverter": (2020, "treat"), "gassy": (2020, "treat"),
    }  # fmt: skip
    assert "uncured: H2 260" in plan["gassy"]["why"]
    assert "water 34 ppm" in plan["damp"]["why"] and "Earlier years" not in plan["damp"]["why"]
    assert (settings.home / "report" / "index.html").exists()
    assumed = by_unit(utility, "unit_risk")["damp"]["assumed"]
    assert assumed.count("factor 1 for") == 1 and "coast_km, altitude_m" in assumed
    assert "coast_km" not in thi("explain", "damp").output


def test_oil_that_has_been_treated_is_not_paid_for_again_until_a_result_calls_for_it(utility, thi):
    def is_planned(day):
        utility.night(day)
        make_plan(utility.settings, 1e9, 1, "a test")
        return "wet" in by_unit(utility, "replacement_plan")

    assert thi("work", "done", "wet", "dry_oil").exit_code == 0
    assert is_planned("2020-02-02")
    assert thi("work", "done", "wet", "reclaim_oil").exit_code == 0
    assert not is_planned("2020-02-03")
    assert "test it first" in by_unit(utility, "plan_left_out")["wet"]["why"]
    utility.sample("wet", gas("2020-03-01", **BAD_OIL))
    assert is_planned("2020-03-02")


def test_the_managers_page_agrees_with_the_views(utility):
    make_plan(utility.settings, 400_000, 3, "a test")
    utility.night("2020-03-01")
    page, risk = read_manager(utility.db), by_unit(utility, "unit_risk")
    total = pytest.approx(sum(row["risk_per_year"] for row in risk.values()))
    assert sum(cell["risk_per_year"] for cell in page["matrix"]) == total
    assert [day["risk_per_year"] for day in page["trend"]] == [total, total]
    ranked = sorted((row["risk_per_year"] for row in risk.values()), reverse=True)
    assert [unit["risk_per_year"] for unit in page["units"]] == ranked[:10]
    assert page["units"][0]["work"] or page["units"][0]["left_out"]
    assert len(page["years"]) == 4 * 3


def test_an_odd_request_gets_a_clear_answer(utility, thi):
    for arguments, code, answer in [
        (["--budget", "0"], 0, "A budget of 0 buys nothing"),
        (["--budget", "5"], 0, "The budget buys nothing"),
        (["--budget", "1e14"], 0, "covers every unit"),
        (["--budget", "-5"], 1, "lies between 0 and"),
        (["--budget", "1e30"], 1, "lies between 0 and"),
        (["--budget", "nan"], 1, "is not an amount"),
        (["--budget", "1M", "--years", "0"], 1, "1 to 30 years"),
        (["--budget", "1000", "--must", "old"], 1, "do not fit"),
        (["--budget", "1M", "--must", "spare"], 1, "out of service"),
        (["--budget", "1M", "--must", "nobody"], 1, "no unit"),
        (["--budget", "1M", "--must", "old", "--must-not", "old"], 1, "both"),
        (["--years", "3"], 2, "needs --budget"),
        (["--show", "99"], 1, "no plan 99"),
    ]:
        result = thi("plan", *arguments)
        assert (result.exit_code, answer in " ".join(result.output.split())) == (code, True), arguments
    utility.night("2026-02-01")
    assert "evidence is stale" in " ".join(thi("plan", "--budget", "1M").output.split())
    assert not by_unit(utility, "replacement_plan")


def test_a_recorded_failure_can_be_set_beside_those_expected(utility, thi):
    expected = sum(row["p_major_failure"] for row in by_unit(utility, "unit_risk").values() if row["in_service"])
    assert thi("record", "failure", "arcing", "--on", "2020-05-01", "--component", "bushing").exit_code == 0
    assert thi("record", "failure", "old", "--on", "2190-01-01").exit_code == 1
    utility.night("2020-08-01")
    failure = by_unit(utility, "failures")["arcing"]
    assert (failure["failed_on"], failure["grade_before"], failure["component"]) == (date(2020, 5, 1), 5, "bushing")
    page = (DEFAULTS_FILE.parents[2] / "docs" / "risk.md").read_text(encoding="utf-8")
    compared = utility.query(re.search(r"```sql\n(.*?)```", page, re.DOTALL)[1])
    assert sum(row["expected"] for row in compared) == pytest.approx(expected * 182 / 365.25)
    assert {row["grade"]: row["seen"] for row in compared if row["seen"]} == {5: 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('currency = "EUR"', "price_factor"),
        ("discount_rate = 3.5", "discount_rate"),
        ("base_rate = nan", "base_rate"),
        ("[classes.400kv]\nreplacement = 1", "400kv is not one of"),
        ("[classes.33kv]\nreplacement = -1", "replacement"),
        ("work = 3", "work"),
        ("base_rate = 0,005", "line 1"),
    ],
)
def test_a_wrong_costs_file_names_its_cause(tmp_path, text, cause):
    (tmp_path / "costs.toml").write_text(text)
    with pytest.raises(InvalidError, match=cause):
        load_costs(tmp_path / "costs.toml")


def test_the_exchange_rate_leaves_alone_a_price_that_the_user_gave(tmp_path):
    (tmp_path / "costs.toml").write_text('currency = "EUR"\nprice_factor = 2\n[classes.33kv]\nreplacement = 500_000')
    assert load_costs(tmp_path / "costs.toml").by_class("replacement")[1:3] == [31_248, 500_000]


def test_a_costs_file_changes_only_what_it_names(tmp_path):
    (tmp_path / "costs.toml").write_bytes(b"\xef\xbb\xbf[classes.33kv]\r\nreplacement = 500_000\r\n")
    assert load_costs(tmp_path / "costs.toml").by_class("replacement")[1:4] == [15_624, 500_000, 612_709]


@pytest.mark.parametrize("text", ["2500000", "2,500,000", "2 500 000", "2.5M", "£2.5m", "2500k", "2.5e6"])
def test_a_budget_is_read_as_people_write_it(text):
    assert read_amount(text) == 2.5e6


@pytest.mark.parametrize("text", ["2,5M", "2.500.000", "", "inf", "ten"])
def test_a_doubtful_budget_is_refused(text):
    with pytest.raises(InvalidError):
        read_amount(text)


TRANSMISSION = """blank_gas = "not detected"
units = { FURAN_2FAL = "ppb", TAN_DELTA = "fraction" }
columns = { RESISTIVITY = "ignore", TAN_DELTA = "df_90c_pct", age_years = "ignore", CAP = "rated_mva" }
"""


@pytest.mark.parametrize(
    ("files", "as_of", "figures"),
    [
        (["toa4/equipment.csv", "toa4/test_data.csv"], "2016-05-01", (1.08, 1.06)),
        (["transmission-fleet.csv"], "2026-06-30", (1.26, 1.01)),
    ],
)
def test_on_real_fleets_the_plan_keeps_its_budget_and_beats_simple_rules(
    settings, db, reference_data, files, as_of, figures
):
    """The figures are those of docs/risk.md."""
    profile = settings.home / "laboratory.profile"
    profile.write_text(TRANSMISSION)
    load_files(settings, [reference_data / file for file in files], profile if len(files) == 1 else None)
    utility = Utility(settings, db)
    utility.night(as_of)
    (mean,) = utility.query("SELECT avg(p_major_failure) FROM thi.unit_risk WHERE in_service")
    assert mean["avg"] == pytest.approx(0.0053)
    for budget in (300_000, 1_300_000, 2_000_000):
        stored = read_plan(db, make_plan(settings, budget, 10, "a test"), 0)
        removed = stored.plan["risk_removed"]
        ratios = [removed / sum(stored.of_strategy(rule, "risk_removed")) for rule in ("oldest first", "worst first")]
        print(budget, removed / stored.plan["bound"], ratios)
        assert max(stored.of_strategy("plan", "cost")) <= budget
        assert removed >= 0.99 * stored.plan["bound"] and min(ratios) >= 1 - 1e-9
    assert ratios == pytest.approx(figures, abs=0.02)
