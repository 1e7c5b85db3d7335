"""Laboratory files that know a transformer only by its serial number."""

from itertools import permutations

import pytest

from tests.intake.lab import inspections
from thi_platform.workflows.loading import reload_file, withdraw_file

LIST = "Transformer,Serial number,Rated kV\nT1,ab-123,230\nT2,456,69\n"
MARCH = "Serial number,Date,C2H2\nAB-123,2024-03-01,500\n789,2024-03-01,0\n"
APRIL = MARCH + "AB-123,2024-04-01,600\n"
JOINED = {
    ("T1", "2024-03-01"): {"c2h2_ppm": 500},
    ("T1", "2024-04-01"): {"c2h2_ppm": 600},
    ("789", "2024-03-01"): {"c2h2_ppm": 0},
}


def units(db):
    return {unit for (unit,) in db.execute("SELECT unit_id FROM thi.units")}


def sampled(db):
    return {unit for unit, _ in inspections(db)}


def doubts(db):
    return [text for (text,) in db.execute("SELECT raw_text FROM thi.data_issues")]


@pytest.mark.parametrize("files", list(permutations([LIST, MARCH, APRIL])), ids=range(6))
def test_a_sample_finds_its_unit_whichever_file_comes_first(files, db, load):
    for content in files:
        load(content)
    assert (inspections(db), units(db), doubts(db)) == (JOINED, {"T1", "T2", "789"}, [])


@pytest.mark.parametrize("files", [(LIST, APRIL), (APRIL, LIST)], ids=["list first", "list last"])
def test_a_wrong_list_takes_its_matches_with_it(files, settings, db, load):
    wrong = {content: load(content) for content in files}[LIST].file_id
    withdraw_file(settings, wrong)
    assert units(db) == sampled(db) == {"AB-123", "789"}
    reload_file(settings, wrong)
    assert inspections(db) == JOINED
    withdraw_file(settings, wrong)
    load("Transformer,Serial number,Rated kV\nT1,456,230\nT2,AB-123,69\n")
    assert sampled(db) == {"T2", "789"}


def test_a_number_that_two_units_have_is_not_guessed(db, load):
    load(LIST + "T3,AB-123,69\n")
    load(MARCH)
    assert (sampled(db), doubts(db)) == ({"AB-123", "789"}, ['"AB-123" and "T1"'])


def test_a_placeholder_matches_nothing(db, load):
    load("Transformer,Serial number,Rated kV\nT1,TBD,230\n")
    load("Serial number,Date,C2H2\nTBD,2024-03-01,0\n")
    assert sampled(db) == {"TBD"}


def test_an_id_is_never_taken_for_a_serial_number(db, load):
    load(LIST)
    load("Transformer,Serial number,Date,C2H2\n456,456,2024-03-01,500\n")
    assert sampled(db) == {"456"}


def test_an_engineers_decision_is_not_left_behind(db, load):
    load(MARCH)
    db.execute("""
        INSERT INTO thi_data.decisions (unit_key, kind, effective_on, who, why)
        SELECT unit_key, 'degassing', '2024-03-02', 'Ada', '' FROM thi_data.units WHERE unit_id = 'AB-123'""")
    load(LIST)
    assert doubts(db) == ['"AB-123" and "T1"']
    load(APRIL)
    assert sampled(db) == {"AB-123", "789"}
