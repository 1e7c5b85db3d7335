"""The scoring kernel: posterior draws and severities to cumulative grade probabilities."""

from dataclasses import dataclass, field

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.grading.elementary import half_turns, logistic
from thi_platform.grading.inputs import Singles
from thi_platform.grading.lanes import (
    LANES,
    REGISTERS,
    WIDTH,
    buffer,
    compiled,
    copy_register,
    fma,
    inlined,
    larger,
    load,
    parameter,
    smaller,
    store,
)
from thi_platform.grading.layout import CLASSES, DEEP_LINK, FUSION, NOISE, WIDE, WIDE_LINK, WIDTHS, Head, Layout, layout
from thi_platform.grading.network import INPUT, OUTPUT, forward, linear

CUTS = CLASSES - 1


@dataclass(frozen=True)
class Posterior:
    head: Head
    draws: Floats
    """(draws, parameters), as in layout.py."""
    ceiling: Singles
    """(inputs,) the network sees no severity above this. The wide part always sees the true one."""
    _packed: dict[int, Singles] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.draws.shape[1:] != (layout(len(self.ceiling), self.head).size,):
            raise ValueError(f"Draws of shape {self.draws.shape} do not fit a {self.head} head.")

    def cumulative(self, severities: Floats, count: int) -> Singles:
        """(4, rows, count) P(grade <= 1..4), from severities of shape (inputs, rows, count or 1).

        Input draw d meets posterior draw d, and the posterior draws are cycled if there are too few.
        Runs on one thread, without the GIL.
        """
        inputs, rows, given = severities.shape
        if inputs != len(self.ceiling) or given not in (1, count):
            raise ValueError(f"Expected shape ({len(self.ceiling)}, rows, {count} or 1), not {severities.shape}.")
        weights = self._weights(count)
        padded = len(weights) * WIDTH
        if given == 1:
            severities = np.repeat(severities, WIDTH, axis=2)
        elif padded > count:
            severities = np.pad(severities, ((0, 0), (0, 0), (0, padded - count)))
        result = np.empty((CUTS, rows, padded), np.float32)
        severities = np.require(severities, np.float32, ["C", "W"])
        ceiling = np.array(self.ceiling, np.float32)
        _score(weights, layout(inputs, self.head), ceiling, severities, buffer(INPUT + inputs, LANES), result)
        return result[:, :, :count]

    def probabilities(self, severities: Floats, count: int) -> Floats:
        """(rows, 5) averaged over the draws."""
        tiles = np.array_split(severities, severities.shape[1] // 256 + 1, axis=1)
        mean = np.concatenate([self.cumulative(tile, count).mean(axis=2, dtype=float) for tile in tiles], axis=1)
        return np.diff(mean, axis=0, prepend=0, append=1).T

    def _weights(self, count: int) -> Singles:
        """(groups, parameters, WIDTH) so that one load gives a parameter for WIDTH draws."""
        groups = -(-count // WIDTH)
        if groups not in self._packed:
            chosen = self.draws[np.arange(groups * WIDTH) % len(self.draws)]
            packed = buffer(groups, self.draws.shape[1], WIDTH)
            packed[:] = chosen.reshape(groups, WIDTH, -1).transpose(0, 2, 1)
            self._packed[groups] = packed
        return self._packed[groups]


@compiled
def _score(
    packed: Singles, at: Layout, ceiling: Singles, severities: Singles, scratch: Singles, result: Singles
) -> None:
    """The lanes hold WIDTH draws for each of REGISTERS rows."""
    rows, groups, input_groups = severities.shape[1], len(packed), severities.shape[2] // WIDTH
    for group in range(groups):
        weights = packed[group]
        for start in range(0, rows, REGISTERS):
            for r in range(REGISTERS):
                # The last row stands in for those that a short block lacks.
                source = min(start + r, rows - 1) * input_groups + min(group, input_groups - 1)
                for k in range(at.inputs):
                    copy_register(scratch, k * REGISTERS + r, severities, source + k * rows * input_groups)
            _fuse(weights, at, ceiling, scratch)
            for r in range(REGISTERS):
                target = min(start + r, rows - 1) * groups + group
                for cut in range(CUTS):
                    copy_register(result, target + cut * rows * groups, scratch, cut * REGISTERS + r)


@inlined
def _fuse(weights: Singles, at: Layout, ceiling: Singles, scratch: Singles) -> None:
    """Equation 20 on cumulative probabilities. The first rows hold the severities, and then the result."""
    wide = linear(weights, WIDE, scratch, 0, at.inputs)
    for k in range(at.inputs):
        # Clipping in place would compile to a masked store, which costs a tenth of the kernel's time on AMD.
        store(scratch, INPUT + k, smaller(load(scratch, k), parameter(ceiling, k)))
    forward(weights, at, scratch)

    share, wide_noise = parameter(weights, FUSION), parameter(weights, WIDE_LINK + NOISE)
    sharpness = 1.0 / parameter(weights, DEEP_LINK + NOISE)
    wide_room, deep_room = 1.0 - wide, 1.0 - load(scratch, OUTPUT)
    deep = fused = share * 0.0
    for cut in range(CUTS):
        if cut:
            wide_room += parameter(weights, WIDE_LINK + WIDTHS + cut - 1)
            deep_room += parameter(weights, DEEP_LINK + WIDTHS + cut - 1)
        deep = deep + load(scratch, OUTPUT + cut) if at.outputs == CLASSES else logistic(deep_room * sharpness)
        # Rounding must not leave a grade with a negative probability.
        fused = smaller(larger(fma(share, half_turns(-wide_room, wide_noise) - deep, deep), fused), 1.0)
        store(scratch, cut, fused)
