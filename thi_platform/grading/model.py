"""A trained wide-and-deep model, as the night uses it."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from thi_platform.artefacts import Artefact
from thi_platform.domain.fleet import Bools, Floats
from thi_platform.errors import ThiError
from thi_platform.grading.inputs import INPUTS, ModelInput, Singles
from thi_platform.grading.kernel import Posterior
from thi_platform.grading.lanes import WIDTH

REFERENCE_FILE = Path(__file__).with_name("reference.npz")
UNFAMILIAR_MARGIN = 0.5
"""In severity: half the way from new to the limit."""
_TILE = 256


@dataclass(frozen=True)
class GradingModel:
    kind: str
    posterior: Posterior
    seen: Singles
    """(2, inputs) the lowest and the highest severity in the real records that it learnt from."""
    provenance: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_artefact(cls, artefact: Artefact) -> Self:
        config, arrays = artefact.config, artefact.arrays
        if config["inputs"] != [entry.name for entry in INPUTS[config["kind"]]]:
            raise ThiError(f"This {config['kind']} model has other inputs than this thi. Retrain it with `thi train`.")
        posterior = Posterior(config["head"], arrays["draws"], arrays["ceiling"])
        return cls(config["kind"], posterior, arrays["seen"], config["provenance"])

    @property
    def artefact(self) -> Artefact:
        names = [entry.name for entry in self.inputs]
        return Artefact(
            {"kind": self.kind, "head": self.posterior.head, "inputs": names, "provenance": self.provenance},
            {"draws": self.posterior.draws, "ceiling": self.posterior.ceiling, "seen": self.seen},
        )

    @property
    def inputs(self) -> tuple[ModelInput, ...]:
        return INPUTS[self.kind]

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
        # The cases lie along the kernel's axis of draws: each input alone, all but each, all, and none.
        kept = np.hstack([alone, 1 - alone, np.ones((inputs, 1), np.float32)])
        kept = np.pad(kept, ((0, 0), (0, WIDTH - kept.shape[1] % WIDTH)))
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
        return replace(self.posterior, draws=self.posterior.draws.mean(axis=0, keepdims=True, dtype=np.float64))


@cache
def reference_model() -> GradingModel:
    """The ageing model that ships with thi, for fleets without labels."""
    return GradingModel.from_artefact(Artefact.from_bytes(REFERENCE_FILE.read_bytes()))
