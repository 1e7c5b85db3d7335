import pytest

from tests.ops.faults import harness as faults
from tests.ops.faults.night import two_nights


@pytest.fixture(scope="module")
def later_night(tmp_path_factory):
    return two_nights(tmp_path_factory.mktemp("faults"), units=8)[1]


@pytest.mark.parametrize(
    "fault", [faults.kill_job, faults.kill_database, faults.stop_database, faults.fill_disk, faults.run_twice]
)
def test_a_disturbed_night_ends_like_a_quiet_one(later_night, fault, tmp_path):
    if fault is faults.fill_disk and not faults.can_mount(tmp_path):
        pytest.skip("only root can mount a small disk to fill")
    reached, reads = later_night.trial(fault, 0 if fault is faults.run_twice else faults.HELD)
    assert reads
    if fault in (faults.kill_job, faults.kill_database):
        assert reached == "scored"
