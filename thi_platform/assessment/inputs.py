"""Every value behind a unit's grade, with its interval and its source."""

import numpy as np
import pyarrow as pa

from thi_platform.assessment.grade import Assessment
from thi_platform.domain.codes import MEASUREMENT_CODES, SOURCES
from thi_platform.domain.fleet import to_dates
from thi_platform.domain.measurements import NAMES


def input_lists(assessment: Assessment) -> dict[str, pa.Array]:
    """Parallel lists, one of each for a unit, over the measurements for which it has a value now or had one before."""
    state, belief = assessment.state, assessment.belief
    count = len(state.day)
    unknown = np.full(count, np.nan)
    names = [
        name
        for name in NAMES
        if not all(np.isnan(part.get(name, unknown)).all() for part in (state.value, state.last, belief.value))
    ]

    def table(part: dict) -> np.ndarray:
        return np.array([part.get(name, unknown) for name in names]).reshape(len(names), count).T

    known, guess, last = table(state.value), table(belief.value), table(state.last)
    is_known = ~np.isnan(known)
    is_imputed = ~is_known & ~np.isnan(guess)
    kept = is_known | is_imputed | ~np.isnan(last)
    imputed = is_imputed[kept]
    source = np.where(table(state.derived)[kept], SOURCES.index("derived"), SOURCES.index("measured"))
    # An old result that nothing imputes is shown as it was measured.
    value = np.where(is_known, known, np.where(is_imputed, guess, last))[kept]
    lists = {
        "measurement": np.array([MEASUREMENT_CODES[name] for name in names], np.int16)[np.nonzero(kept)[1]],
        "source": np.where(imputed, SOURCES.index("imputed"), source).astype(np.int16),
        "value": value,
        "low": np.where(imputed, table(belief.low)[kept], np.nan),
        "high": np.where(imputed, table(belief.high)[kept], np.nan),
        "last_measured_value": last[kept],
        "last_measured_on": to_dates(table(state.last_day)[kept]),
    }
    offsets = pa.array(np.append(0, np.cumsum(kept.sum(axis=1))), pa.int32())
    return {name: pa.ListArray.from_arrays(offsets, pa.array(flat, from_pandas=True)) for name, flat in lists.items()}
