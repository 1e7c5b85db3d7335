import pytest

from tests.alerts.utility import Utility
from tests.standards.cases import PERFECT_OIL, gas


@pytest.fixture
def utility(settings, db):
    return Utility(settings, db)


@pytest.fixture
def arcing(utility):
    """Unit T has 500 ppm of acetylene, and its first night has run."""
    utility.sample("T", gas("2020-01-01", c2h2_ppm=500, **PERFECT_OIL))
    utility.night("2020-01-10")
    return utility
