"""The models' inputs, each on a severity scale that needs no fitted range: 0 is as new, 1 is at its limit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thi_platform.domain.paper import polymerisation

Singles = NDArray[np.float32]

NEW_PAPER_DP = 1000
END_OF_LIFE_DP = 200


@dataclass(frozen=True)
class Linear:
    """From `new` to `limit`, and on at the same rate. Better than new counts as new."""

    new: float
    limit: float

    def __call__(self, value: Singles) -> Singles:
        return np.maximum((value - self.new) * (1 / (self.limit - self.new)), 0)


@dataclass(frozen=True)
class Logarithmic:
    """log2(1 + value / limit): 2 at three times the limit, 3 at seven times."""

    limit: float

    def __call__(self, value: Singles) -> Singles:
        return np.log2(np.maximum(value * (1 / self.limit) + 1, 1))


@dataclass(frozen=True)
class Reciprocal:
    """log2(1 + limit / value), for resistances. A dead short counts as a thousandth of the limit."""

    limit: float

    def __call__(self, value: Singles) -> Singles:
        return np.log2(1 + self.limit / np.maximum(value, self.limit / 1000))


@dataclass(frozen=True)
class PaperLife:
    """The share of the paper's life that is spent.

    Chendong's equation gives the degree of polymerisation (DP) from furan. Cellulose chains break at a steady rate, so
    1/DP rises in step with thermal age (Ekenstam). Past the end of life the scale follows its tangent.
    """

    def __call__(self, value: Singles) -> Singles:
        dp = np.minimum(polymerisation(value, lowest=-np.inf), NEW_PAPER_DP)
        within_life = np.maximum(dp, END_OF_LIFE_DP)
        scissions = 1 / within_life - 1 / NEW_PAPER_DP + (within_life - dp) * END_OF_LIFE_DP**-2
        return scissions * (1 / (1 / END_OF_LIFE_DP - 1 / NEW_PAPER_DP))


Scale = Callable[[Singles], Singles]


@dataclass(frozen=True)
class ModelInput:
    name: str
    title: str
    sources: Mapping[str, Scale]
    """The measurements that can supply it, each with its own scale. The worst one counts."""
    weight: float
    """Prior belief: the grades that it adds at severity 1, on a unit that is otherwise new. 0 leaves it to labels."""
    onset: float = 0.5
    """Prior belief: the severity up to which it is normal, and adds little."""


def _verdict(name: str, title: str, weight: float, **readings: Scale) -> ModelInput:
    return ModelInput(name, title, {f"{name}_verdict": Linear(0, 2), **readings}, weight, onset=0.2)


def _gas(name: str, title: str, limit: float, weight: float = 1.0) -> ModelInput:
    return ModelInput(name, title, {f"{name}_ppm": Logarithmic(limit)}, weight)


# Oil can be treated and paper cannot. One poor oil test makes a unit good, two moderate, and spent paper very bad.
_OIL = 1.25
_WATER = ModelInput("water", "water", {"water_ppm": Logarithmic(40)}, _OIL)
_BREAKDOWN = ModelInput(
    "breakdown",
    "breakdown voltage",
    {
        "bdv_kv": Linear(70, 30),
        "bdv_iec60156_kv": Linear(70, 30),
        "bdv_d877_kv": Linear(45, 26),
        "bdv_d1816_1mm_kv": Linear(40, 23),
        "bdv_d1816_2mm_kv": Linear(60, 34),
    },
    _OIL,
)
_LOSS_LIMITS = {"df_pct": 1, "df_25c_pct": 1, "df_90c_pct": 20, "df_100c_pct": 20}

_AGEING = (
    _WATER,
    ModelInput("acidity", "acidity", {"acidity_mgkoh_g": Logarithmic(0.3)}, _OIL),
    _BREAKDOWN,
    ModelInput("loss", "dissipation factor", {name: Logarithmic(at) for name, at in _LOSS_LIMITS.items()}, _OIL),
    _gas("tdcg", "TDCG", 720, weight=_OIL),
    ModelInput("furan", "furan", {"furan_ppm": PaperLife()}, 3.5),
)
# Ageing starts on the first day, so no severity is too small to count.
AGEING = tuple(replace(entry, onset=0) for entry in _AGEING)

# Stored models rely on this order.
CONDITION = (
    _WATER,
    ModelInput("bushing_ct", "bushing CT insulation resistance", {"bushing_ct_resistance_mohm": Reciprocal(2)}, 1.0),
    _verdict("coil_displacement", "coil displacement", 3.0),
    _verdict("winding_insulation", "winding insulation", 3.0),
    _verdict("sfra", "SFRA", 3.0, sfra_r_low=Linear(2, 1), sfra_r_mid=Linear(1, 0.6), sfra_r_high=Linear(1, 0.2)),
    ModelInput("winding_power_factor", "winding power factor", {"winding_pf_pct": Logarithmic(1)}, 2.0),
    ModelInput(
        "excitation_and_impedance",
        "excitation current and impedance",
        {"excitation_deviation_pct": Logarithmic(10), "impedance_deviation_pct": Logarithmic(3)},
        2.0,
    ),
    _verdict("angular_displacement", "angular displacement", 2.0),
    ModelInput("turns_ratio", "turns ratio", {"turns_ratio_deviation_pct": Logarithmic(0.5)}, 2.0),
    _gas("h2", "H2", 100),
    _gas("c2h2", "C2H2", 2),
    _gas("c2h4", "C2H4", 50),
    _gas("ch4", "CH4", 120),
    _gas("c2h6", "C2H6", 65, weight=0.6),
    _gas("tdcg", "TDCG", 720, weight=0.6),
    ModelInput("tdcg_rate", "TDCG rate", {"tdcg_rate_ppm_day": Logarithmic(10)}, 1.0),
    _verdict("partial_discharge", "partial discharge", 3.0),
    _verdict("insulator_damage", "insulator damage", 2.0),
    _verdict("degradation", "degradation", 2.0),
    ModelInput("age", "age", {"age_years": Linear(0, 40)}, 0.5),
    _BREAKDOWN,
    ModelInput(
        "insulation_resistance",
        "insulation resistance",
        {"insulation_resistance_mohm": Reciprocal(100), "polarisation_index": Linear(2, 1)},
        1.0,
    ),
)

INPUTS: dict[str, tuple[ModelInput, ...]] = {"ageing": AGEING, "condition": CONDITION}


def columns(inputs: Sequence[ModelInput]) -> tuple[str, ...]:
    """Every measurement that can supply one of these inputs."""
    return tuple(dict.fromkeys(name for entry in inputs for name in entry.sources))


def severities(inputs: Sequence[ModelInput], values: Mapping[str, NDArray[Any]]) -> Singles:
    """(inputs, *shape), where `values` broadcast to `shape`: usually (rows, draws). NaN where no source has a value."""
    shape = np.broadcast_shapes(*(np.shape(column) for column in values.values()))
    result = np.empty((len(inputs), *shape), np.float32)
    for position, entry in enumerate(inputs):
        given = ((scale, values[name]) for name, scale in entry.sources.items() if name in values)
        scaled = [scale(np.asarray(column, np.float32)) for scale, column in given if not _blank(column)]
        result[position] = reduce(np.fmax, scaled) if scaled else np.nan
    return result


def _blank(column: NDArray[Any]) -> bool:
    """Most methods of a test are never used. A row's draws are all NaN or none is, so the first one tells."""
    return bool(np.isnan(column[:, 0] if np.ndim(column) == 2 else column).all())
