"""What counts against each budget. A loan counts for its borrower and still for its lender, so its end breaks none."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from sublet.accounts.cost import cents
from sublet.model.cluster import Cluster, Tenant
from sublet.model.loans import Loan, busiest_day, holding_on
from sublet.model.pool import Grant, Offer, Pool

Units = dict[Offer, Decimal]


def summed(grants: Iterable[Grant]) -> Units:
    units: Units = {}
    for grant in grants:
        units[grant.offer] = units.get(grant.offer, 0) + grant.guaranteed
    return units


@dataclass(frozen=True)
class Budget:
    holder: Literal["tenant", "department"]
    name: str
    amount: Decimal
    cluster: Cluster
    tenants: list[Tenant]
    """The tenant itself, or the department's members."""

    @cached_property
    def allotted(self) -> Units:
        """A department's own guarantees, which count even before a member draws on them."""
        return summed(self.cluster.written_departments[self.name].values()) if self.holder == "department" else {}

    @cached_property
    def drawn(self) -> Units:
        return summed(grant for tenant in self.tenants for grant in tenant.written_grants.values())

    @cached_property
    def guaranteed(self) -> Units:
        return self.allotted | {
            offer: max(units, self.allotted.get(offer, units)) for offer, units in self.drawn.items()
        }

    @cached_property
    def _ever_borrowed(self) -> list[Loan]:
        """The loans that its tenants borrow or have booked, but for those between a department's own members."""
        own = {tenant.name for tenant in self.tenants}
        borrowed = (loan for tenant in self.tenants for loan in self.cluster.loans.ever_borrowed_by(tenant))
        return [loan for loan in borrowed if loan.lender not in own]

    @cached_property
    def day(self) -> date | None:
        """The booked day that costs the most, if that is more than now. It is the one that counts."""
        return busiest_day(self._ever_borrowed, lambda loan: Fraction(loan.amount) * self.unit_cost(loan.offer))

    @cached_property
    def loans(self) -> list[Loan]:
        return holding_on(self.day, self._ever_borrowed)

    @cached_property
    def dedicated(self) -> list[Pool]:
        return [pool for tenant in self.tenants for pool in tenant.dedicated_pools]

    def unit_cost(self, offer: Offer) -> Fraction:
        """What one unit adds to a month's cost. On a dedicated pool that is nothing, since all of it is paid for."""
        return Fraction(0) if offer.pool in self.dedicated else offer.node_share * Fraction(offer.pool.monthly)

    @property
    def held(self) -> Units:
        """The units that count: guarantees and loans together."""
        units = dict(self.guaranteed)
        for loan in self.loans:
            units[loan.offer] = units.get(loan.offer, 0) + loan.amount
        return units

    @cached_property
    def cost(self) -> Fraction:
        dedicated = Fraction(sum(pool.monthly * pool.nodes for pool in self.dedicated))
        return sum((Fraction(units) * self.unit_cost(offer) for offer, units in self.held.items()), dedicated)

    @cached_property
    def committed(self) -> Decimal:
        return cents(self.cost)

    @property
    def left(self) -> Decimal:
        return self.amount - self.committed

    @property
    def unpriced(self) -> list[str]:
        """Pools that `committed` has to leave out."""
        pools = [offer.pool for offer, units in self.held.items() if units]
        pools += [loan.offer.pool for loan in self._ever_borrowed]
        return sorted({pool.name for pool in (*pools, *self.dedicated) if pool.hourly is None})


def budgets(cluster: Cluster) -> list[Budget]:
    """The cluster's budgets, those of departments first."""
    found = []
    for name, department in sorted(cluster.spec.departments.items()):
        if department.budget is not None:
            members = [tenant for tenant in cluster.live_tenants if tenant.spec.department == name]
            found.append(Budget("department", name, department.budget, cluster, members))
    for tenant in cluster.live_tenants:
        if tenant.spec.budget is not None:
            found.append(Budget("tenant", tenant.name, tenant.spec.budget, cluster, [tenant]))
    return found


def as_data(cluster: Cluster) -> list[dict[str, Any]]:
    """The budgets for JSON, by the month and in the cluster's currency. `left` is negative when one is exceeded."""
    return [
        {
            "holder": budget.holder,
            "name": budget.name,
            "budget": budget.amount,
            "committed": budget.committed,
            "left": budget.left,
            "unpriced_pools": budget.unpriced,
        }
        for budget in budgets(cluster)
    ]
