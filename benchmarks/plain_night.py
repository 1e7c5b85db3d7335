"""A night as a competent analyst would script it with pandas, scikit-learn and PyMC.

It writes the same grades, inputs and diagnostics as thi. Three things are in its favour: it borrows thi's vectorised
state and limits, its imputer is fitted beforehand, and it raises no alerts and writes no history or report.
"""

import json
import logging
import pickle
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from thi_platform.assessment.distribution import above_floor, median_grade, summarise
from thi_platform.assessment.grade import DRAWS
from thi_platform.domain.fleet import Fleet, to_dates
from thi_platform.domain.measurements import CATALOGUE, in_family, in_panel
from thi_platform.domain.state import State, current_state
from thi_platform.grading.inputs import AGEING, columns, severities
from thi_platform.hosting.database import open_connection
from thi_platform.settings import Settings, load_settings
from thi_platform.standards.findings import examine
from thi_platform.standards.limits import load_limits

_IMPUTED = (*in_panel("gas"), *in_panel("oil"), *in_panel("furan"))
_FITTED_ON, _UNITS_AT_ONCE = 20_000, 20_000


def _engine(settings: Settings) -> sa.Engine:
    def connection():
        db = open_connection(settings)
        db.autocommit = False
        return db

    return sa.create_engine("postgresql+psycopg://", creator=connection)


def _read(engine: sa.Engine) -> Fleet:
    samples = pd.read_sql(f"SELECT unit_id, sampled_on, {', '.join(CATALOGUE)} FROM thi.inspections", engine)
    return Fleet.from_frames(samples, pd.read_sql("SELECT * FROM thi.units", engine))


def _logged(state: State, names: list[str]) -> np.ndarray:
    return np.column_stack([np.log(state.value[name] + CATALOGUE[name].resolution) for name in names])


def prepare(settings: Settings, points: tuple[Any, list[dict[str, np.ndarray]]], file: Path) -> None:
    """Stores the posterior's draws and a fitted imputer, as a weekly job would."""
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

    fleet = _read(_engine(settings))
    names = [name for name in _IMPUTED if name in fleet.values or name == "tdcg_ppm"]
    logged = _logged(current_state(fleet, settings.state_window_days), names)
    imputer = IterativeImputer(random_state=0).fit(logged[:_FITTED_ON])
    file.write_bytes(pickle.dumps((names, imputer, points)))


def main(file: Path) -> None:
    logging.disable(logging.INFO)
    stages, clock = {}, [time.perf_counter()]

    def done(stage: str) -> None:
        clock.append(time.perf_counter())
        stages[stage] = round(clock[-1] - clock[-2], 1)

    settings = load_settings()
    engine = _engine(settings)
    fleet = _read(engine)
    done("read_sql")

    state = current_state(fleet, settings.state_window_days)
    findings = examine(fleet, state, load_limits(settings.limits_file))
    done("limits")

    names, imputer, points = pickle.loads(file.read_bytes())
    filled = np.exp(imputer.transform(_logged(state, names))) - [CATALOGUE[name].resolution for name in names]
    values = state.value | dict(zip(names, filled.clip(0).T, strict=True))
    for methods in map(in_family, ("breakdown", "loss")):
        tested = ~np.isnan([state.value[name] for name in methods]).all(axis=0)
        values |= {name: np.where(tested, state.value[name], values[name]) for name in methods}
    done("IterativeImputer")

    inputs = {name: values[name] for name in columns(AGEING)}
    inputs["furan_ppm"] = np.fmax(inputs["furan_ppm"], findings.worst_furan)
    severity = severities(AGEING, inputs)
    parts = np.split(severity, range(_UNITS_AT_ONCE, len(fleet), _UNITS_AT_ONCE), axis=1)
    cumulative = np.hstack([_predict(part, *points) for part in parts])
    final = above_floor(cumulative[:, :, None], findings.floor[:, None])[:, :, 0]
    done("posterior predictive")

    ids = fleet.units["unit_id"]
    health = {"limits_grade": findings.floor, "reason": findings.reason, "last_sampled_on": to_dates(state.day)}
    health["ageing_grade"] = median_grade(cumulative)
    tables = {
        "fleet_health": pd.DataFrame({"unit_id": ids} | summarise(final, findings.excess) | health),
        "unit_inputs": pd.concat(_inputs(ids, name, state, values[name]) for name in values),
        "unit_diagnostics": findings.diagnostics.assign(unit_id=ids),
    }
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE SCHEMA IF NOT EXISTS plain")
        for name, table in tables.items():
            table.to_sql(name, connection, schema="plain", if_exists="replace", index=False, chunksize=20_000)
    done("to_sql")
    print(json.dumps(stages))


def _predict(severity: np.ndarray, problem: Any, points: list[dict[str, np.ndarray]]) -> np.ndarray:
    import pymc as pm
    import pytensor.tensor as pt

    from thi_platform.grading.definition import weights_and_data
    from thi_platform.grading.network import cumulative, fused, locate
    from thi_platform.grading.observations import Observations

    with pm.Model():
        w, data = weights_and_data(problem._replace(observations=Observations.of(severity, np.ones(severity.shape[1]))))
        cuts = locate(np.arange(1.0, 5)[:, None])
        pm.Deterministic("cumulative", fused(w, *cumulative(pt, "monotone", w, data | cuts)))
        options = {"var_names": ["cumulative"], "progressbar": False, "return_inferencedata": False}
        return pm.sample_posterior_predictive(points, **options)["cumulative"].reshape(DRAWS, 4, -1).mean(axis=0)


def _inputs(ids: pd.Series, name: str, state: State, value: np.ndarray) -> pd.DataFrame:
    source = np.where(np.isnan(state.value[name]), "imputed", np.where(state.derived[name], "derived", "measured"))
    rows = {"unit_id": ids, "measurement": name, "value": np.where(np.isnan(value), state.last[name], value)}
    rows |= {"source": source, "last_measured_value": state.last[name]}
    return pd.DataFrame(rows | {"last_measured_on": to_dates(state.last_day[name])}).dropna(subset="value")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
