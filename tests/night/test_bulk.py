import numpy as np
import pandas as pd

from thi_platform.store.bulk import read_sparse, write_frame


def test_sparse_floats_come_back_bit_for_bit(db):
    rng = np.random.default_rng(0)
    # Among them are numbers whose halves look like an element's length.
    values = rng.choice([np.nan, 0.0, -1.5, 1e300, 8 * 5e-324, np.uint64(8 << 32).view(float)], (500, 4))
    values[:, 2] = np.nan
    frame = pd.DataFrame(values, columns=list("abcd")).assign(key=np.arange(500, dtype=np.int32))
    db.execute("CREATE TABLE floats (key integer, a float8, b float8, c float8, d float8)")
    assert read_sparse(db, "key", list("abcd"), "FROM floats", None).empty
    write_frame(db, "floats", frame)
    assert read_sparse(db, "key", list("abcd"), "FROM floats ORDER BY key", None).equals(frame[["key", "a", "b", "d"]])
