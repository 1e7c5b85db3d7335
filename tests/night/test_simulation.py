from datetime import date

import numpy as np
import pandas as pd
import pytest

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.simulation.fleet import simulate
from thi_platform.simulation.untidy import Habits, deliveries, holdings


def test_a_seed_gives_one_fleet_and_every_value_is_possible():
    one, same, other = (simulate(300, seed, graded=0.3).samples for seed in (1, 1, 2))
    assert one.equals(same)
    assert not one.equals(other)
    assert not one.duplicated(["unit_id", "sampled_on"]).any()
    for name in CATALOGUE.keys() & one:
        assert one[name].dropna().between(CATALOGUE[name].low, CATALOGUE[name].high).all()


def test_its_gaps_and_spreads_are_near_a_real_utilitys(reference_data):
    real, simulated = read_fleet_file(reference_data / "toa4" / "test_data.csv"), simulate(2000, seed=3).fleet()
    for name in ("h2_ppm", "ch4_ppm", "c2h4_ppm", "co_ppm", "co2_ppm", "water_ppm", "acidity_mgkoh_g", "furan_ppm"):
        theirs, ours = (np.log(fleet.values[name] + CATALOGUE[name].resolution) for fleet in (real, simulated))
        assert np.isnan(ours).mean() == pytest.approx(np.isnan(theirs).mean(), abs=0.1), name
        assert np.nanmedian(ours) == pytest.approx(np.nanmedian(theirs), abs=0.5), name
        assert np.nanstd(ours) == pytest.approx(np.nanstd(theirs), rel=0.3), name


def test_an_untidy_utility_has_monitors_lapses_and_files_that_are_late_or_wrong():
    end, habits = date(2025, 12, 31), Habits(untested=("furan",), corrected=0.05, unreadable=0.02)
    held = holdings(simulate(200, seed=4), 4, end, habits)
    sent = deliveries(held, 4, end, habits, files=8)
    assert "furan_ppm" not in held.samples
    assert held.units["in_service"].isna().sum() == 20
    assert held.samples.groupby("unit_id")["sampled_on"].max().lt("2021").sum() >= 8
    assert held.samples.groupby("unit_id")["sampled_on"].diff().dt.days.eq(7).sum() > 30
    assert held.readings.groupby(["unit_id", held.readings["sampled_on"].dt.date]).size().median() == 4
    results = pd.concat(file.rows.assign(arrived=file.arrives_on, name=file.name) for file in sent[3:-1])
    taken = pd.to_datetime(results["sampled_on"].where(results["sampled_on"] < "2026"))
    assert (pd.to_datetime(results["arrived"]) - taken).dt.days.max() > 180
    assert results["name"].str.contains("corrections").any()
    assert not results.loc[results["name"].str.match("south-results"), "c2h2_ppm"].eq(0).any()
