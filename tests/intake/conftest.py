import pytest

from tests.intake.lab import adds_up, write
from thi_platform.intake.profile import Profile
from thi_platform.workflows.loading import load_files


@pytest.fixture
def load(settings, tmp_path):
    def load(content, name="lab.csv", **profile):
        [report] = load_files(settings, [write(tmp_path, content, name)], Profile(**profile))
        assert adds_up(report)
        return report

    return load
