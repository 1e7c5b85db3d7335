from tests.standards.cases import PERFECT_OIL, gas, only
from thi_platform.store import totals


def test_the_totals_follow_the_views_through_news_time_withdrawals_and_new_limits(utility):
    def check(as_of):
        utility.night(as_of)
        counted = utility.query(
            "SELECT grade, in_service, count(*) AS units, evidence FROM thi.fleet_health GROUP BY 1, 2, 4"
        )
        assert sorted(totals.by_grade(utility.db), key=repr) == sorted(counted, key=repr)
        return {row["panel"]: (row["lately"], row["ever"]) for row in totals.by_panel(utility.db)}

    utility.sample("Arcing", gas("2018-01-01", c2h2_ppm=500))
    utility.sample("Spare", gas("2019-01-01", **PERFECT_OIL), in_service=False)
    utility.sample("Oil only", only("2019-06-01", water_ppm=5))
    assert check("2020-01-01") == {"gas": (2, 2), "oil": (2, 2), "furan": (1, 1)}
    utility.sample("Oil only", gas("2020-01-02"))
    assert check("2020-01-02") == {"gas": (2, 3), "oil": (2, 2), "furan": (1, 1)}
    utility.db.execute("UPDATE thi_data.units SET listed = false WHERE unit_id = 'Spare'")
    utility.settings.limits_file.write_text("[water_ppm]\npoor = 35")
    assert check("2020-01-03") == {"gas": (1, 2), "oil": (1, 1)}
