"""The denoising autoencoder. One forward pass serves torch in training and NumPy at night."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from thi_platform.domain.fleet import Bools, Floats
from thi_platform.imputation.features import PER_CELL, PER_COLUMN, Features, describe, panels, soft
from thi_platform.imputation.history import DEPTH, Evidence
from thi_platform.imputation.scales import MEDIAN, SCORES

ENCODER, CODE, DECODER = 64, 32, 48
_GAPS = len(SCORES) - 1
_GAINS = DEPTH + 2
_TILE = 256

# (gaps, knots): turns the slopes between neighbouring knots into each knot's distance from the median.
_GAP, _KNOT = np.ogrid[:_GAPS, : len(SCORES)]
LADDER = ((_GAP < _KNOT) * 1.0 - (_GAP < MEDIAN)) * np.diff(SCORES)[:, None]


def shapes(columns: int) -> dict[str, tuple[int, int]]:
    """Each weight matrix, as (inputs, outputs)."""
    return {
        "encoder": (PER_COLUMN * columns + 2, ENCODER),
        "encoder_bias": (1, ENCODER),
        "code": (ENCODER, CODE),
        "code_bias": (1, CODE),
        "shift": (CODE, columns),
        "follow": (columns, columns),
        "relate": (columns, columns),
        "context": (CODE, DECODER),
        "own": (PER_CELL + 3, DECODER),
        "own_bias": (columns, DECODER),
        "decoder": (DECODER, DECODER),
        "decoder_bias": (1, DECODER),
        "output": (DECODER, _GAINS + 2 + _GAPS),
        "output_bias": (columns, _GAINS + 2 + _GAPS),
    }


def forward(xp: ModuleType, w: Mapping[str, Any], x: Features, keep: Any = 1) -> Any:
    """(cells, knots) standardised quantiles. `w` also holds LADDER as "ladder", and `keep` is the dropout mask."""
    flat = x.case * x.level.shape[1] + x.column

    def rows(table: Any, index: Any) -> Any:
        return table.take(index, axis=0) if xp is np else table.index_select(0, index)

    def cells(table: Any) -> Any:
        return rows(table.reshape(-1, 1), flat)

    def relu(array: Any) -> Any:
        return np.maximum(array, 0, out=array) if xp is np else array.relu_()

    # The encoder sees the whole unit (equation 8).
    hidden = relu(x.whole @ w["encoder"] + w["encoder_bias"]) * keep
    code = relu(hidden @ w["code"] + w["code_bias"])

    # Straight-line paths carry values beyond the range of the training fleet, where faults are.
    follow, relate = cells(x.surprise @ w["follow"]), cells(x.level @ w["relate"])

    # The decoder (equation 9) is shared by all measurements, so that a rare one borrows from the common ones.
    tamed = soft(xp.hstack([follow, abs(follow), relate]))
    cell = x.own @ w["own"][:PER_CELL]
    cell += tamed @ w["own"][PER_CELL:]
    cell += rows(code @ w["context"], x.case)
    cell += rows(w["own_bias"], x.column)
    cell = relu(relu(cell) @ w["decoder"] + w["decoder_bias"])
    out = cell @ w["output"] + rows(w["output_bias"], x.column)

    gains, offset, width, slopes = xp.hsplit(out, [_GAINS, _GAINS + 1, _GAINS + 2])
    weighed = (xp.tanh(gains) * xp.hstack([x.past, follow, relate])).sum(1)[:, None]
    median = x.anchor + weighed + offset + cells(code @ w["shift"]) + follow + x.is_first * relate
    return median + xp.exp((width + slopes - 0.7).clip(min=-6, max=2)) @ w["ladder"]


@dataclass(frozen=True)
class Network:
    columns: list[tuple[str, float, float]]
    """The name, centre and spread of each measurement that it reads."""
    weights: dict[str, Floats]

    @property
    def names(self) -> list[str]:
        return [name for name, _, _ in self.columns]

    def predict(self, known: Evidence, wanted: Bools) -> Floats:
        """(cells, knots) on each measurement's scale, for `wanted` (columns, cases) in the order of np.nonzero."""
        weights = {name: array.astype(np.float64) for name, array in self.weights.items()} | {"ladder": LADDER}
        centre, spread = np.array([scale for _, *scale in self.columns]).T[..., None]
        panel, position = panels(self.names), np.cumsum(wanted).reshape(wanted.shape) - 1
        knots = np.empty((np.count_nonzero(wanted), len(SCORES)))
        for start in range(0, wanted.shape[1], _TILE):
            x = describe(known.cases(start, _TILE), wanted[:, start : start + _TILE], panel)
            knots[position[x.column, x.case + start]] = centre[x.column] + spread[x.column] * forward(np, weights, x)
        # Rounding removes the last bits, which depend on the size of the batch.
        return knots.round(4, out=knots)
