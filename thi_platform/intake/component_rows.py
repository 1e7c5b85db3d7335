"""Which component each row of a block is from, and what such rows may say of the nameplate."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.components import MAIN_TANK, OPENINGS, ComponentKind
from thi_platform.domain.fleet import Bools
from thi_platform.domain.nameplate import NAMEPLATE
from thi_platform.intake.blocks import Cells, as_typed, filled, matching, translated
from thi_platform.intake.components import WINDING, component_named
from thi_platform.intake.headers import WEAK
from thi_platform.intake.layout import OWN_MODEL, OWN_TYPE
from thi_platform.intake.rows import LONGEST_QUOTE, Rows
from thi_platform.intake.spelling import squashed
from thi_platform.intake.words import choice_named

TYPE, MODEL = "tap_changer_type", "tap_changer_model"


def name_components(rows: Rows, index: int, kinds: np.ndarray) -> Bools:
    """Notes the components that a column names, and returns those rows. `kinds` is `apparatus_named` of its cells."""
    meaning, cells = rows.layout.meanings[index], rows.block.column(index)
    names = translated(cells, lambda text: component_named(text) or "", object)
    # A sampling point or a type may be any short code.
    is_named = (names != "") & ((kinds == "other") | ((kinds == "unknown") & (meaning.rank < WEAK)))
    if squashed(meaning.header) == "component":
        cause = "It names no component that thi knows, such as main tank, diverter, selector or bushing H1."
        rows.refuse((kinds == "unknown") & ~is_named & (rows.layout.electrical is None), cause, index)
    if meaning.target == "compartment" and meaning.rank < WEAK and rows.layout.profile.component:
        names, is_named = np.where(kinds == "transformer", MAIN_TANK, names), is_named | (kinds == "transformer")
    # "LTC" in one column does not undo "diverter" in another.
    is_vaguer = (names == "tap changer") & _is_tap_changer(rows.components)
    _note(rows, names, is_named & ~is_vaguer)
    return is_named


def name_bushings(rows: Rows) -> None:
    """Under the header Bushing, "H1" is enough."""
    for index, header in enumerate(rows.layout.headers):
        if squashed(header) in ("bushing", "bushingid", "bushingposition"):
            names = translated(rows.block.column(index), _bushing_in, object)
            _note(rows, names, names != "")


def _bushing_in(text: str) -> str:
    """An inspection sheet's "Bushing" holds a verdict."""
    is_short_code = len(squashed(text)) <= 3 and squashed(text) not in ("", "ok", "no", "yes", "bad", "na", "nok")
    return component_named(f"bushing {text}") or "" if is_short_code or component_named(text) else ""


def _note(rows: Rows, names: np.ndarray, where: Bools) -> None:
    # The windings stand in the main tank's oil. Their own readings are placed by `electrical_rows`.
    if (where := where & (names != WINDING)).any():
        rows.components = pc.if_else(where, pa.array(names, pa.string()), rows.components)


def _is_tap_changer(components: Cells) -> Bools:
    return matching(components, f"^({'|'.join(OPENINGS[ComponentKind.TAP_CHANGER])})")


def is_main_tank(rows: Rows) -> Bools:
    return pc.equal(rows.components, MAIN_TANK).to_numpy(zero_copy_only=False)


def of_the_right_component(rows: Rows, items: dict[str, pa.Array]) -> dict[str, pa.Array]:
    """A tap changer's maker, voltage and service state are not its transformer's. It gives only its own items."""
    if (is_unit := is_main_tank(rows)).all():
        return items
    items = {
        name: cells if name.startswith("tap_changer_") else pc.if_else(is_unit, cells, None)
        for name, cells in items.items()
    }
    is_own = _is_tap_changer(rows.components)
    model = pc.if_else(is_own, pc.utf8_slice_codeunits(_given(rows, OWN_MODEL), 0, LONGEST_QUOTE), None)
    model = items[MODEL] = pc.coalesce(items.get(MODEL, model), model)
    implied = pc.coalesce(*(_types_in(cells) for cells in (_given(rows, OWN_TYPE), model)))
    implied = pc.if_else(is_own, implied, None)
    types = pc.coalesce(items.get(TYPE, implied), implied)
    # The nameplate's type is that of the compartment that switches.
    is_idle = matching(rows.components, "^(selector|tap changer reactor)")
    is_swapped = matching(rows.components, "^diverter") & (types.to_numpy(False) == _type_in("selector"))
    return items | {TYPE: pc.if_else(is_idle | is_swapped, None, types)}


def _given(rows: Rows, target: str) -> pa.Array:
    cells = as_typed(rows.cells(target))
    return pc.if_else(filled(cells), cells, None)


def _types_in(cells: pa.Array) -> pa.Array:
    return pa.array(translated(cells.fill_null(""), _type_in, float), from_pandas=True)


def _type_in(text: str) -> float:
    found = choice_named(NAMEPLATE[TYPE], text) if text else None
    return np.nan if found is None else found
