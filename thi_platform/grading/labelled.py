"""Graded records: each label joined to its unit's state on the label's own date."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from thi_platform.artefacts import ModelKind
from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints
from thi_platform.domain.grades import GRADES
from thi_platform.domain.state import current_state
from thi_platform.grading.inputs import INPUTS, Singles, columns, severities, typical_slopes
from thi_platform.grading.kernel import Posterior
from thi_platform.grading.layout import Head
from thi_platform.grading.observations import Observations
from thi_platform.grading.thinning import STORED_DRAWS
from thi_platform.imputation.imputer import Imputer
from thi_platform.standards.findings import examine
from thi_platform.standards.limits import load_limits

INPUT_DRAWS = 64
MOST_RECORDS = 4000
"""The newest are kept. More would cost minutes, and change little."""
OLDEST_EVIDENCE_DAYS = 730
"""A label with no sample in the two years before it was not based on these inputs."""
_HOLDOUT_ONE_IN = 5


@dataclass(frozen=True)
class Labelled:
    kind: ModelKind
    unit_id: NDArray[Any]
    grade: Ints
    index: Floats
    """NaN where there is only a grade."""
    draws: Singles
    """(inputs, records, INPUT_DRAWS) severities. They vary along the last axis where an input is imputed."""
    measured: Singles
    """(inputs, records) severities, NaN where an input is imputed."""

    def __len__(self) -> int:
        return len(self.grade)

    def __getitem__(self, records: Ints | Bools) -> Self:
        labels = {name: getattr(self, name)[records] for name in ("unit_id", "grade", "index")}
        return replace(self, **labels, draws=self.draws[:, records], measured=self.measured[:, records])

    @property
    def data_hash(self) -> str:
        """Of the labels and the measured inputs, so a retrained imputer does not change it."""
        numbers = np.nan_to_num(np.vstack([self.grade, self.index, self.measured]), nan=-1).round(4)
        return hashlib.sha256("\0".join(self.unit_id).encode() + numbers.tobytes()).hexdigest()[:16]

    @property
    def held_out(self) -> Bools:
        """A fifth of the units, by a hash of the id. The same units are held out of every retraining."""
        digests = (hashlib.sha256(name.encode()).digest() for name in self.unit_id)
        return np.array([int.from_bytes(digest[:8]) % _HOLDOUT_ONE_IN == 0 for digest in digests], bool)

    @property
    def severity(self) -> Floats:
        """(inputs, records) with each imputed input at its mean."""
        return self.draws.mean(axis=2, dtype=float)

    def probabilities(self, posterior: Posterior) -> Floats:
        """(records, 5) as a night would give them, with the doubt about imputed inputs."""
        repeats = -(-STORED_DRAWS // INPUT_DRAWS)
        return posterior.probabilities(np.tile(self.draws, repeats), repeats * INPUT_DRAWS)

    def observations(self, head: Head) -> Observations:
        """A softmax has no place for an index, and would lose its share to the wide part for want of one."""
        doubt = np.tensordot(typical_slopes(INPUTS[self.kind]), self.draws, axes=1).var(axis=1)
        return Observations.of(self.severity, self.grade, self.index if head == "monotone" else np.nan, doubt=doubt)


def given_grades(fleet: Fleet, kind: str) -> Floats:
    """(rows,) NaN where there is no label. An index without a grade gives the grade of its fifth."""
    index, given = fleet.column(f"{kind}_index"), fleet.column(f"{kind}_grade")
    return np.where(np.isnan(given), np.minimum(np.floor((index * len(GRADES)).round(6)) + 1, len(GRADES)), given)


def labelled_records(fleet: Fleet, imputer: Imputer, kind: ModelKind, window_days: int) -> Labelled:
    """In order of date and then unit. A record needs at least one measured input; the rest are imputed."""
    grade, index = given_grades(fleet, kind), fleet.column(f"{kind}_index")
    ids = fleet.units["unit_id"].to_numpy(str)
    rows = np.flatnonzero(~np.isnan(grade))
    rows = rows[np.lexsort((ids[fleet.unit[rows]], fleet.day[rows]))][-MOST_RECORDS:]

    inputs, names = INPUTS[kind], columns(INPUTS[kind])
    then = fleet.at_rows(rows)
    state = current_state(then, window_days)
    values = imputer.impute(then, state, names).draws(np.arange(len(rows)), names, INPUT_DRAWS)
    if "furan_ppm" in values:
        # As at night: new oil removes furans and does not renew the paper.
        worst = examine(then, state, load_limits(None)).worst_furan
        values["furan_ppm"] = np.fmax(values["furan_ppm"], worst[:, None])
    draws = np.broadcast_to(severities(inputs, values), (len(inputs), len(rows), INPUT_DRAWS))
    measured = severities(inputs, {name: state.value[name] for name in names})

    tested = ~np.isnan(measured[[entry.name != "age" for entry in inputs]]).all(axis=0)
    records = Labelled(kind, ids[fleet.unit[rows]], grade[rows].round().astype(int), index[rows], draws, measured)
    return records[tested & (fleet.day[rows] - state.day <= OLDEST_EVIDENCE_DAYS)]
