from datetime import date

import numpy as np

from benchmarks.monitors import readings
from thi_platform.grading.labelled import Labelled, labelled_records
from thi_platform.imputation.imputer import Imputer
from thi_platform.simulation.fleet import simulate
from thi_platform.store import batches
from thi_platform.store.fleet import read_fleet, unit_keys

TODAY = date(2026, 1, 1)


def test_a_batch_holds_fewer_units_where_they_have_monitors_and_no_result_changes(service, monkeypatch):
    simulated = simulate(30, seed=4, samples=3)
    service.load(simulated.units, simulated.samples, readings(5, 4, date(2025, 12, 31), days=200, first=11))
    service.night(str(TODAY))
    at_once, keys = service.results(), unit_keys(service.db)

    monkeypatch.setattr(batches, "BATCH_SAMPLES", 150)
    monkeypatch.setattr(batches, "TRAINING_SAMPLES", 300)
    pieces = list(batches.batches(service.db, keys))
    assert np.array_equal(np.concatenate(pieces), keys)
    assert max(len(read_fleet(service.db, TODAY, piece).day) for piece in pieces) <= 150 + 203
    assert 290 <= len(read_fleet(service.db, TODAY, batches.spread_unit_keys(service.db, 30)).day) <= 300 + 203

    service.db.execute("UPDATE thi_data.units SET revision = revision + 1")
    assert service.night(str(TODAY)).counts["units scored"] == 30
    assert service.results() == at_once


def test_labels_that_are_read_in_batches_are_those_of_the_whole_fleet():
    fleet = simulate(40, seed=4, samples=3, graded=0.8).fleet()
    whole, *halves = (
        labelled_records(fleet.select(np.arange(*units)), Imputer.untrained(), "ageing", 90)
        for units in ((0, 40), (0, 15), (15, 40))
    )
    joined = Labelled.joined(*halves)
    assert joined.data_hash == whole.data_hash
    assert np.array_equal(joined.draws(whole.inputs), whole.draws(whole.inputs))
