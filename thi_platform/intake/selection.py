"""Which rows are from a transformer, and from which."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.fleet import Bools
from thi_platform.errors import ThiError
from thi_platform.intake.apparatus import apparatus_named
from thi_platform.intake.blocks import Cells, as_typed, filled, matching, translated
from thi_platform.intake.component_rows import name_bushings, name_components
from thi_platform.intake.lexicon import WEAK
from thi_platform.intake.rows import Rows
from thi_platform.intake.spelling import quoted, squashed
from thi_platform.intake.toa4 import is_toa4
from thi_platform.intake.words import TAP_CHANGER

_NO_ID = r"(?i)^(-+|\?+|#?n/a|nan|null|none|unknown|#ref!)$"


def refuse_misshapen(rows: Rows) -> None:
    """In delimited text, a separator too many or a file cut short puts values under the wrong headers."""
    block, width = rows.block, rows.layout.width
    if not block.is_delimited:
        return
    usual = np.median(block.widths)
    rows.refuse(
        (block.extents > width) | (block.widths > max(width, usual)),
        "It has more cells than the header. Put quotes round any value that holds the separator.",
    )
    rows.refuse(
        (block.numbers == block.unfinished)
        & (block.widths < min(width, max(usual, block.widths[:-1].min(initial=width))))
        & (block.extents > 2),
        "The file ends in the middle of this row. Copy it again.",
    )


def refuse_short(rows: Rows, dated: Bools) -> None:
    """Where the other rows write out their empty last cells, a short row has lost a separator somewhere."""
    block, width = rows.block, rows.layout.width
    is_whole = block.widths >= width
    if block.is_delimited and is_whole.mean() > 0.5 and (is_whole & (block.extents < len(rows.layout.headers))).any():
        cause = "It has fewer cells than the other rows, so its values may be under the wrong headers. Fill it out."
        rows.refuse(dated & (block.widths < len(rows.layout.headers)), cause)


def select(rows: Rows) -> None:
    layout = rows.layout
    for name, texts in layout.profile.skip.items():
        rows.leave_out(_holds(rows, name, texts), "left out by the profile")
    for name, texts in layout.profile.keep.items():
        rows.leave_out(~_holds(rows, name, texts), "left out by the profile")
    name_bushings(rows)
    vouched_for = {layout.column_named(name) for name in layout.profile.keep}
    for index, meaning in enumerate(layout.meanings):
        if meaning.target in ("apparatus", "compartment") and index not in vouched_for:
            kinds = translated(rows.block.column(index), apparatus_named, object)
            kinds = np.where(name_components(rows, index, kinds), "component", kinds)
            rows.leave_out(kinds == "other", "not a transformer or a part of one")
            if meaning.target == "apparatus" and meaning.rank < WEAK:
                line = f"{quoted(meaning.header)} = [...]"
                cause = (
                    f"This may not be a transformer. List the types with {line} under [keep] or [skip] in a profile."
                )
                rows.refuse(kinds == "unknown", cause, index)


def check_no_tap_changer_section(rows: Rows, dated: Bools) -> None:
    """A heading such as "LTC samples" inside a table does not say where its section ends."""
    block, results = rows.block, np.flatnonzero(dated & rows.live)
    if not len(results) or rows.layout.place.keys() & {"apparatus", "compartment"} or rows.layout.profile.component:
        return
    for at in np.flatnonzero(~dated[: results[-1]] & (block.extents[: results[-1]] <= 2)).tolist():
        if re.match(TAP_CHANGER, heading := " ".join(block.row(at)).strip(" :")):
            raise ThiError(
                f"The rows under {quoted(heading)}, in row {block.numbers[at]}, may be a tap changer's. Remove them, "
                "or add a Compartment column that says which they are."
            )


def _holds(rows: Rows, name: str, texts: list[str | int] | str | int) -> Bools:
    wanted = {squashed(str(text)) for text in (texts if isinstance(texts, list) else [texts])}
    cells = as_typed(rows.block.column(rows.layout.column_named(name)))
    return translated(cells, lambda text: squashed(text) in wanted, bool)


def unit_ids(rows: Rows) -> tuple[Cells, list[str]]:
    """Each row's id, '' where it names no unit, and those of the ids that are only serial numbers."""
    layout = rows.layout
    pieces = layout.id_pieces()
    if len(pieces) > 1:
        return _from_template(rows, pieces), []
    ids = _as_ids(rows.cells("unit_id"), layout.profile.strip_zeros)
    if "unit_id" not in layout.place and pieces[0]:
        return pa.repeat(pieces[0].strip(), len(ids)), []
    if "unit_id" not in layout.place or is_toa4(layout.headers):
        serials, has_id = _as_ids(rows.cells("serial_number"), strip_zeros=False), filled(ids)
        return pc.if_else(has_id, ids, serials), pc.unique(serials.filter(filled(serials) & ~has_id)).to_pylist()
    return ids, []


def _as_ids(cells: Cells, strip_zeros: bool) -> Cells:
    encoded = cells.dictionary_encode()
    ids = pc.replace_substring_regex(as_typed(encoded.dictionary), r"[\s\x{a0}]+", " ")
    if not pc.all(pc.string_is_ascii(ids)).as_py():
        # One system writes ü as one character, and another as two.
        ids = pa.array([unicodedata.normalize("NFC", text) for text in ids.to_pylist()], pa.string())
    if strip_zeros:
        ids = pc.replace_substring_regex(ids, r"^0+(.)", r"\1")
    return pc.if_else(matching(ids, _NO_ID), "", ids).take(encoded.indices)


def _from_template(rows: Rows, pieces: list[str]) -> Cells:
    count, layout = len(rows.block), rows.layout
    given = {"row": pa.array(rows.block.numbers).cast(pa.string()), "sheet": pa.repeat(rows.sheet or "", count)}
    parts = [
        given[name]
        if name in given
        else _as_ids(rows.block.column(layout.column_named(name)), layout.profile.strip_zeros)
        for name in pieces[1::2]
    ]
    joined = pc.binary_join_element_wise(*(parts[at // 2] if at % 2 else piece for at, piece in enumerate(pieces)), "")
    return pc.if_else(np.logical_and.reduce([filled(part) for part in parts]), joined, "")
