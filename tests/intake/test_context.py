"""Headers in other languages, and columns that only their sheet explains."""

import pytest

from tests.intake.lab import account, samples, write
from thi_platform.errors import ThiError
from thi_platform.intake.apparatus import apparatus_named
from thi_platform.intake.fields import FIELDS
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.intake.headers import recognise
from thi_platform.intake.lexicon import MEASUREMENT_NAMES
from thi_platform.intake.profile import parse_profile
from thi_platform.intake.words import MISSING, NOT_DETECTED

DAY = ("T1", "2024-02-01")
GASES = {"h2_ppm": 22, "ch4_ppm": 8, "c2h2_ppm": 0}


def nameplate(folder, content, profile=""):
    gas = write(folder, "Unit,Date,H2\nT1,2024-01-01,5\n", "gas.csv")
    return read_fleet_file([gas, write(folder, content)], parse_profile(profile)).units.iloc[0]


@pytest.mark.parametrize(
    ("headers", "day", "none"),
    [
        ("Kode Trafo,Tanggal Uji,Hidrogen,Metana,Asetilena", "1 Februari 2024", "TTD"),
        ("Mã thiết bị,Ngày lấy mẫu,Hàm lượng H2,Khí Metan,Axetilen", "2024-02-01", "không phát hiện"),
        ("Trafo Adı,Numune Tarihi,Hidrojen,Metan,Asetilen", "1 Şubat 2024", "Tespit edilemedi"),
        ("Трансформатор,Дата отбора,Н2 мкл/л,СН4,Ацетилен", "1 февраля 2024 г.", "не обн."),
        ("Trasformatore,Data prelievo,Idrogeno,Metano,Acetilene", "1 febbraio 2024", "non rilevato"),
        ("COD_EQUIPAMENTO,DT_COLETA,HIDROG,METANO,ACETIL", "2024-02-01", "ND"),
        ("Unit,Ημερομηνία (Sample date),Υδρογόνο (H2),Μεθάνιο CH4,Ακετυλένιο C2H2 ppm", "2024-02-01", "0"),
        ("ID TR,FECHA MUEST,Hidrogeno (H2),Metano,Acetileno", "2024-02-01", "0"),
        ("Unit,,H2 (ppm),CH4 (ppm),C2H2 (ppm)", "2024-02-01 06:00", "0"),
        ("Unit,Date,H2 (vety),CH4 (metaani),C2H2 (asetyleeni)", "2024-02-01", "0"),
        ("Unit,Date,TM8: Hydrogen (ppm),TM8: Methane (ppm),TM8: Acetylene (ppm)", "2024-02-01", "0"),
    ],
)
def test_a_sheet_reads_the_same_in_any_language(tmp_path, headers, day, none):
    assert samples(tmp_path, f"{headers}\nT1,{day},22,8,{none}\n") == {DAY: GASES}


@pytest.mark.parametrize("form", ["{} (µmol)", "LTC {}", "{} max"])
def test_gases_in_an_unknown_unit_or_of_another_tank_are_asked_about(tmp_path, form):
    with pytest.raises(ThiError, match="may or may not be c2h2_ppm"):
        samples(tmp_path, f"Unit,Date,Water,{','.join(map(form.format, ['H2', 'CH4', 'C2H2']))}\nT1,2024-02-01,9,5,5,5")


def test_every_word_of_the_vocabulary_names_its_own_column():
    names = {name.lstrip("~"): target for target, names in (FIELDS | MEASUREMENT_NAMES).items() for name in names}
    assert {name: target for name, target in names.items() if recognise(name).target != target} == {}
    assert not MISSING & NOT_DETECTED


def test_the_column_that_names_the_tests_is_known_by_its_cells(tmp_path):
    content = "Transformer,sampled_date,analysis,name,RESULT_NUM,units\n"
    content += "T1,2024-02-01,DGA,Hydrogen - H2,22,PPM\nT1,2024-02-01,OQ,Water Content,16,WT_PPM\n"
    assert samples(tmp_path, content) == {DAY: {"h2_ppm": 22, "water_ppm": 16}}


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *((text, "transformer") for text in ("OLTC transformer", "Main tank, LTC end", "Main tank HV bushing side")),
        *((text, "transformer") for text in ("PTR31.5MVA", "Transformer with LTC", "Силовой трансформатор", "主变")),
        *((text, "other") for text in ("PTR OLTC", "OLTC of main transformer", "LTC main tank", "Transformer bushing")),
        *((text, "other") for text in ("CT 400KV", "Transformador de corriente", "Comutador do transformador", "套管")),
        *((text, "transformer") for text in ("OLTC-equipped transformer", "Transformer (LTC)", "Main tank under LTC")),
        ("ISO 33KV", "unknown"),
    ],
)
def test_an_item_is_what_its_main_noun_says(text, kind):
    assert apparatus_named(text) == kind


