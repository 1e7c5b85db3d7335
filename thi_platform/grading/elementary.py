"""Elementary functions on lanes, to float32 precision. The C library's versions work on one value at a time."""

import math

from thi_platform.grading.lanes import (
    Lanes,
    exponent,
    fma,
    if_less,
    inlined,
    larger,
    magnitude,
    nearest,
    power_of_two,
    smaller,
)

_LN2 = math.log(2)
_SQRT2 = math.sqrt(2)
# Products of two such results stay clear of denormal numbers, which are slow.
_LARGEST_EXPONENT = 30.0

_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(6, -1, -1))
_LOG_SERIES = tuple(2 / power for power in range(9, 0, -2))
# Abramowitz and Stegun 4.4.49: arctan(x) / x on [0, 1], in powers of x squared.
_ARCTAN_SERIES = (
    *(0.0028662257, -0.0161657367, 0.0429096138, -0.0752896400),
    *(0.1065626393, -0.1420889944, 0.1999355085, -0.3333314528, 1.0),
)


@inlined
def _polynomial(x: Lanes, coefficients: tuple[float, ...]) -> Lanes:
    total = fma(x, coefficients[0], coefficients[1])
    for position in range(2, len(coefficients)):
        total = fma(total, x, coefficients[position])
    return total


@inlined
def exp(x: Lanes) -> Lanes:
    """Flat beyond ±30."""
    x = smaller(larger(x, -_LARGEST_EXPONENT), _LARGEST_EXPONENT)
    doublings = nearest(x * (1 / _LN2))
    return _polynomial(fma(doublings, -_LN2, x), _EXP_SERIES) * power_of_two(doublings)


@inlined
def log(x: Lanes) -> Lanes:
    doublings = exponent(x * _SQRT2)
    rest = x * power_of_two(-doublings)
    ratio = (rest - 1.0) / (rest + 1.0)
    return fma(doublings, _LN2, ratio * _polynomial(ratio * ratio, _LOG_SERIES))


@inlined
def logistic(x: Lanes) -> Lanes:
    return 1.0 / (1.0 + exp(-x))


@inlined
def softplus(x: Lanes) -> Lanes:
    return larger(x, 0.0) + log(1.0 + exp(-magnitude(x)))


@inlined
def half_turns(x: Lanes, y: Lanes) -> Lanes:
    """arctan2(y, x) / π for positive y. With y = 1 it is the Cauchy distribution's upper tail at x."""
    size = magnitude(x)
    ratio = smaller(size, y) / larger(size, y)
    turn = ratio * _polynomial(ratio * ratio, _ARCTAN_SERIES) * (1 / math.pi)
    turn = if_less(size, y, 0.5 - turn, turn)
    return if_less(x, 0.0, 1.0 - turn, turn)
