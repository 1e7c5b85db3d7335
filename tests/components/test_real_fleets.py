"""The figures that docs/components.md gives for public data."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.standards.cases import findings_of
from thi_platform.domain.fleet import to_days
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.intake.profile import parse_profile
from thi_platform.workflows.loading import load_files
from thi_platform.workflows.scoring import score_fleet

AFTER_TOA4 = date(2016, 4, 1)
TOA4_COMPONENTS = {"LTC": "tap changer", "DIV": "diverter", "SEL": "selector", "OLTC REACTOR": "tap changer reactor"}


@pytest.fixture(scope="module")
def toa4(reference_data):
    return [reference_data / "toa4" / name for name in ("equipment.csv", "test_data.csv")]


def test_tap_changers_agree_with_toa4s_own_levels(toa4):
    fleet, raw = read_fleet_file(toa4), pd.read_csv(toa4[1], dtype={"equipnum": str}, low_memory=False)
    raw = raw[raw["norm_used"].str.startswith("LTC", na=False) & (raw["dga_result"] > 0) & (raw["exclude"] != 1)]
    units = pd.Index(fleet.units["unit_id"]).get_indexer(raw["equipnum"].str.lstrip("0"))
    component = raw["apprtype"].map(TOA4_COMPONENTS).mask(raw["tank"] == "Sel Sw", "selector")
    # Each sample is judged as its unit stood on that day.
    found = findings_of(fleet.select(units, to_days(raw["sampledate"])))
    levels = found.components.set_index(["unit", "component"])["gas_level"]
    ours, theirs = levels.reindex(list(enumerate(component))).to_numpy(), raw["dga_result"].to_numpy()
    assert (len(raw), np.sum(ours == theirs), np.sum(theirs == 1)) == (1549, 1502, 1138)
    assert (np.sum(theirs >= 3), np.sum((theirs >= 3) & (ours >= 3))) == (49, 49)


def test_toa4s_tap_changers_are_graded_and_move_no_main_tank(settings, db, toa4):
    def tanks():
        query = "SELECT unit_id, grade, reason FROM thi.component_health WHERE kind = 'main_tank' AND grade > 0"
        return sorted(db.execute(query))

    load_files(settings, toa4, parse_profile('keep.apprtype = "XFMR"'))
    score_fleet(settings, AFTER_TOA4)
    alone = tanks()
    load_files(settings, toa4, parse_profile('date_order = "ymd"'))
    score_fleet(settings, AFTER_TOA4)
    assert tanks() == alone

    def count(source):
        return db.execute(f"SELECT count(*) FROM thi.{source}").fetchone()[0]

    assert count("component_health WHERE kind = 'tap_changer' AND grade IS NOT NULL") == 159
    assert count("fleet_health WHERE in_service AND grade >= 4") <= 20
    assert count("open_alerts WHERE unit_id = '792948' AND kind = 'high_risk' AND component = 'tap changer'") == 1
    assert count("tap_changers WHERE c2h4_percentile IS NOT NULL") > 40


def test_the_transmission_fleets_tap_changers_are_no_transformers(reference_data):
    profile = '[units]\nFURAN_2FAL = "ppb"\nTAN_DELTA = "fraction"\n[columns]\nTAN_DELTA = "df_90c_pct"'
    fleet = read_fleet_file(reference_data / "transmission-fleet.csv", parse_profile(profile))
    assert fleet.others["component"].tolist() == ["tap changer"] * 5
    assert not np.isin(fleet.others["unit"], fleet.unit).any()
