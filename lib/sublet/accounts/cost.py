"""A cluster's monthly bill at its always-on size, split among those who reserve it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from sublet.model.cluster import Cluster, Tenant
from sublet.model.platform import CATALOG_CURRENCY
from sublet.model.pool import Pool


@dataclass(frozen=True)
class Bill:
    """A cluster's cost for a month. `tenants`, `idle` and `platform` add up to `minimum`, to the cent."""

    minimum: Decimal
    maximum: Decimal
    tenants: dict[str, Decimal]
    cost_centers: dict[str, Decimal]
    idle: Decimal
    """GPU capacity that no tenant reserves, with the nodes that are out of service."""
    platform: Decimal
    """Shared CPU pools."""
    unpriced: list[str]
    """Pools with no price. No figure here counts them."""
    currency: str = CATALOG_CURRENCY
    departments: dict[str, Decimal] = field(default_factory=dict)
    """What their members pay. The empty name holds the tenants of no department."""
    unpriced_tenants: dict[str, list[str]] = field(default_factory=dict)
    """For each tenant whose figure is incomplete, the unpriced pools that it reserves."""


def cents(amount: Decimal | Fraction) -> Decimal:
    """Rounded to the nearest cent, and up from a half."""
    numerator, denominator = amount.as_integer_ratio()
    return Decimal((200 * numerator + denominator) // (2 * denominator)).scaleb(-2)


def money(amount: Decimal, sign: str = "", currency: str = CATALOG_CURRENCY) -> str:
    return f"{amount:{sign},.0f} {currency}"


def figure(amount: Decimal, incomplete: object = False) -> str:
    """The amount for a table. One that leaves out an unpriced pool says so, and never reads as zero."""
    if not incomplete:
        return f"{amount:,.2f}"
    return f"{amount:,.2f} + unpriced" if amount else "unpriced"


def by_currency(amounts: Iterable[tuple[str, Decimal]]) -> dict[str, Decimal]:
    """The sum of the amounts in each currency."""
    sums: dict[str, Decimal] = {}
    for currency, amount in amounts:
        sums[currency] = sums.get(currency, 0) + amount
    return dict(sorted(sums.items()))


def reserved_nodes(tenant: Tenant) -> dict[Pool, Fraction]:
    """The nodes of each pool that the tenant pays for."""
    nodes: dict[Pool, Fraction] = {}
    for grant in tenant.grants.values():
        nodes[grant.pool] = nodes.get(grant.pool, 0) + Fraction(grant.guaranteed) * grant.offer.node_share
    # Nobody else can use a dedicated pool, so its tenant reserves all of it that is in service.
    return nodes | {pool: Fraction(pool.nodes_in_service) for pool in tenant.dedicated_pools}


def bill(cluster: Cluster) -> Bill:
    live = cluster.live_tenants
    holders: dict[Pool, dict[str, Fraction]] = {pool: {} for pool in cluster.pools.values()}
    for tenant in live:
        for pool, nodes in reserved_nodes(tenant).items():
            holders[pool][tenant.name] = nodes

    tenants = dict.fromkeys((tenant.name for tenant in live), cents(Decimal(0)))
    idle = platform = cents(Decimal(0))
    for pool, held in holders.items():
        # Rounding the running total, not each share, keeps the shares' sum exact.
        running, charged, monthly = Fraction(0), Decimal(0), Fraction(pool.monthly)
        for name, share in held.items():
            running += share * monthly
            before, charged = charged, cents(running)
            tenants[name] += charged - before
        rest = cents(pool.monthly * pool.nodes) - charged
        if pool.model or pool.spec.dedicated_to:
            idle += rest
        else:
            platform += rest

    cost_centers: dict[str, Decimal] = {}
    departments: dict[str, Decimal] = {}
    for tenant in live:
        department = tenant.spec.department or ""
        departments[department] = departments.get(department, 0) + tenants[tenant.name]
        center = tenant.spec.cost_center
        cost_centers[center] = cost_centers.get(center, 0) + tenants[tenant.name]
    unpriced_tenants: dict[str, list[str]] = {}
    for pool, held in holders.items():
        for name, share in held.items():
            if share and pool.hourly is None:
                unpriced_tenants.setdefault(name, []).append(pool.name)
    return Bill(
        minimum=sum((cents(pool.monthly * pool.nodes) for pool in holders), Decimal(0)),
        maximum=sum((cents(pool.monthly * pool.max_nodes) for pool in holders), Decimal(0)),
        tenants=tenants,
        cost_centers=dict(sorted(cost_centers.items())),
        idle=idle,
        platform=platform,
        unpriced=[pool.name for pool in holders if pool.hourly is None],
        currency=cluster.spec.currency,
        departments=dict(sorted(departments.items())),
        unpriced_tenants=unpriced_tenants,
    )
