import numpy as np
import pandas as pd
import pytest

from thi_platform.domain.fleet import Fleet
from thi_platform.domain.measurements import NAMES
from thi_platform.domain.state import current_state
from thi_platform.imputation.imputer import Imputer
from thi_platform.imputation.training import train_imputer
from thi_platform.simulation.fleet import simulate

WINDOW = 90


@pytest.fixture(scope="session")
def training_fleet():
    return simulate(200, seed=1).fleet()


@pytest.fixture(scope="session")
def unseen_fleet():
    return simulate(120, seed=2, first=1000).fleet()


@pytest.fixture(scope="session")
def candidate(training_fleet):
    return train_imputer(training_fleet, 0, WINDOW, None, quick=True)


@pytest.fixture(scope="session")
def trained(candidate):
    return Imputer.from_artefact(candidate.artefact)


@pytest.fixture(params=["trained", "untrained"])
def imputer(request):
    return request.getfixturevalue("trained") if request.param == "trained" else Imputer.untrained()


@pytest.fixture
def unit():
    """A fleet of one, from yearly samples. `events` are (kind, how many samples came before it)."""

    def make(*samples, events=()):
        days = pd.date_range("2015-06-01", periods=len(samples), freq="365D")
        frame = pd.DataFrame(samples).assign(unit_id="T1", sampled_on=days)
        done = [("T1", days[count - 1] + pd.Timedelta(days=30), kind) for kind, count in events]
        return Fleet.from_frames(frame, events=pd.DataFrame(done, columns=["unit_id", "effective_on", "kind"]))

    return make


@pytest.fixture
def believe():
    """The belief about a fleet, and 256 draws of every measurement."""

    def impute(imputer, fleet, needed=NAMES):
        belief = imputer.impute(fleet, current_state(fleet, WINDOW), needed)
        return belief, belief.draws(np.arange(len(fleet)), NAMES, 256)

    return impute
