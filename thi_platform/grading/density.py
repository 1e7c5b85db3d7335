"""The log posterior density of definition.py and its gradient, written out for speed. Lanes hold records."""

import math

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.grading.elementary import exp, half_turns, log, logistic, softplus
from thi_platform.grading.inputs import Singles
from thi_platform.grading.lanes import (
    LANES,
    WIDTH,
    Lanes,
    add_products,
    buffer,
    compiled,
    fma,
    if_less,
    inlined,
    inner,
    larger,
    load,
    magnitude,
    parameter,
    smaller,
    sqrt,
    store,
    take_total,
)
from thi_platform.grading.layout import (
    CLASSES,
    DEEP_LINK,
    FUSION,
    GAINS,
    GAP_NOISE,
    HIDDEN,
    LEAK,
    NOISE,
    WIDE,
    WIDE_LINK,
    WIDTHS,
    Layout,
    layout,
)
from thi_platform.grading.network import FIRST, INPUT, OUTPUT, SECOND, THIRD, five_sums, forward, linear
from thi_platform.grading.observations import FAR, Objective, Observations
from thi_platform.grading.priors import LEAST_NOISE, NOISE_SCALE, Prior

# A block of records has these rows after its inputs.
_LOW, _HIGH, _WEIGHT, _DOUBT = range(4)
# The rows of the table that takes standard normals to parameters.
_NORMAL, _CENTRE, _SPREAD, _UNIT, _VALUE, _SLOPE, _FOLDED, _PULL = range(8)


