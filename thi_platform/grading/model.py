"""A trained wide-and-deep model, as the night uses it."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from thi_platform.artefacts import Artefact
from thi_platform.domain.fleet import Bools, Floats
from thi_platform.errors import ThiError
from thi_platform.grading.first_format import upgraded
from thi_platform.grading.inputs import INPUTS, ModelInput, Singles
from thi_platform.grading.network import WEIGHTS
from thi_platform.grading.other_inputs import ends_of, other_input
from thi_platform.grading.posterior import Posterior
from thi_platform.grading.ramps import Ramps

REFERENCE_FILE = Path(__file__).with_name("reference.npz")
UNFAMILIAR_MARGIN = 0.5
"""In severity: half the way from new to the limit."""
_TILE = 288


@dataclass(frozen=True)
class GradingModel:
    kind: str
    inputs: tuple[ModelInput, ...]
    """The kind's own, and then the others that its labels followed."""
    posterior: Posterior
    seen: Singles
    """(2, inputs) the lowest and the highest severity in the real records that it learnt from."""
    provenance: dict[str, Any] = field(default_factory=dict)
    taught: NDArray[np.int64] | None = None
    """`Labelled.keys` of the fleet's labels that it learnt from, so that the gate never tests it on their units."""

    @classmethod
    def from_artefact(cls, artefact: Artefact) -> Self:
        if "draws" in artefact.arrays:
            artefact = upgraded(artefact)
        config, arrays = artefact.config, artefact.arrays
        kind, others = config["kind"], config["other_inputs"]
        if [name for name in config["inputs"] if name not in others] != [entry.name for entry in INPUTS[kind]]:
            raise ThiError(f"This {kind} model has other inputs than this thi. Retrain it with `thi train`.")
        inputs = (*INPUTS[kind], *(other_input(name, others[name]) for name in config["inputs"] if name in others))
        weights = {name: arrays[name].astype(np.float32) for name in WEIGHTS}
        ramps = Ramps.of(arrays["wide_ramps"]), Ramps.of(arrays["deep_ramps"])
        posterior = Posterior(config["head"], weights, *ramps, arrays["follow"])
        return cls(kind, inputs, posterior, arrays["seen"], config["provenance"], arrays.get("taught"))

    @property
    def artefact(self) -> Artefact:
        posterior = self.posterior
        config = {
            "kind": self.kind,
            "head": posterior.head,
            "inputs": [entry.name for entry in self.inputs],
            "other_inputs": {entry.name: ends_of(entry) for entry in self.other_inputs},
            "provenance": self.provenance,
        }
        arrays: dict[str, NDArray[Any]] = {
            **posterior.weights,
            "wide_ramps": posterior.wide_ramps.rows,
            "deep_ramps": posterior.deep_ramps.rows,
            "follow": posterior.follow,
            "seen": self.seen,
        }
        return Artefact(config, arrays if self.taught is None else arrays | {"taught": self.taught})

    @property
    def other_inputs(self) -> tuple[ModelInput, ...]:
        return self.inputs[len(INPUTS[self.kind]) :]

    def cumulative(self, severities: Floats, count: int) -> Singles:
        """(4, rows, count) P(grade <= 1..4) for each pair of draws, from severities (inputs, rows, count or 1)."""
        return self.posterior.cumulative(severities, count)

    def contributions(self, severity: Floats) -> Singles:
        """(inputs, rows) how far each input raises the expected grade above that of a new unit.

        It is the mean of two changes: the input alone on a new unit, and the input made new on this one. The second by
        itself would blame nothing on a unit that either of two inputs puts at grade 5.
        """
        inputs, rows = severity.shape
        alone = np.eye(inputs, dtype=np.float32)
        # Each input alone, all but each, all, and none.
        kept = np.hstack([alone, 1 - alone, np.tile(np.array([1, 0], np.float32), (inputs, 1))])
        added = np.empty((inputs, rows), np.float32)
        for start in range(0, rows, _TILE):
            cases = np.asarray(severity[:, start : start + _TILE, None], np.float32) * kept[:, None]
            health = self._central.cumulative(cases, kept.shape[1]).sum(axis=0).T
            by_itself, without = health[-1] - health[:inputs], health[inputs : 2 * inputs] - health[2 * inputs]
            added[:, start : start + _TILE] = (by_itself + without) / 2
        return added

    def unfamiliar(self, severity: Floats) -> Bools:
        """(inputs, rows) whether each input is far outside what the model has learnt from."""
        lowest, highest = self.seen[:, :, None]
        return (severity < lowest - UNFAMILIAR_MARGIN) | (severity > highest + UNFAMILIAR_MARGIN)

    @cached_property
    def _central(self) -> Posterior:
        """The mean of the draws. It is meaningful because the prior gives each unit of the network its own job."""
        means = {name: each.mean(axis=0, keepdims=True) for name, each in self.posterior.weights.items()}
        return replace(self.posterior, weights=means, follow=np.ones_like(self.posterior.follow))


@cache
def reference_model() -> GradingModel:
    """The ageing model that ships with thi, for fleets without labels."""
    return GradingModel.from_artefact(Artefact.from_bytes(REFERENCE_FILE.read_bytes()))