def test_a_bare_voltage_is_the_rating_except_on_a_test_sheet(tmp_path):
    assert nameplate(tmp_path, "Unit,Date,Voltage,Water\nT1,2024-02-01,132,9\n")["rated_kv"] == 132
    assert nameplate(tmp_path, "Unit,Voltage\nT1,22000\n")["rated_kv"] == 22
    breakdowns = "Unit,Date,Voltage,Water\nT1,2024-02-01,55,9\nT1,2024-03-01,61,9\n"
    assert nameplate(tmp_path, breakdowns).isna()["rated_kv"]
    megger = "Unit,Date,Voltage (kV),Polarisation index\nT1,2024-02-01,5,1.8\n"
    assert nameplate(tmp_path, megger).isna()["rated_kv"]


@pytest.mark.parametrize(
    ("header", "cell", "item", "value"),
    [
        ("MVA", "12/16/20", "rated_mva", 20),
        ("Rated kVA", '"1,500"', "rated_mva", 1.5),
        ("Capacity", "630 kVA", "rated_mva", 0.63),
        ("LV voltage (V)", "13.800", "secondary_kv", 13.8),
        ("Preservation", "Conservator with bladder", "preservation", "sealed"),
        ("Preservation", "Free-breathing", "preservation", "breathing"),
        ("Paper type", "Non-upgraded kraft", "paper_type", "kraft"),
        ("Paper type", "Thermally upgraded", "paper_type", "upgraded"),
        ("Oil type", "UNINHIBITED", "inhibited", False),
        ("Oil type", "Inhibited mineral oil", "inhibited", True),
        ("Oil type", "UNINHIBITED", "fluid", "mineral"),
        ("Nº de série do equipamento", "88", "serial_number", "88"),
        ("Circuit name", "North 1", "circuit", "North 1"),
        ("Transformer manufacturer", "Acme", "maker", "Acme"),
    ],
)
def test_nameplate_items_as_people_write_them(tmp_path, header, cell, item, value):
    assert nameplate(tmp_path, f"Unit,{header}\nT1,{cell}\n")[item] == value


def test_a_year_column_may_be_mapped(tmp_path):
    content = "Unit,Date,Year,H2\nT1,2024-02-01,2006,5\n"
    assert [asked.column for asked in account(tmp_path, content).open_questions()] == ["Year"]
    assert nameplate(tmp_path, content, 'columns.Year = "year_built"')["year_built"] == 2006


def test_a_measured_dp_is_read_and_an_estimated_one_is_not(tmp_path):
    content = "Unit,Date,Estimated DP,DP,O2/N2\nT1,2024-02-01,700,185,0.04\n"
    assert samples(tmp_path, content) == {DAY: {"dp": 185, "o2_n2_ratio": 0.04}}


@pytest.mark.parametrize(
    "content",
    [
        "Unit,T1,T1\nSample date,2024-02-01,2024-03-01\nH2,22,30\nCH4,8,9\nFuran (ppb),120,\n",
        "Oil report\nTransformer:,T1\n\nTest,Method,Units,2024-02-01,2024-03-01,Limit\n"
        "Hydrogen,D3612,ppm,22,30,100\nMethane,D3612,ppm,8,9,120\n2-FAL,D5837,ppb,120,,\nRemarks,,,none\n",
        "Transformer,Gas,2024-02-01,2024-03-01\nT1,H2,22,30\n,CH4,8,9\n,Furan ppb,120,\n",
        "Transformer: T1\nNo,Gas,Unit,1 Feb 2024,1 Mar 2024\n1,H2,ppm,22,30\n2,CH4,ppm,8,9\n3,Furan,ppb,120,-\n",
    ],
)
def test_a_report_with_one_column_a_sample_is_read(tmp_path, content):
    first, second = {"h2_ppm": 22, "ch4_ppm": 8, "furan_ppm": 0.12}, {"h2_ppm": 30, "ch4_ppm": 9}
    assert samples(tmp_path, content) == {DAY: first, ("T1", "2024-03-01"): second}


@pytest.mark.parametrize(
    "content",
    [
        "Unit,T1\nDate,2024-02-01\nH2,5\nCH4,5\nUnit,T2\nDate,2024-02-01\nC2H2,90\n",
        "Transformer,Gas,2024-02-01\nT1,H2,5\nT1,CH4,5\nT2,C2H2,90\n",
    ],
)
def test_one_units_report_under_anothers_is_not_given_to_the_first(tmp_path, content):
    with pytest.raises(ThiError, match="transpose"):
        samples(tmp_path, content)


@pytest.mark.parametrize("other", ["", "T1,2024-02-01,Winding power factor CH,0.3,%\n"])
def test_a_formula_among_the_tests_is_a_gas_and_not_a_bushing_or_a_winding(tmp_path, other):
    rows = "".join(f"T1,2024-02-01,{gas},{ppm},ppm\n" for gas, ppm in (("H2", 22), ("CH4", 8), ("C2H2", 0)))
    assert samples(tmp_path, f"Transformer,Date,Test,Value,Unit\n{rows}{other}") == {DAY: GASES}
