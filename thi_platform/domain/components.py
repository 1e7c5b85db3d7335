"""The components of a unit. Each has samples and findings of its own, and the worst one's floor is the unit's."""

from enum import StrEnum

from thi_platform.domain.measurements import TEST_PANELS

MAIN_TANK = "main tank"
ROUTINE = ""
"""The series of a component's ordinary results. Results of different series are never merged or compared."""
MONITOR = "monitor"
"""The series of an online monitor's readings."""
MEDIAN_DAYS = 5
"""A monitor is judged on the median of this many days."""


class ComponentKind(StrEnum):
    MAIN_TANK = "main_tank"
    TAP_CHANGER = "tap_changer"
    BUSHING = "bushing"
    WINDING = "winding"


OPENINGS = {
    ComponentKind.MAIN_TANK: (MAIN_TANK,),
    ComponentKind.TAP_CHANGER: ("tap changer", "diverter", "selector"),
    ComponentKind.BUSHING: ("bushing",),
    ComponentKind.WINDING: ("winding",),
}
"""A component's name opens with words that give its kind."""
OTHER_KINDS = tuple(kind for kind in ComponentKind if kind != ComponentKind.MAIN_TANK)
EVIDENCE = (*TEST_PANELS, *(kind.value for kind in OTHER_KINDS))
"""What can clear an alert: a newer result in one of the main tank's panels, or from the same kind of component."""
TAP_CHANGER_TYPES = ("vacuum", "selector", "resistive", "diverter", "non-diverter")


def kind_of(component: str) -> ComponentKind:
    """
    >>> kind_of("bushing H1").value
    'bushing'
    """
    return next(kind for kind, openings in OPENINGS.items() if component.startswith(openings))
