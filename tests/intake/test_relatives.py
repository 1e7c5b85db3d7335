"""Files that would make an arcing unit look healthy, and their relatives in other layouts and languages."""

import json
import unicodedata

import pytest

from tests.intake.lab import account, samples, write, xlsx
from thi_platform.intake.apparatus import apparatus_named
from thi_platform.intake.headers import recognise
from thi_platform.intake.profile import Profile
from thi_platform.intake.questions import UnansweredError
from thi_platform.intake.reading import read_file
from thi_platform.intake.report import FileReport

DAY = "2025-03-14"
ARCING = {("T", DAY): {"h2_ppm": 900, "c2h2_ppm": 400}}


def read(folder, content, part="readings"):
    batches = read_file(write(folder, content), Profile(), FileReport("lab.csv"))
    return [row for batch in batches for row in getattr(batch, part).to_pylist()]


@pytest.mark.parametrize(
    "content",
    [
        f"Unit;Date;H2;C2H2;CO2\nT;{DAY};0,09;0,04;0,21\n",
        f"Gases in % by volume\nUnit,Date,H2,CH4,C2H4,C2H2\nT,{DAY},0.09,0.03,0.05,0.04\n",
        f"Unit,Date,Test,Value\nT,{DAY},H2,0.09\nT,{DAY},C2H2,0.04\nT,{DAY},N2,6.1\n",
        f"Transformer,Date,Units,H2,C2H2\nT,{DAY},%,0.09,0.04\n",
        f"Transformer,Date,Test,Value,Unit\nT,{DAY},H2,0.09,%\nT,{DAY},C2H2,0.04,%\n",
    ],
)
def test_gases_in_percent_of_the_oil_are_asked_about_and_one_line_answers(tmp_path, content):
    with pytest.raises(UnansweredError, match="vol %"):
        account(tmp_path, content)
    assert samples(tmp_path, content, 'units.gases = "vol %"')["T", DAY].items() >= ARCING["T", DAY].items()


def test_new_oil_in_ppm_is_not_asked_about(tmp_path):
    content = f"Unit,Date,H2,CH4,C2H4,C2H2,CO,CO2\nT,{DAY},0.5,0.2,0.1,0.1,0.9,35\n"
    assert samples(tmp_path, content)["T", DAY]["co2_ppm"] == 35


@pytest.mark.parametrize(
    "content",
    [
        f"Transformer,Date,H2,H2 unit,C2H2,C2H2 unit\nT,{DAY},900,ppm,0.04,vol %\n",
        f"Transformer,Date,Units,H2,C2H2\nT,{DAY},vol %,0.09,0.04\n",
        f"Transformer,Date,Unit,H2,C2H2\nT,{DAY},vol %,0.09,0.04\n",
        f"Transformer,Date,Test,Value,Dimension\nT,{DAY},H2,0.09,vol %\nT,{DAY},C2H2,400,ppm\n",
        f"Transformer,Date,Regulation,H2,C2H2\nT,{DAY},OLTC,900,400\n",
        f",,Main tank,,LTC,\nTransformer,Date,H2,C2H2,H2,C2H2\nT,{DAY},900,400,5,0\n",
        f"Asset,Date,Analyte,Result,Units\nT,{DAY},Hydrogen,900,µL/L @ STP\nT,{DAY},Acetylene (C2H2) by GC,400,ppm\n",
        f"Asset,Date,Analyte,Result\nT,{DAY},H2,900\nT,{DAY},C2H2,400\nT,{DAY},C2H6 after degassing,\n",
        "Trafo,Ngày,H2,C2H2\nT,ngày 14 tháng 3 năm 2025,900,400\n",
        json.dumps([{"unit": "T", "date": DAY, "H2": 900, "C2H2": {"value": 0.04, "unit": "vol %"}}]),
        json.dumps({"unit": ["T"], "date": [DAY], "H2": [900], "C2H2": [400]}),
        json.dumps({"columns": ["unit", "date", "H2", "C2H2"], "data": [["T", DAY, 900, 400]]}),
    ],
)
def test_an_arcing_sample_is_read_in_any_of_these_layouts(tmp_path, content):
    assert samples(tmp_path, content) == ARCING


@pytest.mark.parametrize(
    "content",
    [
        f"Unit,Date,C2H2,Retest C2H2\nT,{DAY},0,400\n",
        f"Unit,Date,A: C2H2,B: C2H2\nT,{DAY},0,400\n",
        f"Unit,Date,H2,Acetileen\nT,{DAY},5,400\n",
        f"Unit,Name,Date,C2H2\nNORTH,T1,{DAY},400\nNORTH,T2,2025-04-15,0\n",
        f"Transformer,Date,Test,Value,Unit\nT,{DAY},C2H2,0.04,ml/100ml\n",
        f"OLTC oil analysis\nUnit,Date,C2H2\nT,{DAY},0\n",
        f"Unit,Date,H2,Tap chgr C2H2\nT,{DAY},5,0\n",
        f"Unit,Phase,Date,C2H2\nICT1,R,{DAY},400\nICT1,Y,2025-04-15,0\n",
        f"Station,Unit,Date,C2H2\nA,T1,{DAY},400\nB,T1,2025-04-15,0\nB,T2,{DAY},0\nB,T3,{DAY},0\n",
    ],
)
def test_acetylene_that_a_guess_would_hide_is_asked_about(tmp_path, content):
    with pytest.raises(UnansweredError):
        account(tmp_path, content)


