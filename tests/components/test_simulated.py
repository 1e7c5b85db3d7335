import numpy as np
import pandas as pd
import pytest

from tests.standards.cases import findings_of
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.simulation.components import simulate_components


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    made = simulate_components(pd.Series([f"U{number:04}" for number in range(1500)]), seed=3)
    fleet = read_fleet_file(made.write(tmp_path_factory.mktemp("components")))
    return made, fleet, findings_of(fleet)


def test_simulated_faults_are_found_in_their_components_and_few_others_alert(simulated):
    made, fleet, found = simulated
    rows = found.rows[found.rows["rule"] != "doubtful_test"]
    floors = rows.groupby([fleet.units["unit_id"].to_numpy()[rows["unit"]], "component"])["floor"].max()
    faulty = pd.MultiIndex.from_frame(made.faults[["unit_id", "component"]])
    assert made.faults["fault"].nunique() == 4
    assert (floors.reindex(faulty, fill_value=1) >= 3).mean() > 0.8
    assert (floors.drop(faulty, errors="ignore") >= 3).sum() < 0.01 * len(found.components)
    assert (found.rows["rule"] == "doubtful_test").any()


def test_a_units_findings_do_not_depend_on_its_batch(simulated):
    _, fleet, whole = simulated
    chosen = whole.rows.drop_duplicates(["rule", "measurement"])["unit"].unique()[:8]
    for unit in chosen:
        alone = findings_of(fleet.select(np.array([unit])))
        assert alone.rows["text"].tolist() == whole.rows.loc[whole.rows["unit"] == unit, "text"].tolist()


@pytest.mark.parametrize("units", [1, 2, 5])
def test_the_smallest_fleets_can_be_simulated(tmp_path, units):
    made = simulate_components(pd.Series([f"U{number}" for number in range(units)]), seed=units)
    assert all(pd.read_csv(path)["unit_id"].nunique() <= units for path in made.write(tmp_path))
