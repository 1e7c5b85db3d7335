import numpy as np
import pandas as pd

from thi_platform.store.bulk import read_sparse, write_frame


def test_sparse_floats_come_back_bit_for_bit(db):
    rng = np.random.default_rng(0)
    values = rng.choice([np.nan, 0.0, -1.5, 1e300, 5e-324], (500, 4))
    values[:, 2] = values[20:, 1] = np.nan
    frame = pd.DataFrame(values, columns=list("abcd")).assign(key=np.arange(500, dtype=np.int32))
    db.execute("CREATE TABLE floats (key integer, a float8, b float8, c float8, d float8)")
    assert read_sparse(db, "key", list("abcd"), "floats", None).empty
    write_frame(db, "floats", frame)
    found = read_sparse(db, "key", list("abcd"), "floats", None)
    assert found.sort_values("key", ignore_index=True).equals(frame[["key", "a", "b", "d"]])
