import numpy as np
import pytest

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.simulation.fleet import simulate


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
