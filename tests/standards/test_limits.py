import pickle

import pytest

from tests.standards.cases import gas, judge, only
from thi_platform.errors import ThiError
from thi_platform.standards.limits import DEFAULTS_FILE, load_limits

DAY = "2020-01-01"


@pytest.fixture
def written(tmp_path):
    def load(text):
        (tmp_path / "limits.toml").write_text(text)
        return load_limits(tmp_path / "limits.toml")

    return load


def test_a_fleet_limit_replaces_the_default_and_the_reason_says_whose_it_is(written):
    unit = judge(only(DAY, water_ppm=36), limits=written("[water_ppm]\npoor = [35, 25, 20]"))
    assert unit.reason == "Water 36 ppm on 2020-01-01 is above 35 ppm (your limits file)."


def test_a_units_limit_is_for_that_unit_alone(written):
    limits = written('[units."T".h2_ppm]\ntable1 = 300\ntable2 = 500')
    assert judge(gas(DAY, h2_ppm=250), limits=limits).floor == 1
    assert judge(gas(DAY, h2_ppm=250), limits=written('[units."U".h2_ppm]\ntable1 = 300\ntable2 = 500')).floor == 3
    assert judge(gas(DAY, h2_ppm=2000), limits=limits).floor == 5


def test_ester_limits_can_be_supplied_and_fleet_limits_do_not_reach_esters(written):
    wet = only(DAY, water_ppm=350)
    assert judge(wet, fluid="ester", limits=written("[fluids.ester.water_ppm]\npoor = 300")).floor == 2
    assert judge(wet, fluid="ester", limits=written("[water_ppm]\npoor = 35")).floor == 1


def test_a_limit_can_be_turned_off(written):
    assert judge(gas(DAY, co2_ppm=50_000), limits=written('co2_ppm = "none"')).floor == 1


def test_the_version_changes_with_any_number_and_not_with_a_comment(written, tmp_path):
    texts = "", "[water_ppm]\npoor = 35", "[water_ppm]\npoor = 36", "[units.T.water_ppm]\npoor = 35"
    assert len({written(text).version for text in texts}) == len(texts)
    assert written("# nothing yet").version == load_limits(tmp_path / "absent.toml").version
    assert pickle.loads(pickle.dumps(written(texts[3]))).version == written(texts[3]).version


def test_a_copy_of_the_defaults_changes_no_floor_or_reason(written):
    sample = gas(DAY, h2_ppm=300, water_ppm=50)
    assert judge(sample, limits=written(DEFAULTS_FILE.read_text())).equals(judge(sample))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[water_ppm]\npor = 3", "did you mean water_ppm.poor"),
        ("[water_ppm]\npoor = [1, 2]", "needs 3 numbers"),
        ("[water_ppm]\npoor = -1", "from 0 up"),
        ("[water_ppm]\npoor = nan", "from 0 up"),
        ("[water_ppm]\npoor = true", "from 0 up"),
        ('[water_ppm]\npoor = "40"', "from 0 up"),
        ("water_ppm = 40", "name one"),
        ("[h2_ppm]\nconditions = [3, 2, 1]", "ascending"),
        ("[units.T.h2_ppm]\ntable1 = 500", "units.T.h2_ppm.table1.breathing is above"),
        ("[fluids.whale.h2_ppm]\ntable1 = 5", "not one of"),
        ("units = 3", "must hold tables"),
        ('[rules]\nhold_days = "none"', "from 0 up"),
        ("[water", "line 1|end of document"),
    ],
)
def test_a_wrong_limits_file_is_refused_with_its_fault(written, text, complaint):
    with pytest.raises(ThiError, match=complaint):
        written(text)
