"""How good forecasts of a rare event were. `weight` counts each case that many times, for resampling."""

import numpy as np

from thi_platform.domain.fleet import Bools, Floats


class Ranking:
    """Cases from the highest score down. Those that tie share a place, so their order cannot matter."""

    def __init__(self, score: Floats, fault: Bools) -> None:
        self._place, self._fault = np.unique(-score, return_inverse=True)[1], fault

    def _down_to_each_place(self, weight: Floats | None) -> tuple[Floats, Floats]:
        weight = np.ones(len(self._fault)) if weight is None else weight
        cases, faults = (np.bincount(self._place, each).cumsum() for each in (weight, weight * self._fault))
        return np.append(0, cases), np.append(0, faults)

    def average_precision(self, weight: Floats | None = None) -> float:
        cases, faults = self._down_to_each_place(weight)
        return float(np.diff(faults) @ (faults / np.maximum(cases, 1))[1:] / faults[-1])

    def caught_in_top_tenth(self, weight: Floats | None = None) -> float:
        cases, faults = self._down_to_each_place(weight)
        return float(np.interp(cases[-1] / 10, cases, faults) / faults[-1])


def brier_skill(chance: Floats, fault: Bools, weight: Floats | None = None) -> float:
    """Against always giving the share of these very cases that were faults. 1 is perfect, and 0 is no better."""
    share = np.average(fault, weights=weight)
    return float(1 - np.average((chance - fault) ** 2, weights=weight) / (share * (1 - share)))


def log_loss(chance: Floats, fault: Bools) -> float:
    return float(-np.log(np.where(fault, chance, 1 - chance)).mean())