class Density:
    """Call it with the standard normals for (log density, gradient). It owns scratch space: use one for each thread."""

    def __init__(self, prior: Prior, observations: Observations, objective: Objective) -> None:
        self._at, self._objective = layout(prior.inputs, prior.head), objective
        size = self._at.size
        self._table = buffer(_PULL + 1, -(-size // LANES) * LANES)
        self._table[_CENTRE : _UNIT + 1, :size] = prior.centre, prior.spread, prior.unit

        rows = np.vstack(observations)
        padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % LANES)), mode="edge")
        padded[prior.inputs + _WEIGHT, rows.shape[1] :] = 0
        self._blocks = buffer(padded.shape[1] // LANES, len(rows), LANES)
        self._blocks[:] = padded.reshape(len(rows), -1, LANES).swapaxes(0, 1)
        self._work = buffer(INPUT + prior.inputs, LANES), buffer(INPUT, LANES), buffer(size + 1, WIDTH)

    def __call__(self, normals: Floats) -> tuple[float, Floats]:
        gradient = np.empty(self._at.size)
        value = _density(normals, self._at, self._objective, self._table, self._blocks, *self._work, gradient)
        return value, gradient

    def parameters(self, normals: Floats) -> Singles:
        """The draw that the scoring kernel reads."""
        _transform(normals, self._at, self._table)
        return self._table[_FOLDED, : self._at.size].copy()


@compiled
def _transform(normals: Floats, at: Layout, table: Singles) -> None:
    """Fills in each parameter's value, and its slope against its standard normal."""
    for i in range(at.size):
        table[_NORMAL, i] = normals[i]
    width = table.shape[1] // LANES
    for i in range(width):
        spread, unit = load(table, _SPREAD * width + i), load(table, _UNIT * width + i)
        x = fma(spread, load(table, _NORMAL * width + i), load(table, _CENTRE * width + i))
        store(table, _VALUE * width + i, if_less(0.0, magnitude(unit), unit * softplus(x), x))
        store(table, _SLOPE * width + i, if_less(0.0, magnitude(unit), unit * logistic(x), unit + 1.0) * spread)
        store(table, _FOLDED * width + i, load(table, _VALUE * width + i))

    value, slope, folded = table[_VALUE], table[_SLOPE], table[_FOLDED]
    folded[FUSION] = 1 / (1 + math.exp(-value[FUSION]))
    slope[FUSION] *= folded[FUSION] * (1 - folded[FUSION])
    for link in (WIDE_LINK, DEEP_LINK):
        for i in range(link + WIDTHS, link + NOISE):
            folded[i] *= 3 / (value[link + WIDTHS] + value[link + WIDTHS + 1] + value[link + WIDTHS + 2])
        # The half-Cauchy quantile of a normal probability.
        z = np.float64(value[link + NOISE])
        tangent = 1 / math.tan(math.pi / 4 * math.erfc(z / math.sqrt(2)))
        folded[link + NOISE] = LEAST_NOISE + NOISE_SCALE * tangent
        slope[link + NOISE] *= NOISE_SCALE * (1 + tangent * tangent) * math.sqrt(math.pi / 8) * math.exp(-z * z / 2)
    for unit_number in range(HIDDEN):
        start = at.first + unit_number * (at.inputs + 1)
        for i in range(start, start + at.inputs + 1):
            folded[i] *= value[GAINS + unit_number]


@compiled
def _density(
    normals: Floats,
    at: Layout,
    objective: Objective,
    table: Singles,
    blocks: Singles,
    scratch: Singles,
    deltas: Singles,
    sums: Singles,
    gradient: Floats,
) -> float:
    _transform(normals, at, table)
    value, slope, folded, pull = table[_VALUE], table[_SLOPE], table[_FOLDED], table[_PULL]
    for block in range(len(blocks)):
        _add_block(folded, at, objective, blocks[block], scratch, deltas, sums)
    for i in range(at.size):
        pull[i] = take_total(sums, i)

    # Back through the gains, and through the widths' sharing of 3.
    for unit in range(HIDDEN):
        start = at.first + unit * (at.inputs + 1)
        for i in range(start, start + at.inputs + 1):
            pull[GAINS + unit] += pull[i] * value[i]
            pull[i] *= value[GAINS + unit]
    for link in (WIDE_LINK + WIDTHS, DEEP_LINK + WIDTHS):
        mean = (pull[link] * folded[link] + pull[link + 1] * folded[link + 1] + pull[link + 2] * folded[link + 2]) / 3
        for i in range(link, link + 3):
            pull[i] = (pull[i] - mean) * folded[i] / value[i]

    total = np.float64(take_total(sums, at.size))
    for i in range(at.size):
        gradient[i] = pull[i] * slope[i] - normals[i]
        total -= normals[i] * normals[i] / 2
    return total


@inner
def _add_block(
    weights: Singles, at: Layout, objective: Objective, block: Singles, scratch: Singles, deltas: Singles, sums: Singles
) -> None:
    """Adds these records' gradient to `sums`, and their log likelihood to its last row."""
    weight, low, high = load(block, at.inputs + _WEIGHT), load(block, at.inputs + _LOW), load(block, at.inputs + _HIGH)
    label = low, high, load(block, at.inputs + _DOUBT)

    # Equation 5, as one arctangent: a difference of two would vanish in the tails.
    a, b, noise = _standardise(weights, WIDE_LINK, linear(weights, WIDE, block, 0, at.inputs), label)
    p_wide = half_turns(fma(a, b, 1.0), b - a)
    add_products(sums, at.size, weight * objective.wide, log(p_wide))
    wide_pull = weight * objective.wide

    if objective.deep or objective.fused:
        for k in range(at.inputs):
            store(scratch, INPUT + k, load(block, k))
        forward(weights, at, scratch)
        c, d, deep_noise = _standardise(weights, DEEP_LINK, load(scratch, OUTPUT), label)
        between = 1.0 - exp(c - d)
        if at.outputs == CLASSES:
            chosen = weight * 0.0
            for grade in range(CLASSES):
                chosen = if_less(low, grade, chosen, load(scratch, OUTPUT + grade))
            log_deep = log(chosen * (high - low))
        else:
            log_deep = log(between) - softplus(-d) - softplus(c)

        share, p_deep = parameter(weights, FUSION), exp(log_deep)
        fused = fma(share, p_wide - p_deep, p_deep)
        add_products(sums, at.size, weight, log_deep * objective.deep + log(fused) * objective.fused)
        fused_pull = weight * objective.fused / fused
        add_products(sums, FUSION, fused_pull, p_wide - p_deep)
        wide_pull = fma(fused_pull * share, p_wide, wide_pull)
        deep_pull = fma(fused_pull * (1.0 - share), p_deep, weight * objective.deep)

        if at.outputs == CLASSES:
            for grade in range(CLASSES):
                p = load(scratch, OUTPUT + grade)
                store(deltas, OUTPUT + grade, deep_pull * if_less(magnitude(low - (grade + 0.4)), 0.5, 1.0 - p, -p))
        else:
            overlap = 1.0 / between - 1.0
            pulls = -deep_pull * (logistic(c) + overlap), deep_pull * (logistic(-d) + overlap)
            store(deltas, OUTPUT, _through_link(weights, DEEP_LINK, label, (c, d, deep_noise), pulls, sums))
        _backward(weights, at, scratch, deltas, sums)

    wide_pull = wide_pull / (p_wide * math.pi)
    pulls = -wide_pull / fma(a, a, 1.0), wide_pull / fma(b, b, 1.0)
    _add_unit(sums, WIDE, _through_link(weights, WIDE_LINK, label, (a, b, noise), pulls, sums), block, 0, at.inputs)


@inlined
def _passed(place: Lanes, width: int) -> Lanes:
    """How much of an inner grade lies below a place on the grade scale."""
    return smaller(larger(place - (width + 1), 0.0), 1.0)


@inner
def _standardise(weights: Singles, link: int, mean: Lanes, label: tuple[Lanes, ...]) -> tuple[Lanes, ...]:
    """(θ - μ) / σ at both ends of the label, and σ."""
    low, high, doubt = label
    lower = if_less(0.0, low, smaller(low, 1.0) + larger(low - 4.0, 0.0), -FAR)
    upper = if_less(high, CLASSES, smaller(high, 1.0) + larger(high - 4.0, 0.0), FAR)
    for width in range(3):
        lower = fma(parameter(weights, link + WIDTHS + width), _passed(low, width), lower)
        upper = fma(parameter(weights, link + WIDTHS + width), _passed(high, width), upper)
    base, gaps = parameter(weights, link + NOISE), parameter(weights, link + GAP_NOISE)
    noise = sqrt(fma(gaps * gaps, doubt, base * base))
    return (lower - mean) / noise, (upper - mean) / noise, noise


@inner
def _through_link(
    weights: Singles,
    link: int,
    label: tuple[Lanes, ...],
    ends: tuple[Lanes, ...],
    pulls: tuple[Lanes, ...],
    sums: Singles,
) -> Lanes:
    """Takes the gradient at both ends back through `_standardise`, and returns the gradient of the mean."""
    (low, high, doubt), (a, b, noise) = label, ends
    lower, upper = pulls[0] / noise, pulls[1] / noise
    for width in range(3):
        add_products(sums, link + WIDTHS + width, lower, _passed(low, width))
        add_products(sums, link + WIDTHS + width, upper, _passed(high, width))
    widening = -fma(a, lower, b * upper) / noise
    add_products(sums, link + NOISE, widening, parameter(weights, link + NOISE))
    add_products(sums, link + GAP_NOISE, widening, parameter(weights, link + GAP_NOISE) * doubt)
    return -(lower + upper)


@inlined
def _add_unit(sums: Singles, at: int, delta: Lanes, scratch: Singles, source: int, size: int) -> None:
    for k in range(size):
        add_products(sums, at + k, delta, load(scratch, source + k))
    add_products(sums, at + size, delta, fma(delta, 0.0, 1.0))


@inner
def _backward(weights: Singles, at: Layout, scratch: Singles, deltas: Singles, sums: Singles) -> None:
    """Backpropagation. `deltas` has the rows of `scratch`, and starts with those of the outputs filled."""
    zero = load(deltas, OUTPUT) * 0.0
    for start, row, units in ((at.last, OUTPUT, at.outputs), (at.third, THIRD, HIDDEN), (at.second, SECOND, HIDDEN)):
        below = row - HIDDEN
        for unit in range(units):
            _add_unit(sums, start + unit * (HIDDEN + 1), load(deltas, row + unit), scratch, below, HIDDEN)
        for k in range(0, HIDDEN, 5):
            zeros = (zero, zero, zero, zero, zero)
            back = five_sums(zeros, weights, start + k, 1, HIDDEN + 1, deltas, range(row, row + units))
            for i in range(5):
                store(deltas, below + k + i, if_less(load(scratch, below + k + i), 0.0, back[i] * LEAK, back[i]))
    for unit in range(HIDDEN):
        _add_unit(sums, at.first + unit * (at.inputs + 1), load(deltas, FIRST + unit), scratch, INPUT, at.inputs)
