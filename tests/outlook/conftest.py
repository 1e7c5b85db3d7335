import pytest

from tests.night.conftest import Service


@pytest.fixture
def service(settings, db):
    return Service(settings, db)