@pytest.mark.parametrize(
    "content",
    [
        f"Unit,Date,C2H2,Retest C2H2\nT,{DAY},400,0\n",
        f"Unit,Name,Date,C2H2\nT1,Ann,{DAY},400\nT1,Bob,2025-04-15,0\n",
        f"Station,Unit,Date,C2H2\nA,T1,{DAY},0\nB,T1,2025-04-15,0\nB,T2,{DAY},400\n",
    ],
)
def test_nothing_is_asked_where_no_acetylene_could_be_hidden(tmp_path, content):
    assert 400 in [values["c2h2_ppm"] for values in samples(tmp_path, content).values()]


@pytest.mark.parametrize("name", ["Conmutador", "Kademe değiştirici", "РПН", "Tap chgr", "分接开关"])
def test_a_tap_changers_clean_oil_is_not_the_main_tanks_in_any_language(tmp_path, name):
    by_sheet = xlsx({name: [["Unit", "Date", "C2H2"], ["T", DAY, 0]]})
    by_column = f"Unit,Date,Whence,C2H2\nT,{DAY},Cuba principal,400\nT,{DAY},{name},0\n"
    assert [row["component"] for row in read(tmp_path, by_sheet)] == ["tap changer"]
    assert [row["component"] for row in read(tmp_path, by_column)] == ["main tank", "tap changer"]


@pytest.mark.parametrize(
    ("tank", "part", "component"), [("Bottom", "OLTC", "tap changer"), ("Main tank", "Bushing H1", "bushing H1")]
)
def test_a_column_of_any_name_may_tell_a_units_compartments_apart(tmp_path, tank, part, component):
    content = f"Unit,Date,Valve,C2H2\nT,{DAY},{tank},400\nT,2025-03-15,{part},0\n"
    assert [row["component"] for row in read(tmp_path, content)] == ["main tank", component]


def test_a_transformer_that_has_or_lacks_a_tap_changer_is_a_transformer():
    names = (
        "Transformer + LTC|Transformer (non-LTC)|Non-LTC|Transformer, OLTC type|Трансформатор с РПН|Tangki utama|"
        "Switchyard transformer|Bottom valve near OLTC|Main oil tank, HV bushings"
    )
    assert {apparatus_named(name) for name in names.split("|")} == {"transformer"}
    assert {apparatus_named(name) for name in ("Transformer no 1 OLTC", "Phase W OLTC", "Фаза С РПН")} == {"other"}


@pytest.mark.parametrize(
    ("header", "cells", "component"),
    [
        ("Емкость (пФ)", "3100", "winding"),
        ("Điện dung (pF)", "3100", "winding"),
        ("Avvolgimento", "HV", "winding"),
        ("Test kV", "10", "winding"),
        ("Bushing serial", "B123", "bushing"),
    ],
)
def test_a_loss_factor_on_a_test_sheet_is_not_the_oils(tmp_path, header, cells, component):
    rows = read(tmp_path, f"Unit,Date,Tan delta (%),{header}\nT,{DAY},0.3,{cells}\n")
    assert {row["component"] for row in rows} == {component}


def test_ten_kilovolts_beside_a_winding_test_is_not_the_rating(tmp_path):
    content = "Unit,Date,HV (kV),Winding PF (%)\nT," + DAY + ",{},0.3\n"
    assert not read(tmp_path, content.format(10), "nameplates")
    assert read(tmp_path, content.format(132), "nameplates")[0]["rated_kv"] == 132


@pytest.mark.parametrize("text", ["ND (<0.5)", "BDL<1", "<0.5 (ND)", "0.5 U", "Not detect", "ausente"])
def test_not_detected_may_come_with_its_limit(tmp_path, text):
    assert samples(tmp_path, f"Unit,Date,H2,C2H2\nT,{DAY},5,{text}\n")["T", DAY]["c2h2_ppm"] == 0


def test_the_lowest_dp_is_a_result_and_a_target_is_not():
    headers = {"Lowest DP": "dp", "DP (paper)": "dp", "Relación O2/N2": "o2_n2_ratio", "Target C2H2": None}
    assert {header: recognise(header).target for header in headers} == headers


def test_an_equipment_list_is_read_as_people_type_it(tmp_path):
    [unit] = read(tmp_path, "Unit,Replacement cost（£k）,Preservation\nT,780,Non-breathing\n", "nameplates")
    assert (unit["replacement_cost"], unit["preservation"]) == (780_000, "sealed")


def test_a_test_sheet_is_read_as_people_type_it(tmp_path):
    places = [unicodedata.normalize(form, "Côté") for form in ("NFC", "NFD")]
    content = "Unit,Date,Winding,Winding Resistance (Mω)\n" + "".join(f"T,{DAY},{place},1400\n" for place in places)
    first, second = read(tmp_path, content)
    assert (first["electrical_value"], second["series"]) == (1.4, f"{first['series']}; repeat 1")
