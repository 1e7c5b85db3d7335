"""How much of the fleet to read at once. Memory goes by samples, and a monitor has a hundred times as many as most."""

import os
from collections.abc import Iterator

import numpy as np

from thi_platform.domain.fleet import Ints
from thi_platform.store.bulk import read_arrow
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import AMONG_KEYS, Keys, among

# Each of a night's threads holds a batch, so more threads have smaller ones.
THREADS = min(os.cpu_count() or 1, 4)
BATCH_UNITS, BATCH_SAMPLES = 12_500, 320_000 // max(THREADS, 2)
TRAINING_SAMPLES = 400_000


def batches(db: Connection, keys: Keys, fewest: int = 1) -> Iterator[Ints]:
    """The sorted `keys` in even pieces, none much past BATCH_UNITS or BATCH_SAMPLES. No unit is split."""
    for piece in np.array_split(keys, max(-(-len(keys) // BATCH_UNITS), fewest)) if len(keys) else ():
        through = np.cumsum(_sample_counts(db, piece))
        count = -(-through[-1] // BATCH_SAMPLES)
        ends = np.searchsorted(through, np.arange(1, count) * through[-1] / max(count, 1), side="right")
        yield from (batch for batch in np.split(piece, ends) if len(batch))


def spread_unit_keys(db: Connection, most: int) -> Ints:
    """At most that many units, and about TRAINING_SAMPLES, in order.

    They are chosen by a hash of their ids, so that the choice hardly changes as a fleet grows.
    """
    query = "SELECT unit_key FROM thi_data.units WHERE listed ORDER BY md5(unit_id) LIMIT %(most)s"
    keys = read_arrow(db, query, {"most": most})["unit_key"].to_numpy()
    counts = _sample_counts(db, keys)
    return np.sort(keys[np.cumsum(counts) - counts < TRAINING_SAMPLES])


def _sample_counts(db: Connection, keys: Keys) -> Ints:
    """From the index alone, so excluded samples count too."""
    query = f"SELECT unit_key, count(*) FROM thi_data.samples WHERE superseded_at IS NULL AND {AMONG_KEYS} GROUP BY 1"
    counts = dict(db.execute(query, among(keys), prepare=False).fetchall())
    return np.array([counts.get(key, 0) for key in np.asarray(keys).tolist()], int)
