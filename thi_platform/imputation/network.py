"""The denoising autoencoder. One forward pass serves torch in training and NumPy at night."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from thi_platform.fleet import Bools, Floats
from thi_platform.imputation.history import DEPTH, Evidence
from thi_platform.imputation.scales import MEDIAN, SCORES
from thi_platform.measurements import CATALOGUE

ENCODER, CODE, DECODER = 96, 48, 48
_OWN_FEATURES = 4 * DEPTH + 6
_GAPS = len(SCORES) - 1
_TILE = 256


def shapes(columns: int) -> dict[str, tuple[int, int]]:
    """Each weight matrix, as (outputs, inputs)."""
    return {
        "encoder": (ENCODER, 6 * columns),
        "encoder_bias": (ENCODER, 1),
        "code": (CODE, ENCODER),
        "code_bias": (CODE, 1),
        "shift": (columns, CODE),
        "follow": (columns, columns),
        "relate": (columns, columns),
        "context": (DECODER, CODE),
        "own": (DECODER, _OWN_FEATURES),
        "own_bias": (DECODER, columns),
        "decoder": (DECODER, DECODER),
        "decoder_bias": (DECODER, 1),
        "output": (DEPTH + 4 + _GAPS, DECODER),
        "output_bias": (DEPTH + 4 + _GAPS, columns),
    }


def constants(names: Sequence[str]) -> dict[str, Floats]:
    """Matrices that are not trained."""
    panel = np.array([CATALOGUE[name].panel for name in names])
    knot, gap = np.arange(len(SCORES))[:, None], np.arange(_GAPS)
    between = ((gap >= MEDIAN) & (gap < knot)) * 1.0 - ((gap < MEDIAN) & (gap >= knot))
    return {"same_panel": (panel[:, None] == panel) * 1.0, "ladder": between * np.diff(SCORES)}


def forward(xp: ModuleType, w: Mapping[str, Any], known: Evidence, column: Any, case: Any, keep: Any = 1) -> Any:
    """(knots, cells) standardised quantiles of the cells at (`column`, `case`). `keep` is the dropout mask."""
    had = xp.sign(known.recency)
    both = known.seen * had[0]
    surprise = (known.value - known.anchor) * both
    change = surprise - known.past[0] * both
    level = known.value + known.anchor * (1 - known.seen)

    # The encoder sees the whole unit (equation 8).
    whole = xp.concatenate(
        [level / 2, known.seen, _soft(surprise), _soft(change), known.recency[0], _soft(known.past[0])]
    )
    hidden = (w["encoder"] @ whole + w["encoder_bias"]).clip(min=0) * keep
    code = (w["code"] @ hidden + w["code_bias"]).clip(min=0)

    # Straight-line paths carry values beyond the range of the training fleet, where faults are.
    company = (w["same_panel"] @ both)[column, case]
    follow = (w["follow"] @ surprise)[column, case]
    relate = (w["relate"] @ level)[column, case]
    # How unlike each earlier sample today's panel is: after unrecorded degassing, only some of them still apply.
    unlike = (w["same_panel"] @ (abs(surprise - known.past) * both * had))[:, column, case] / (company + 1)

    # The decoder (equation 9) is shared by all measurements, so that a rare one borrows from the common ones.
    anchor, past, recency = known.anchor[column, case], known.past[:, column, case], known.recency[:, column, case]
    present = had[0][column, case]
    single = xp.stack([anchor / 2, present, company / 4, _soft(follow), abs(_soft(follow)), _soft(relate)])
    own = xp.concatenate([_soft(past), abs(_soft(past)), recency, _soft(unlike), single])
    cell = (w["own"] @ own + (w["context"] @ code)[:, case] + w["own_bias"][:, column]).clip(min=0)
    cell = (w["decoder"] @ cell + w["decoder_bias"]).clip(min=0)
    out = w["output"] @ cell + w["output_bias"][:, column]

    gain = xp.tanh(out[: DEPTH + 2])
    median = anchor + (gain[:DEPTH] * past).sum(0) + out[DEPTH + 2] + (w["shift"] @ code)[column, case]
    median = median + (1 + gain[DEPTH]) * follow + (1 - present + gain[DEPTH + 1]) * relate
    slopes = xp.exp((out[DEPTH + 3] + out[DEPTH + 4 :] - 0.7).clip(min=-6, max=2))
    return median + w["ladder"] @ slopes


def _soft(x: Any) -> Any:
    """Keeps small differences and tames large ones."""
    return 3 * x / (1 + abs(x))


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
        weights = {name: array.astype(np.float64) for name, array in (self.weights | constants(self.names)).items()}
        position = np.cumsum(wanted).reshape(wanted.shape) - 1
        knots = np.empty((np.count_nonzero(wanted), len(SCORES)))
        for start in range(0, wanted.shape[1], _TILE):
            tile = np.s_[..., start : start + _TILE]
            column, case = np.nonzero(wanted[tile])
            part = known.map(lambda array, tile=tile: array[tile].astype(np.float64))
            knots[position[column, case + start]] = forward(np, weights, part, column, case).T
        centre, spread = np.array([scale for _, *scale in self.columns])[np.nonzero(wanted)[0]].T
        # Rounding removes the last bits, which depend on the size of the batch.
        return (centre[:, None] + spread[:, None] * knots).round(4)
