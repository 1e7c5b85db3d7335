"""Where the doubt about a grade comes from: a panel that could be tested, or the model itself."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from thi_platform.assessment.distribution import above_floor
from thi_platform.domain.fleet import Floats
from thi_platform.domain.measurements import CATALOGUE, TEST_PANELS

# Limits bite in the bad tail of a value's distribution, which starts about this many standard deviations out.
_TAIL = 1.2
# The floor that a new result for each panel can lift. None lifts the paper's.
_LIFTS = {"gas": "gas_floor", "oil": "oil_floor", "electrical": "test_floor", "inspection": "test_floor"}


class Doubt:
    """Splits the variance of a result over its draws, by regression on the random numbers behind the imputed values.

    All units share those numbers, so one projection serves the fleet.
    """

    def __init__(self, noise: Mapping[str, Floats], names: Collection[str], draws: int) -> None:
        self._bases = []
        for panel in TEST_PANELS:
            features = [np.zeros(draws)]
            for name in sorted(names):
                if CATALOGUE[name].panel == panel and name in noise:
                    worse = noise[name] * (-1.0 if CATALOGUE[name].worse == "low" else 1.0)
                    features += [worse, np.maximum(worse - _TAIL, 0)]
            self._bases.append(_orthonormal(np.column_stack(features)))
        self._all = _orthonormal(np.hstack([np.zeros((draws, 1)), *self._bases]))

    def by_panel(self, result: Floats) -> Floats:
        """(units, draws) to (panels, units): the variance that a result for each of TEST_PANELS would remove."""
        centred, total = _centred(result)
        return np.array([total - _residual(centred, total, basis) for basis in self._bases])

    def of_model(self, result: Floats) -> Floats:
        """(units, draws) to (units,): the variance that no test would remove."""
        return _residual(*_centred(result), self._all).clip(0)


def doubt_of_old_floors(cumulative: Floats, diagnostics: pd.DataFrame) -> Floats:
    """(panels, units) variance that the draws cannot show: a floor from an old result is in all of them alike.

    A retest is taken to lift it as often as not. `cumulative` is the models' (4, units), without floors.
    """
    floors = {name: diagnostics[name].to_numpy() for name in (*_LIFTS.values(), "paper_floor")}

    def expected(without: str | None) -> Floats:
        floor = np.max([grades for name, grades in floors.items() if name != without], axis=0)
        return above_floor(cumulative[..., None], floor[:, None]).sum(axis=(0, 2))

    now = expected(None)
    return np.array(
        [
            (expected(_LIFTS.get(panel)) - now) ** 2 / 2 * diagnostics[f"{panel}_sampled_on"].notna()
            for panel in TEST_PANELS
        ]
    )


def _orthonormal(features: Floats) -> Floats:
    vectors, sizes, _ = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)
    return vectors[:, sizes > 1e-4]


def _centred(result: Floats) -> tuple[Floats, Floats]:
    centred = result - result.mean(axis=1, keepdims=True, dtype=np.float64)
    return centred, np.einsum("ud,ud->u", centred, centred) / (result.shape[1] - 1)


def _residual(centred: Floats, total: Floats, basis: Floats) -> Floats:
    """Corrected for degrees of freedom, or the panel with the most tests would win by chance."""
    draws, features = basis.shape
    return (total * (draws - 1) - np.square(centred @ basis).sum(axis=1)) / (draws - 1 - features)
