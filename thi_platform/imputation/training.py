"""Trains, calibrates and gates an imputer on a fleet. torch is imported only if there is enough to learn from."""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np

from thi_platform.artefacts import Candidate
from thi_platform.domain.fleet import Bools, Fleet, Ints
from thi_platform.domain.measurements import NAMES
from thi_platform.imputation.examples import ages_by_row, as_cases, blackouts, choose_hidden, make_examples, sample_rows
from thi_platform.imputation.gaps import commonest_methods
from thi_platform.imputation.gate import judge
from thi_platform.imputation.history import results
from thi_platform.imputation.imputer import Imputer
from thi_platform.imputation.priors import population
from thi_platform.imputation.scales import AGE, reporting_step, to_scale
from thi_platform.imputation.validation import calibrate, error_correlation, run_trials

FEWEST_UNITS = 25
FEWEST_RESULTS = 60
HELD_OUT_SHARE = 0.2
VALIDATION_CASES = 3_000
FEWEST_UPDATES, MOST_UPDATES = 300, 1500
QUICK_UPDATES = 400
# Each case has its own hidden values and is met five times.
CASES_PER_UPDATE = 25
_ONLY_READ = "oil_temperature_c"


def train_imputer(fleet: Fleet, seed: int, window_days: int, active: Imputer | None, quick: bool = False) -> Candidate:
    """`quick` gives up a little accuracy, for a night that is waiting on its first imputer."""
    rng = np.random.default_rng(seed)
    imputer, held_out, diagnostics = fit_imputer(fleet, seed, window_days, quick)
    validation: dict[str, Any] = {}
    objections: list[str] = []
    if imputer.widths:
        cases = as_cases(fleet, rng.choice(held_out, VALIDATION_CASES))
        validation, objections = judge(imputer, active, cases, window_days, rng)
    elif active and active.widths:
        objections = ["The fleet now has too little to learn from, and the active imputer has learnt more."]
    settings = {"seed": seed, "window_days": window_days}
    records = int(fleet.is_sample.sum())
    return Candidate(
        "imputer", imputer.artefact, _data_hash(fleet), records, settings, diagnostics, validation, objections
    )


def fit_imputer(fleet: Fleet, seed: int, window_days: int, quick: bool = False) -> tuple[Imputer, Ints, dict[str, Any]]:
    """The imputer, the rows that were held out of its training, and its diagnostics."""
    rng = np.random.default_rng(seed)
    fleet = replace(fleet, values=fleet.values | {AGE: ages_by_row(fleet)})
    rows = sample_rows(fleet, rng)
    sampled = np.unique(fleet.unit[rows])
    seen = {name: results(fleet, name)[rows] for name in NAMES if name in fleet.values}
    units = {name: len(np.unique(fleet.unit[rows][~np.isnan(values)])) for name, values in seen.items()}
    seen = {name: values[~np.isnan(values)] for name, values in seen.items()}
    names = [name for name, values in seen.items() if units[name] >= FEWEST_UNITS and len(values) >= FEWEST_RESULTS]
    steps = {name: reporting_step(name, seen[name]) for name in names}
    routine = [name for name in names if 2 * units[name] >= len(sampled)]
    imputer = Imputer(routine=routine, steps=steps, methods=commonest_methods(fleet))
    if set(names) <= {AGE, _ONLY_READ}:
        return imputer, rows[:0], {"learnt": [], "units": len(sampled)}

    from thi_platform.imputation.fitting import fit_network

    scaled = {name: to_scale(name, seen[name]) for name in names}
    columns = [
        (name, float(values.mean()), max(float(values.std()), float(population(name).spread) / 4))
        for name, values in scaled.items()
    ]
    held = _held_out(fleet, sampled, seed)[fleet.unit[rows]]
    # A new unit has more to teach than another sample of a known one.
    material = 2 * np.count_nonzero(~held) + 3 * len(np.unique(fleet.unit[rows[~held]]))
    updates = int(np.clip(material, FEWEST_UPDATES, QUICK_UPDATES if quick else MOST_UPDATES))
    chosen = rng.permutation(np.resize(rng.permutation(rows[~held]), CASES_PER_UPDATE * updates))
    training = make_examples(fleet, columns, chosen, window_days, blackouts(names, len(chosen), window_days, rng))
    chosen = np.resize(rng.permutation(rows[held]), VALIDATION_CASES)
    # At night, a value is imputed only if it was not measured within the window.
    validation = make_examples(fleet, columns, chosen, window_days, np.array(window_days))
    network, losses = fit_network(training, validation, steps, updates, rng)

    known, targets = validation.known.seen > 0, validation.targets(steps, rng)
    known[[name == _ONLY_READ for name in names]] = False
    widths = calibrate(dict(run_trials(network, validation, choose_hidden(names, known, rng), targets)))
    correlation = error_correlation(dict(run_trials(network, validation, known, targets)), VALIDATION_CASES)
    diagnostics = {
        "learnt": list(widths),
        "no_better_than_prior": [name for name in names if name not in widths and name != _ONLY_READ],
        "units": len(sampled),
        "held_out_units": len(np.unique(fleet.unit[rows[held]])),
        "updates": updates,
        "held_out_loss": [round(loss, 5) for loss in losses],
    }
    return replace(imputer, network=network, widths=widths, correlation=correlation), rows[held], diagnostics


def _data_hash(fleet: Fleet) -> str:
    digest = hashlib.sha256(fleet.events.to_csv().encode())
    for array in (fleet.unit, fleet.day, fleet.units["year_built"].to_numpy(float, na_value=np.nan)):
        digest.update(array.tobytes())
    for name in sorted(fleet.values.keys() & NAMES):
        digest.update(name.encode() + fleet.values[name].tobytes())
    return digest.hexdigest()


def _held_out(fleet: Fleet, sampled: Ints, seed: int) -> Bools:
    """(units,) chosen by a hash of the id, so that the last imputer was kept from nearly the same units."""
    ids = fleet.units["unit_id"].to_numpy()[sampled]
    order = np.argsort([hashlib.sha256(f"{seed} {unit_id}".encode()).hexdigest() for unit_id in ids], kind="stable")
    return np.isin(np.arange(len(fleet)), sampled[order[: round(HELD_OUT_SHARE * len(sampled))]])
