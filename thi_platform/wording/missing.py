"""Which of a panel's tests to ask for. A routine sample may leave out the very one that is missing."""

from collections.abc import Collection

from thi_platform.domain.measurements import CATALOGUE

# With more than this missing, it is plainer to ask for the panel.
_MOST_NAMED = 4
# The first is a sum, and the second changes no grade.
_NEVER_NAMED = ("tdcg", "pcb")


def tests_to_name(panel: str | None, imputed: Collection[str]) -> str:
    """'water, acidity', or '' where the panel's name says enough."""
    names = [name for name in imputed if CATALOGUE[name].panel == panel and not name.startswith(_NEVER_NAMED)]
    if len(names) > _MOST_NAMED or names == ["furan_ppm"]:
        return ""
    return ", ".join(CATALOGUE[name].title for name in names)
