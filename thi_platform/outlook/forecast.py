"""Each unit's outlook, with what drives it."""

import numpy as np
import pandas as pd

from thi_platform.domain.findings import Texts
from thi_platform.domain.fleet import Fleet, Floats
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.outlook.cases import HORIZON_YEARS
from thi_platform.outlook.history import GASES, LIMITS, History
from thi_platform.outlook.model import Forecaster
from thi_platform.wording.phrases import amounts, choose, dates, each, joined

DECIMALS = 4
# A gas is named from this fraction of its limit, now or in the past; a second one only with this share of the hazard.
_NAMED_FROM, _LEAST_SHARE = 0.2, 0.2
# On the model's scale: about half as much again.
_NOTABLE_CHANGE = 0.4
_QUIET = "No fault gas is near its fault level."


def forecast(fleet: Fleet, model: Forecaster) -> pd.DataFrame:
    """One row for each unit of the fleet. It depends on no other unit, and on no date but those of the samples."""
    history = History.of(fleet)
    chances = model.predict(history).round(DECIMALS)
    columns = {f"p_gas_fault_{years}y": chance for years, chance in zip(HORIZON_YEARS, chances, strict=True)}
    drivers = _drivers(history, model.hazards(history)[-1])
    known = {"gap_days": history.gap_days, "nearness": history.nearness}
    return pd.DataFrame(columns | known | {"drivers": drivers})


def _drivers(history: History, hazards: Floats) -> Texts:
    """'C2H2 6 ppm is 67% of the fault level of 9 ppm, up from 1 ppm on 2015-03-02.', the weightiest gas first."""
    share = hazards / hazards.sum(axis=1, keepdims=True)
    telling = (history.highest_ppm > LIMITS * _NAMED_FROM) | (history.rise > 2 * _NOTABLE_CHANGE)
    named = np.where(history.is_fault[:, None], history.newest_ppm > LIMITS, telling & (share >= _LEAST_SHARE))
    named |= np.isnan(history.newest_ppm) & ~history.is_fault[:, None]
    texts = np.full(named.shape, "", object)
    for position in range(len(GASES)):
        texts[named[:, position], position] = _about(history[named[:, position]], position)
    order = np.lexsort((-share, np.isnan(history.newest_ppm)))
    unit, place = np.nonzero(np.take_along_axis(named, order, axis=1))
    drivers = joined(len(history), unit, texts[unit, order[unit, place]], " ")
    drivers[history.is_fault] = "The newest sample is a gas fault already. " + drivers[history.is_fault]
    drivers[drivers == ""] = _QUIET
    return drivers


def _about(history: History, position: int) -> Texts:
    gas, limit = GASES[position], LIMITS[position]
    title, ppm, highest = CATALOGUE[gas].title, history.newest_ppm[:, position], history.highest_ppm[:, position]
    percent = np.where(ppm > limit, -1, np.nan_to_num(ppm / limit * 100).round())
    text = amounts(gas, np.nan_to_num(ppm), f"{title} ")
    text += each(percent, lambda n: f" is {'past' if n < 0 else f'{n:.0f}% of'} the fault level of {limit:g} ppm")
    risen = history.rise[:, position] > _NOTABLE_CHANGE
    text[risen] += amounts(gas, history.earlier_ppm[risen, position], ", up from ")
    text[risen] += dates(history.earlier_day[risen, position], " on ")
    fallen = highest > np.maximum(ppm * np.exp(_NOTABLE_CHANGE), limit * _NAMED_FROM)
    text[fallen] += amounts(gas, highest[fallen], ", and has been as high as ")
    text += choose(
        [".", ", with no result a month older to show a trend."], np.isnan(history.earlier_ppm[:, position]) & ~fallen
    )
    text[np.isnan(ppm)] = f"{title} was not measured, and is taken to be typical."
    return text
