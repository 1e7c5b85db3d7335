"""Results that a file gave and that could not be used. Their absence is not good news."""

from enum import StrEnum


class Unread(StrEnum):
    """Why."""

    OVER_RANGE = "over range"
    UNREADABLE = "unreadable"
    IMPOSSIBLE = "impossible"
    PLACEHOLDER = "placeholder"
    REFUSED = "refused"
    """The value can be read, and something else is wrong with its row."""
    NO_UNIT = "no unit"
    """Refused, and put down to the unit that is named above it."""
    OUT_OF_SCALE = "out of scale"
    """Loaded, from a column that seems to be in another unit of measure. The value is what it would then be."""
    SWAPPED = "swapped"
    """Loaded, from a column that seems to have changed places with another. The value is the other's."""


SLIPS = (Unread.OUT_OF_SCALE, Unread.SWAPPED)
