"""The `action` of units and components: the work list's sampling and treatments, and the findings' advice."""

import numpy as np
import pandas as pd

from thi_platform.domain.components import MAIN_TANK, ComponentKind, kind_of
from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.tasks import LOW, Task
from thi_platform.wording.components import TAP_CHANGER_ORDERS
from thi_platform.wording.phrases import each, joined, or_null
from thi_platform.wording.tasks import FIRST_SAMPLE, ORDERS, within


def orders_of(tasks: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """The tasks that an action states, with their `days` and `text`. Bushings and windings wait for an outage."""
    taps = [name for name in tasks["component"].cat.categories if kind_of(name) is ComponentKind.TAP_CHANGER]
    stated = tasks[(tasks["urgency"] >= LOW) & tasks["component"].isin([MAIN_TANK, *taps]) & tasks["task"].isin(ORDERS)]
    task, component = stated["task"].to_numpy(object), stated["component"].to_numpy(object)
    days, is_tap = (stated["due_on"] - stated["since"]).dt.days.to_numpy(), component != MAIN_TANK
    text = each(task, ORDERS.__getitem__)
    text[is_tap] = [TAP_CHANGER_ORDERS[task[i]].format(component[i]) for i in np.flatnonzero(is_tap)]
    text += each(days, lambda allowed: f" {within(allowed)}.")
    text[(task == Task.SAMPLE_GAS) & ~is_tap & scores["last_gas_on"].isna().to_numpy()[stated.index]] = FIRST_SAMPLE
    return stated[["urgency"]].assign(component=component, days=days, text=text)


def unit_actions(orders: pd.DataFrame, scores: pd.DataFrame) -> pd.api.extensions.ExtensionArray:
    return _around(orders, orders.index.to_numpy(), scores["action"], scores["limits_grade"].to_numpy())


def component_actions(orders: pd.DataFrame, components: pd.DataFrame) -> pd.DataFrame:
    """`components`, which is indexed by the unit's position, with each one's orders added to its action."""
    if components.empty:
        return components
    keys, wanted = (pd.MultiIndex.from_arrays([rows.index, rows["component"]]) for rows in (components, orders))
    row = keys.get_indexer(wanted)
    grade = components["grade"].to_numpy(float)
    return components.assign(action=_around(orders[row >= 0], row[row >= 0], components["action"], grade))


def _around(orders: pd.DataFrame, row: Ints, advice: pd.Series, floor: Floats) -> pd.api.extensions.ExtensionArray:
    """Advice is as urgent as its floor, and follows the orders that are as urgent as that. `row` places each order."""
    advised = np.flatnonzero(advice.notna())
    row, days = np.append(row, advised), np.append(orders["days"], np.full(len(advised), np.inf))
    order = np.lexsort((days, -np.append(orders["urgency"], floor[advised] - 1), row))
    texts = np.append(orders["text"].to_numpy(object), advice.to_numpy(object)[advised])
    return or_null(joined(len(advice), row[order], texts[order], " "))
