"""Keeping each unit's risk in step with its grade, the calendar year and the costs file."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import msgspec
import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Fleet, Ints
from thi_platform.errors import InvalidError, NotFoundError
from thi_platform.hosting.database import connect
from thi_platform.planning.costs import Costs, load_costs
from thi_platform.planning.inputs import inputs_of
from thi_platform.planning.risk import Risk, major_failure_scale
from thi_platform.settings import Settings
from thi_platform.store import risks
from thi_platform.store.batches import batches
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import read_fleet
from thi_platform.store.results import read_previous
from thi_platform.store.runs import read_published
from thi_platform.store.units import unit_key


def costs_for_a_run(db: Connection, settings: Settings) -> Costs:
    """A slip in the costs file must not hold up grades and alerts. The last good costs stand, and `check` fails."""
    try:
        return load_costs(settings.costs_file)
    except InvalidError:
        return published_costs(db) or load_costs()


def published_costs(db: Connection) -> Costs | None:
    basis = risks.read_basis(db)
    return msgspec.json.decode(basis.costs, type=Costs) if basis else None


def risk_of(fleet: Fleet, scores: pd.DataFrame, as_of: date, costs: Costs) -> Risk:
    return Risk(inputs_of(fleet, as_of.year), scores["grade"].to_numpy(float, na_value=np.nan), costs)


def risk_rows(fleet: Fleet, scores: pd.DataFrame, as_of: date, costs: Costs) -> pd.DataFrame:
    return risk_of(fleet, scores, as_of, costs).rows(scores["in_service"].to_numpy(bool, na_value=False))


def graded_batches(db: Connection, as_of: date, keys: Ints) -> Iterator[tuple[Fleet, pd.DataFrame]]:
    """These units' records, each batch with its published scores."""
    for batch in batches(db, keys):
        fleet = read_fleet(db, as_of, batch)
        yield fleet, read_previous(db, fleet.units["unit_key"].to_numpy(), ("grade", "in_service", "override_id"))


@dataclass(frozen=True)
class Restatement:
    """A run's work on the risks, beyond those of the units that it scored."""

    run_id: int
    as_of: date
    costs: Costs

    def prepare(self, db: Connection) -> bool:
        """In a new year, or at new prices, writes every other unit's risk too, out of sight. Says whether it did."""
        basis, before = risks.read_basis(db), published_costs(db)
        prices = (self.as_of.year, self.costs.price_factor, self.costs.classes)
        if basis and before and (basis.year, before.price_factor, before.classes) == prices:
            return False
        for fleet, scores in graded_batches(db, self.as_of, risks.keys_left_by(db, self.run_id)):
            rows = risk_rows(fleet, scores, self.as_of, self.costs)
            risks.write_risks(db, self.run_id, rows.assign(unit_key=fleet.units["unit_key"]))
        return True

    def publish(self, db: Connection, is_whole: bool) -> None:
        """Call it in the transaction that has just published the run."""
        if is_whole:
            risks.delete_earlier(db, self.run_id)
        scale = major_failure_scale(self.costs.base_rate, *risks.sum_in_service(db))
        risks.write_basis(db, self.as_of, msgspec.json.encode(self.costs).decode(), self.costs.currency, scale)


def audit(settings: Settings, unit_id: str) -> Risk:
    """One unit's calculation, done again from its records with the published date, grade and costs."""
    with connect(settings) as db:
        key, published, costs = unit_key(db, unit_id), read_published(db), published_costs(db)
        if not published or not costs:
            raise NotFoundError("grade", f"Unit {unit_id!r} has no risk yet.")
        return risk_of(*next(graded_batches(db, published.as_of, np.array([key]))), published.as_of, costs)
