"""Made-up units, written as a few samples each."""

import pandas as pd

from thi_platform.domain.fleet import Fleet
from thi_platform.domain.state import current_state
from thi_platform.standards.findings import examine
from thi_platform.standards.hold import without_cleared_gases
from thi_platform.standards.limits import load_limits

SEALED = {"o2_ppm": 1000, "n2_ppm": 50_000}
BREATHING = {"o2_ppm": 25_000, "n2_ppm": 60_000}
CLEAN = {"h2_ppm": 5, "ch4_ppm": 3, "c2h6_ppm": 2, "c2h4_ppm": 1, "c2h2_ppm": 0, "co_ppm": 100, "co2_ppm": 900}
PERFECT_OIL = {"water_ppm": 5, "acidity_mgkoh_g": 0.01, "bdv_kv": 75, "df_pct": 0.02, "furan_ppm": 0.01}


def gas(day, **values):
    """A full gas sample from a sealed unit, clean but for `values`."""
    return {"sampled_on": day, **CLEAN, **SEALED, **values}


def only(day, **values):
    return {"sampled_on": day, **values}


def one_unit(samples, events=(), **nameplate):
    events = pd.DataFrame([("T", kind, day) for kind, day in events], columns=["unit_id", "kind", "effective_on"])
    units = pd.DataFrame([{"unit_id": "T", **nameplate}])
    return Fleet.from_frames(pd.DataFrame(samples).assign(unit_id="T"), units, events)


def findings_of(fleet, limits=None):
    fleet = without_cleared_gases(fleet)
    return examine(fleet, current_state(fleet, 90), limits or load_limits())


def judge(*samples, events=(), limits=None, **nameplate):
    """The unit's diagnostics, with its floor and its texts."""
    found = findings_of(one_unit(samples, events, **nameplate), limits)
    row = found.diagnostics.iloc[0].to_dict()
    row |= {name: getattr(found, name)[0] for name in ("floor", "excess", "reason", "action", "caveats")}
    return pd.Series({name: None if pd.isna(value) else value for name, value in row.items()}, dtype=object)
