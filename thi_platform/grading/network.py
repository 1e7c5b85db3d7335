"""The forward pass that scoring and sampling share.

It works in a scratch array of shape (rows, LANES): three hidden layers, the outputs, then the inputs.
"""

from thi_platform.grading.elementary import exp
from thi_platform.grading.inputs import Singles
from thi_platform.grading.lanes import Lanes, fma, inlined, inner, larger, load, parameter, store
from thi_platform.grading.layout import CLASSES, HIDDEN, LAYERS, LEAK, Layout

FIRST, SECOND, THIRD, OUTPUT = (layer * HIDDEN for layer in range(LAYERS + 1))
INPUT = OUTPUT + CLASSES


@inlined
def linear(weights: Singles, at: int, scratch: Singles, source: int, size: int) -> Lanes:
    """One unit's weighted sum of `size` rows (equation 2)."""
    total = parameter(weights, at + size)
    for k in range(size):
        total = fma(parameter(weights, at + k), load(scratch, source + k), total)
    return total


@inlined
def five_sums(
    sums: tuple[Lanes, ...], weights: Singles, at: int, across: int, along: int, scratch: Singles, rows: range
) -> tuple[Lanes, ...]:
    """Adds weights[at + i * across + k * along] times the k-th row to sum i. Each row is loaded once for all five."""
    a, b, c, d, e = sums
    for row in rows:
        value = load(scratch, row)
        a = fma(parameter(weights, at), value, a)
        b = fma(parameter(weights, at + across), value, b)
        c = fma(parameter(weights, at + 2 * across), value, c)
        d = fma(parameter(weights, at + 3 * across), value, d)
        e = fma(parameter(weights, at + 4 * across), value, e)
        at += along
    return a, b, c, d, e


@inlined
def _layer(weights: Singles, at: int, scratch: Singles, source: int, size: int, target: int) -> None:
    """Equations 10 and 11."""
    step = size + 1
    for unit in range(0, HIDDEN, 5):
        bias = at + unit * step + size
        biases = (
            parameter(weights, bias),
            parameter(weights, bias + step),
            parameter(weights, bias + 2 * step),
            parameter(weights, bias + 3 * step),
            parameter(weights, bias + 4 * step),
        )
        sums = five_sums(biases, weights, at + unit * step, step, 1, scratch, range(source, source + size))
        for i in range(5):
            store(scratch, target + unit + i, larger(sums[i], sums[i] * LEAK))


@inner
def forward(weights: Singles, at: Layout, scratch: Singles) -> None:
    """Fills the output rows: the monotone head's place on the grade scale, or the five softmax probabilities."""
    source, size, start = INPUT, at.inputs, at.first
    for target in range(FIRST, OUTPUT, HIDDEN):
        _layer(weights, start, scratch, source, size, target)
        source, size, start = target, HIDDEN, start + HIDDEN * (size + 1)
    for output in range(at.outputs):
        store(scratch, OUTPUT + output, linear(weights, at.last + output * (HIDDEN + 1), scratch, source, size))
    if at.outputs == CLASSES:
        _softmax(scratch)


@inlined
def _softmax(scratch: Singles) -> None:
    """Equation 12."""
    largest = load(scratch, OUTPUT)
    for row in range(OUTPUT + 1, INPUT):
        largest = larger(largest, load(scratch, row))
    total = largest * 0.0
    for row in range(OUTPUT, INPUT):
        store(scratch, row, exp(load(scratch, row) - largest))
        total += load(scratch, row)
    for row in range(OUTPUT, INPUT):
        store(scratch, row, load(scratch, row) / total)
