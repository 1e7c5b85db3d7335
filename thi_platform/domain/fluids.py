"""The insulating fluids. Each kind has its own limits, and takes the rest from its family."""

MINERAL = "mineral"
FAMILY = {
    MINERAL: MINERAL,
    "ester": "ester",
    "soybean": "ester",
    "sunflower": "ester",
    "synthetic": "ester",
    "other": "other",
    "silicone": "other",
}
FLUIDS = tuple(FAMILY)
ESTERS = tuple(fluid for fluid in FLUIDS if FAMILY[fluid] == "ester")
OWN_OIL_LIMITS = (*ESTERS, "silicone")
"""Their measurements that go `by_fluid` mean something else than in mineral oil."""
