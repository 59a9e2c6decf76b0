"""A warning that says how bad it is, so that the plan can tell when a change makes it worse."""

from dataclasses import dataclass
from decimal import Decimal

from sublet.base.findings import Finding


@dataclass(frozen=True, slots=True)
class Harm(Finding):
    amount: Decimal = Decimal(0)
    """In any unit, as long as more is worse."""
    victims: tuple[str, ...] = ()
    """The tenants that can lose by it."""
    subject: str = ""
    """For one that several tenants cause together: what it is about, whichever of their files it is placed in."""
