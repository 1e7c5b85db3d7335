"""The results that a block gave and that were not loaded, so that none of them passes for good news."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.fleet import Bools, Floats
from thi_platform.domain.measurements import CATALOGUE, TEST_PANELS
from thi_platform.domain.unread import Unread
from thi_platform.errors import ThiError
from thi_platform.intake.blocks import Cells, as_typed, filled, matching
from thi_platform.intake.numbers import UNREADABLE, MarkFinder
from thi_platform.intake.results import read_block
from thi_platform.intake.rows import Result, Rows
from thi_platform.intake.validation import LONGEST_ID, possible

UNREAD = pa.schema(
    {
        "unit_id": pa.string(),
        # NULL if the row has no possible date.
        "sampled_on": pa.date32(),
        "component": pa.string(),
        "measurement": pa.string(),
        "value": pa.float64(),
        "raw_text": pa.string(),
        "why": pa.string(),
        "source_row": pa.int32(),
    }
)
_LONGEST_TEXT = 40
_OVER_RANGE = (
    r"(?i)^\s*[>≥＞]|^\+{2,}$|^(o\.?[rl]\.?|o/[rl]|ovr|over|high|hi|max|adl|aql|uloq)$"
    r"|over.?(range|load|flow|scale|limit)|超量程|超限|超出"
    r"|(out.?of|above|beyond|off).?(the.)?(range|scale|limit|max|calib)|exceed|satur|too.high|very.high"
    r"|fuera de (rango|escala)|fora d[ae] (faixa|escala)|hors (gamme|[ée]chelle)|fuori scala|[üu]berschr"
)


def unread_results(
    rows: Rows,
    measured: dict[str, Result],
    as_read: dict[str, Floats],
    days: Floats,
    component: Cells,
    flagged: Bools,
    find_mark: MarkFinder,
) -> pa.Table:
    """Call it once the block is validated. `as_read` is `measured` as it was before that."""
    if not (rows.refused or rows.values_set_aside):
        return UNREAD.empty_table()
    is_refused, given = rows.was_refused, {name: Result(as_read[name], measured[name].column) for name in measured}
    for name, result in _of_rows_never_read(rows, as_read, find_mark).items():
        known = given.setdefault(name, result)
        known.numbers = np.where(np.isnan(known.numbers), result.numbers, known.numbers)
    is_named = filled(rows.unit_ids) & (pc.utf8_length(rows.unit_ids).to_numpy() <= LONGEST_ID)
    unit_ids = pc.fill_null_forward(pc.if_else(is_named, rows.unit_ids, None))
    dates = possible("sampled_on")
    is_dated = (days >= (dates.low or 0)) & (days <= (dates.high or 0))
    tables = [UNREAD.empty_table()]
    for name, result in given.items():
        if name not in CATALOGUE or CATALOGUE[name].panel not in TEST_PANELS:
            continue
        was_set_aside = np.zeros_like(is_refused)
        if name in measured:
            was_set_aside = np.isnan(measured[name].numbers) & ~np.isnan(as_read[name])
        at = np.flatnonzero(~np.isnan(result.numbers) & (is_refused | was_set_aside & rows.live) & ~flagged)
        if not len(at):
            continue
        values, texts = result.numbers[at], as_typed(rows.block.column(result.column).take(at))
        whys = {
            Unread.OVER_RANGE: (values == UNREADABLE) & matching(texts, _OVER_RANGE),
            Unread.UNREADABLE: values == UNREADABLE,
            Unread.PLACEHOLDER: was_set_aside[at] & (values == 0),
            Unread.IMPOSSIBLE: was_set_aside[at],
            Unread.NO_UNIT: ~is_named[at],
        }
        columns = {
            "unit_id": unit_ids.take(at),
            "sampled_on": pa.array(np.nan_to_num(days[at]).astype(np.int32), mask=~is_dated[at]).cast(pa.date32()),
            "component": component.take(at),
            "measurement": pa.repeat(name, len(at)),
            "value": pa.array(values, mask=~np.isfinite(values)),
            "raw_text": pc.utf8_slice_codeunits(texts, 0, _LONGEST_TEXT),
            "why": np.select(list(whys.values()), list(whys), Unread.REFUSED),
            "source_row": rows.block.numbers[at],
        }
        tables.append(pa.table(columns, schema=UNREAD))
    found = pa.concat_tables(tables)
    return found.filter(found["unit_id"].is_valid())


def _of_rows_never_read(rows: Rows, as_read: dict[str, Floats], find_mark: MarkFinder) -> dict[str, Result]:
    """Rows that were refused for their shape. Their values may be under the wrong headers, or may not."""
    again = Rows(rows.block, rows.layout, rows.sheet)
    again.live = np.all([rows.was_refused, *map(np.isnan, as_read.values())], axis=0)
    if again.live.any():
        with suppress(ThiError):
            return read_block(again, find_mark, refuse_rows=True)
    return {}
