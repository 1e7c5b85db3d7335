"""Whether the ids name one unit each. Taken for one unit, a healthy one's sample would clear a faulty one's alert."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.intake.blocks import Cells, filled, matching
from thi_platform.intake.component_rows import is_main_tank
from thi_platform.intake.headers import recognise
from thi_platform.intake.lexicon import MAPPED, WEAK
from thi_platform.intake.omissions import dangerous
from thi_platform.intake.profile import IGNORE, line_for
from thi_platform.intake.questions import Line, Question, UnansweredError, which_column
from thi_platform.intake.rows import Result, Rows
from thi_platform.intake.spelling import quoted, squashed

# As often the number of a sample, or the name of whoever took it.
_VAGUE = ("id", "name", "codigo", "codice", "identifiant", "identificacion", "identificacao")
_TAG = r"(?i)^([a-z]*tr?f?|tx|xfmr|trafo|transformer)[ #_-]*\d{1,2}[a-z]?$"
_PHASE = ("phase", "fase", "fasa", "faz", "pha", "фаза", "相别")


def check_ids_are_distinct(rows: Rows, measured: dict[str, Result]) -> None:
    """Many stations have a T1, and a column called "Unit" may hold the business unit."""
    layout = rows.layout
    if "unit_id" not in layout.place or len(layout.id_pieces()) > 1:
        return
    place = layout.place["unit_id"]
    header, witnesses = layout.headers[place], _witnesses(rows)
    gases = dangerous({name: result.numbers for name, result in measured.items()})
    is_dangerous = np.any([np.zeros_like(rows.live), *gases.values()], axis=0)
    for index in witnesses:
        cells, other = rows.block.column(index), layout.headers[index]
        pairs = pa.table({"id": rows.unit_ids, "other": pc.utf8_lower(cells), "at": np.arange(len(cells))})
        pairs = pairs.filter(rows.live & filled(cells) & is_main_tank(rows))
        ids, others = (pc.count_distinct(pairs[name]).as_py() for name in ("id", "other"))
        is_serial = index == layout.place.get("serial_number")
        if is_serial and layout.meanings[place].rank >= WEAK and ids == len(pairs) >= 1.5 * others > 0:
            doubt = f"differs in every row and {quoted(other)} does not, so it may number the samples"
            raise UnansweredError(which_column(header, doubt, IGNORE, "unit_id"))
        if ids == len(pairs):
            continue
        units = pairs.group_by("id", use_threads=False).aggregate(
            [("other", "count_distinct"), ("at", "max"), ("at", "count")]
        )
        shared = units.filter(pc.greater(units["other_count_distinct"], 1))
        both = f"{{{other}}} {{{header}}}"
        # A few units move, or have a mistyped serial number. Most of them do not.
        # Ids with one row show nothing either way. They are left out of the count only where dangerous gas is at stake.
        is_at_stake = is_dangerous[pairs.filter(pc.is_in(pairs["id"], shared["id"]))["at"].to_numpy()].any()
        if 2 * len(shared) > (units["at_count"].to_numpy() > is_at_stake).sum():
            doubt = (
                f"In {quoted(header)}, {quoted(shared['id'][0].as_py())}{' and other ids' * (len(shared) > 1)} "
                f"can be found with more than one {quoted(other)}, so an id may not name a single transformer."
            )
            choices = [Line("unit_id", both), Line(other, IGNORE, "columns")]
            if index != layout.place.get("station") and squashed(other) not in _PHASE:
                choices.insert(0, Line(header, IGNORE, "columns"))
            raise UnansweredError(Question(doubt, tuple(choices), header))
        last_rows = np.isin(np.arange(len(cells)), shared["at_max"].to_numpy())
        cause = (
            f"The id appears with more than one {quoted(other)}. If these are different transformers, put "
            f'unit_id = "{both}" in a profile.'
        )
        rows.note("unit", last_rows, cause, index)


def _witnesses(rows: Rows) -> list[int]:
    """The columns that should not vary within a unit: its serial number or else its station, and its other ids."""
    layout = rows.layout
    found = [layout.place[name] for name in ("serial_number", "station") if name in layout.place][:1]
    if layout.meanings[layout.place["unit_id"]].rank == MAPPED:
        return found
    return found + [
        index
        for index, meaning in enumerate(layout.meanings)
        if meaning.target is None
        and _tells_units_apart(meaning.header, rows.block.column(index), rows)
        and not line_for(layout.profile.columns, f"#{index + 1}", meaning.header)
    ]


def _tells_units_apart(header: str, cells: Cells, rows: Rows) -> bool:
    if squashed(header) in _PHASE:
        # Each phase of a bank has a tank of its own.
        return rows.layout.electrical is None
    if squashed(header) in _VAGUE:
        return bool(2 * matching(cells, _TAG).sum() > filled(cells).sum())
    return recognise(header).target == "unit_id"
