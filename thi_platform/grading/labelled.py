"""Graded records: each label joined to its unit's state on the label's own date."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from thi_platform.artefacts import ModelKind
from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints
from thi_platform.domain.grades import GRADES
from thi_platform.domain.state import current_state
from thi_platform.grading.inputs import INPUTS, ModelInput, Singles, columns, severities
from thi_platform.grading.model import GradingModel
from thi_platform.grading.network import Head
from thi_platform.grading.observations import Observations
from thi_platform.grading.other_inputs import other_inputs
from thi_platform.grading.reading import believe, with_worst_furan
from thi_platform.imputation.imputer import Imputer
from thi_platform.standards.findings import examine
from thi_platform.standards.hold import without_cleared_gases
from thi_platform.standards.limits import Limits, load_limits
from thi_platform.standards.winding import with_winding_results

INPUT_DRAWS = 64
MOST_RECORDS = 4000
"""The newest are kept. More would cost minutes, and change little."""
OLDEST_EVIDENCE_DAYS = 730
"""A label with no sample in the two years before it was not based on these inputs."""
_SCORING_DRAWS = 4 * INPUT_DRAWS
_LABELS = ("unit_id", "day", "grade", "index")


@dataclass(frozen=True)
class Labelled:
    kind: ModelKind
    unit_id: NDArray[Any]
    day: Ints
    grade: Ints
    index: Floats
    """NaN where there is only a grade."""
    drawn: dict[str, Singles]
    """(records, INPUT_DRAWS or 1) for each measurement that a model may read. They vary where it is imputed."""
    known: dict[str, Floats]
    """(records,) NaN where it is imputed."""

    def joined(self, other: Self) -> Self:
        """The newest MOST_RECORDS of both, in order of date and then unit."""
        parts, drawn = (self, other), {}
        labels: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _LABELS}
        known = {name: np.concatenate([part.known[name] for part in parts]) for name in self.known}
        for name in self.drawn:
            width = max(part.drawn[name].shape[1] for part in parts)
            drawn[name] = np.vstack([np.broadcast_to(part.drawn[name], (len(part), width)) for part in parts])
        whole = replace(self, **labels, drawn=drawn, known=known)
        return whole[np.lexsort((whole.unit_id, whole.day))[-MOST_RECORDS:]]

    def __len__(self) -> int:
        return len(self.grade)

    def __getitem__(self, records: Ints | Bools) -> Self:
        labels = {name: getattr(self, name)[records] for name in _LABELS}
        drawn, known = ({name: each[records] for name, each in part.items()} for part in (self.drawn, self.known))
        return replace(self, **labels, drawn=drawn, known=known)

    @cached_property
    def inputs(self) -> tuple[ModelInput, ...]:
        """The model's own, and then the others that any of the records has."""
        others = (entry for entry in other_inputs(self.kind) if not np.isnan(self.measured([entry])).all())
        return (*INPUTS[self.kind], *others)

    @property
    def data_hash(self) -> str:
        """Of the labels and the measured inputs, so a retrained imputer does not change it."""
        numbers = np.nan_to_num(np.vstack([self.grade, self.index, self.measured(self.inputs)]), nan=-1).round(4)
        return hashlib.sha256("\0".join(self.unit_id).encode() + numbers.tobytes()).hexdigest()[:16]

    @property
    def keys(self) -> NDArray[np.int64]:
        """(3, records) a hash of the unit's id, the day and the grade."""
        digests = b"".join(hashlib.sha256(name.encode()).digest()[:8] for name in self.unit_id)
        return np.array([np.frombuffer(digests, ">i8"), self.day, self.grade], np.int64)

    def measured(self, inputs: Sequence[ModelInput]) -> Singles:
        """(inputs, records) severities, NaN where an input is imputed."""
        return severities(inputs, self.known)

    def draws(self, inputs: Sequence[ModelInput]) -> Singles:
        """(inputs, records, INPUT_DRAWS) severities."""
        drawn = severities(inputs, {name: self.drawn[name] for name in columns(inputs)})
        return np.broadcast_to(drawn, (len(inputs), len(self), INPUT_DRAWS))

    def probabilities(self, model: GradingModel) -> Floats:
        """(records, 5) as a night would give them, with the doubt about imputed inputs."""
        draws = np.tile(self.draws(model.inputs), _SCORING_DRAWS // INPUT_DRAWS)
        return model.posterior.probabilities(draws, _SCORING_DRAWS)

    def observations(self, inputs: Sequence[ModelInput], head: Head = "monotone") -> Observations:
        """A softmax has no place for an index, and would lose its share to the wide part for want of one."""
        draws, index = self.draws(inputs), self.index if head == "monotone" else np.nan
        return Observations.of(draws.mean(axis=2, dtype=float), self.grade, index, doubt=draws.var(axis=2, dtype=float))


def given_grades(fleet: Fleet, kind: str) -> Floats:
    """(rows,) NaN where there is no label. An index without a grade gives the grade of its fifth."""
    index, given = fleet.column(f"{kind}_index"), fleet.column(f"{kind}_grade")
    return np.where(np.isnan(given), np.minimum(np.floor((index * len(GRADES)).round(6)) + 1, len(GRADES)), given)


def labelled_records(
    fleet: Fleet, imputer: Imputer, kind: ModelKind, window_days: int, limits: Limits | None = None
) -> Labelled:
    """In order of date and then unit. A record needs a test result for one of the model's own inputs."""
    grade, index = given_grades(fleet, kind), fleet.column(f"{kind}_index")
    ids = fleet.units["unit_id"].to_numpy(str)
    rows = np.flatnonzero(~np.isnan(grade))
    rows = rows[np.lexsort((ids[fleet.unit[rows]], fleet.day[rows]))][-MOST_RECORDS:]

    then = with_winding_results(without_cleared_gases(fleet.at_rows(rows)))
    state = current_state(then, window_days)
    worst_furan = examine(then, state, limits or load_limits(None)).worst_furan
    names = columns((*INPUTS[kind], *other_inputs(kind)))
    model_state, belief = believe(then, state, imputer, names, window_days)
    drawn = belief.draws(np.arange(len(rows)), names, INPUT_DRAWS)
    known = {name: model_state.value[name] for name in names}

    labels = ids[fleet.unit[rows]], fleet.day[rows], grade[rows].round().astype(int), index[rows]
    records = Labelled(kind, *labels, with_worst_furan(drawn, worst_furan), known)
    tested = ~np.isnan(records.measured([entry for entry in INPUTS[kind] if entry.name != "age"])).all(axis=0)
    return records[tested & (records.day - state.day <= OLDEST_EVIDENCE_DAYS)]
