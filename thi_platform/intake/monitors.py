"""Which readings are an online monitor's, to be kept apart from the laboratory's."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.components import MONITOR, ROUTINE
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES
from thi_platform.intake.blocks import filled, matching
from thi_platform.intake.merge import MONITOR_READINGS_A_DAY, TIME_ALONE
from thi_platform.intake.rows import Rows

# A crew may take a few samples on one bad day. It does not keep that up.
_SEVERAL, _BUSY_DAYS = 3, 3
_NAMED = r"(?i)monit|on.?line|sensor|\boldga\b|hydran|kelman|calisto|serveron|en l[ií]nea|en ligne|在线|онлайн"
_NAMED_OTHERWISE = r"(?i)\blab|off.?line|manual|syringe"
_SENSED = {name for name, entry in CATALOGUE.items() if entry.panel in ("gas", "context")} | {"water_ppm"}


def stated_series(rows: Rows) -> pa.Array:
    """What the profile or a source column says of each row."""
    is_monitor = np.full(len(rows.block), rows.layout.profile.series == MONITOR)
    if "source" in rows.layout.place:
        source = rows.cells("source")
        is_monitor = (is_monitor | matching(source, _NAMED)) & ~matching(source, _NAMED_OTHERWISE)
    return pc.if_else(is_monitor, MONITOR, ROUTINE)


def with_series_by_cadence(readings: pa.Table, rows: Rows) -> pa.Table:
    """Gas readings at several times of a day are a monitor's, unless the profile or a source column has spoken."""
    if len(readings) < MONITOR_READINGS_A_DAY or readings["slot"].null_count == len(readings):
        return readings
    if rows.layout.profile.series or matching(rows.cells("source"), f"{_NAMED}|{_NAMED_OTHERWISE}").any():
        return readings

    def has(names: set[str]) -> np.ndarray:
        present = names & set(readings.column_names)
        return np.any([np.zeros(len(readings), bool), *(readings[name].is_valid().to_numpy() for name in present)], 0)

    source = ["unit_id", "component"]
    frame = readings.select([*source, "sampled_on", "slot"]).to_pandas(date_as_object=False)
    is_sensed = has(_SENSED) & ~has(CATALOGUE.keys() - _SENSED)
    # Midnight is read as no time at all, so the cells say whether it was written.
    has_clock = matching(rows.cells("sampled_on"), ":") | filled(rows.cells("time"))
    is_untimed = frame["slot"].isna()
    at_midnight = is_untimed & np.isin(readings["source_row"], rows.block.numbers[has_clock])
    is_timed = frame["slot"].str.match(TIME_ALONE, na=False)
    with_gas = frame.assign(slot=frame["slot"].where(is_timed), untimed=is_untimed)[
        is_sensed & has(set(COMBUSTIBLE_GASES))
    ]
    days = with_gas.groupby([*source, "sampled_on"]).agg(times=("slot", "nunique"), untimed=("untimed", "max"))
    busy = days[days["times"] + days["untimed"] >= _SEVERAL].reset_index().groupby(source)
    busy = busy.agg(
        days=("times", "size"), most=("times", "max"), first=("sampled_on", "min"), untimed=("untimed", "mean")
    )
    monitors = busy[(busy["days"] >= _BUSY_DAYS) | (busy["most"] >= MONITOR_READINGS_A_DAY)]
    if monitors.empty:
        return readings
    own = frame.join(monitors, on=source)
    # A workbook does not write it. A reading without a time on most days is the monitor's, and a rare one is not.
    at_midnight |= is_untimed & (own["untimed"] > 0.5) & (not rows.block.is_delimited)
    # Its first day may be a part of one.
    is_monitor = is_sensed & (is_timed | at_midnight) & (own["sampled_on"] >= own["first"] - pd.Timedelta(days=1))
    series = pc.if_else(is_monitor.to_numpy(), MONITOR, readings["series"])
    return readings.set_column(readings.column_names.index("series"), "series", series)
