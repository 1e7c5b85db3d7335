"""A night as a competent analyst would script it with pandas, scikit-learn and PyMC.

It writes the same grades, inputs, diagnostics, findings, components, outlooks, tasks and risks as thi. Three things are
in its favour: it borrows thi's vectorised limits, outlook, tasks and risk, its imputer is fitted beforehand, and it
raises no alerts and writes no history, index or report.
"""

import json
import logging
import pickle
import sys
import time
from datetime import date
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from thi_platform.assessment.components import component_rows
from thi_platform.assessment.distribution import above_floor, median_grade, summarise
from thi_platform.assessment.grade import DRAWS, Assessment
from thi_platform.domain.fleet import Fleet, to_dates
from thi_platform.domain.measurements import CATALOGUE, in_family, in_panel
from thi_platform.domain.state import State, current_state
from thi_platform.grading.inputs import AGEING, columns, severities
from thi_platform.hosting.database import connect, open_connection
from thi_platform.planning.costs import load_costs
from thi_platform.planning.schedule import Schedule
from thi_platform.settings import Settings, load_settings
from thi_platform.standards.findings import examine
from thi_platform.standards.limits import load_limits
from thi_platform.store.fleet import StoredFleet
from thi_platform.store.models import active_model_ids
from thi_platform.store.usable import USABLE
from thi_platform.wording.phrases import or_null
from thi_platform.workflows.looking_ahead import Lookout, load_forecaster
from thi_platform.workflows.risk import risk_rows

_IMPUTED = (*in_panel("gas"), *in_panel("oil"), *in_panel("furan"))
_FITTED_ON, _UNITS_AT_ONCE = 20_000, 20_000


def _engine(settings: Settings) -> sa.Engine:
    def connection():
        db = open_connection(settings)
        db.autocommit = False
        return db

    return sa.create_engine("postgresql+psycopg://", creator=connection)


def _read(engine: sa.Engine) -> Fleet:
    names = ", ".join(CATALOGUE)
    query = f"SELECT unit_key, sampled_on, component, series, {names} FROM thi_data.samples WHERE {USABLE}"
    units = pd.read_sql("SELECT * FROM thi_data.units WHERE listed ORDER BY unit_key", engine)
    return Fleet.from_frames(pd.read_sql(query, engine), units, key="unit_key")


def _logged(state: State, names: list[str]) -> np.ndarray:
    return np.column_stack([np.log(state.value[name] + CATALOGUE[name].resolution) for name in names])


def prepare(settings: Settings, as_of: date, points: tuple[Any, list[dict[str, np.ndarray]]], file: Path) -> None:
    """Stores the posterior's draws, a fitted imputer and the outlook's model, as a weekly job would."""
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

    fleet = _read(_engine(settings))
    names = [name for name in _IMPUTED if name in fleet.values or name == "tdcg_ppm"]
    logged = _logged(current_state(fleet, settings.state_window_days), names)
    imputer = IterativeImputer(random_state=0).fit(logged[:_FITTED_ON])
    with connect(settings) as db:
        forecaster = load_forecaster(db, active_model_ids(db).get("outlook"))
    file.write_bytes(pickle.dumps((names, imputer, points, forecaster, as_of)))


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

    names, imputer, points, forecaster, as_of = pickle.loads(file.read_bytes())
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

    scores = pd.DataFrame(summarise(final, findings.excess)).assign(
        ageing_grade=median_grade(cumulative),
        limits_grade=findings.floor,
        reason=findings.reason,
        action=or_null(findings.action),
        next_test=None,
        override_id=np.nan,
        in_service=fleet.units["in_service"],
        last_sampled_on=to_dates(state.day),
        last_gas_on=to_dates(state.gas_day),
    )
    components = component_rows(findings, scores["grade"].to_numpy(float), findings.tank_reason)
    belief: Any = SimpleNamespace(imputed={name: np.isnan(state.value[name]) for name in names})
    decisions = pd.read_sql("SELECT * FROM thi_data.decisions", engine, parse_dates=["effective_on", "until"])
    scores, ahead = Lookout(forecaster, None, Schedule.of(settings), as_of).ahead(
        StoredFleet(fleet, decisions, pd.Series()), Assessment(scores, state, belief, findings, components), scores
    )
    by_position = ahead | {
        "fleet_health": scores,
        "unit_inputs": pd.concat(_inputs(name, state, values[name]) for name in values),
        "unit_diagnostics": findings.diagnostics,
        "findings": findings.rows.set_index("unit"),
        "components": components,
        "risks": risk_rows(fleet, scores, as_of, load_costs()),
    }
    ids = fleet.units["unit_id"].to_numpy()
    tables = {name: table.assign(unit_id=ids[table.index]) for name, table in by_position.items()}
    done("outlook, tasks and risk")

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


def _inputs(name: str, state: State, value: np.ndarray) -> pd.DataFrame:
    source = np.where(np.isnan(state.value[name]), "imputed", np.where(state.derived[name], "derived", "measured"))
    rows = {"measurement": name, "value": np.where(np.isnan(value), state.last[name], value)}
    rows |= {"source": source, "last_measured_value": state.last[name]}
    return pd.DataFrame(rows | {"last_measured_on": to_dates(state.last_day[name])}).dropna(subset="value")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
