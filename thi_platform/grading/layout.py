"""Where each parameter of the wide-and-deep model lies in one flat vector.

Both parts work on a scale of 0 to 5, five times the health index, so grade k lies between cuts k - 1 and k.
"""

from typing import Literal, NamedTuple

Head = Literal["monotone", "softmax"]

HIDDEN = 20
LAYERS = 3
LEAK = 0.1
CLASSES = 5

FUSION = 0
"""α, the wide part's share."""

# Each part has an ordinal link, at WIDE_LINK and DEEP_LINK, with these offsets.
WIDTHS = 0
"""Of grades 2, 3 and 4. They sum to 3, which fixes the outer cuts at 1 and 4, and with them the scale."""
NOISE = 3
"""σ."""
GAP_NOISE = 4
"""How much an imputed input's doubt adds to σ in training."""
WIDE_LINK, DEEP_LINK = 1, 6

GAINS = 11
"""One factor for each first-layer unit. It is multiplied into that unit's weights, so scoring never reads it."""
WIDE = GAINS + HIDDEN
"""The wide part's coefficients. Here and in each layer, a unit's weights are followed by its bias."""


class Layout(NamedTuple):
    inputs: int
    outputs: int
    """1 for the monotone head, CLASSES for softmax."""
    first: int
    second: int
    third: int
    last: int
    size: int


def layout(inputs: int, head: Head) -> Layout:
    outputs = 1 if head == "monotone" else CLASSES
    first = WIDE + inputs + 1
    second = first + HIDDEN * (inputs + 1)
    third = second + HIDDEN * (HIDDEN + 1)
    last = third + HIDDEN * (HIDDEN + 1)
    return Layout(inputs, outputs, first, second, third, last, last + outputs * (HIDDEN + 1))
