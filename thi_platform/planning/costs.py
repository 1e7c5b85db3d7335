"""The costs file: Ofgem's figures, under whichever of them the user has changed."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec

from thi_platform.errors import InvalidError

DEFAULTS_FILE = Path(__file__).with_name("costs.toml")
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e13)]
Price = Annotated[float, msgspec.Meta(gt=0, le=1e13)]
Share = Annotated[float, msgspec.Meta(gt=0, le=1)]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class ClassCosts(_Table, frozen=True):
    replacement: Price
    financial: Price
    safety: Amount
    environmental: Amount
    network: Amount


class WorkShares(_Table, frozen=True):
    oil: Share
    bushings: Share
    tap_changer: Share


class Costs(_Table, frozen=True):
    currency: Annotated[str, msgspec.Meta(min_length=1, max_length=12)]
    price_factor: Annotated[float, msgspec.Meta(gt=0, le=1e6)]
    discount_rate: Annotated[float, msgspec.Meta(ge=0, le=0.5)]
    base_rate: Annotated[float, msgspec.Meta(gt=0, le=0.1)]
    work: WorkShares
    classes: dict[str, ClassCosts]

    def by_class(self, amount: str) -> list[float]:
        """One of ClassCosts' amounts for each class, from the lowest voltage, in the user's money.

        An amount that the user has changed is in that money already.
        """
        figures = ((getattr(own, amount), _defaults()["classes"][name][amount]) for name, own in self.classes.items())
        return [own * self.price_factor if own == pounds else own for own, pounds in figures]


@cache
def _defaults() -> dict[str, Any]:
    return tomllib.loads(DEFAULTS_FILE.read_text(encoding="utf-8"))


def load_costs(path: Path | None = None) -> Costs:
    """The defaults, with the changes in `path` if that file exists."""
    defaults = _defaults()
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path and path.exists() else {}
        costs = msgspec.convert(_overlaid(defaults, written), Costs)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise InvalidError(f"The costs in {path} cannot be used: {error}.") from error
    has_pounds = costs.price_factor == 1 and any(
        getattr(costs.classes[name], amount) == pounds
        for name, amounts in defaults["classes"].items()
        for amount, pounds in amounts.items()
    )
    if has_pounds and costs.currency.upper() not in ("GBP", "£") and "price_factor" not in written:
        raise InvalidError(
            f"The costs in {path} are in {costs.currency}, but Ofgem's defaults are in GBP. "
            f"Add price_factor, the number of {costs.currency} in a pound, or give every amount."
        )
    return costs


def _overlaid(defaults: dict[str, Any], written: dict[str, Any], where: str = "") -> dict[str, Any]:
    merged = dict(defaults)
    for name, value in written.items():
        if name not in defaults:
            raise ValueError(f"{where}{name} is not one of {', '.join(defaults)}")
        is_table = isinstance(value, dict) and isinstance(defaults[name], dict)
        merged[name] = _overlaid(defaults[name], value, f"{where}{name}.") if is_table else value
    return merged
