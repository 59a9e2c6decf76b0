"""What `status` needs to know of a tenant. It is compiled into the cluster, so that nobody needs a checkout."""

from datetime import date
from decimal import Decimal

from pydantic import BaseModel

from sublet.model import names
from sublet.model.holding import Holding
from sublet.spec.fields import seconds


class QueueSummary(BaseModel, frozen=True):
    name: str
    offer: str
    pool: str
    mode: str
    resource: str
    unit: str
    per_node: int
    guaranteed: Decimal
    limit: Decimal
    takes_small_pods: bool
    is_on_loan: bool
    card_mib: int | None
    """For a pool of fractions, if the catalog knows it."""
    has_nodes_out: bool = False


class Adjustment(BaseModel, frozen=True):
    """The units by which a guarantee differs from the one in the tenant's file."""

    borrowed: Decimal
    lent: Decimal
    lost: Decimal
    """To outages."""
    until: date | None
    """The last day of the loan that ends first."""


class Summary(BaseModel, frozen=True):
    tenant: str
    scheduler: str
    host_mutates: bool
    queues: tuple[QueueSummary, ...]
    min_runtime: int
    """The seconds for which its own work keeps what it borrowed."""
    longest_min_runtime: int
    """The same for any tier."""
    longest_grace: int = 0
    """The most seconds that a pod of any tier may take to stop."""
    adjustments: dict[str, Adjustment] = {}
    """By offer."""


def _adjustments(holding: Holding) -> dict[str, Adjustment]:
    tenant, lost = holding.tenant, holding.lost
    loans = [loan for loan in holding.loans if not loan.starts]
    found = {}
    for key in sorted({loan.offer.key for loan in loans} | lost.keys()):
        alike = [loan for loan in loans if loan.offer.key == key]
        found[key] = Adjustment(
            borrowed=sum((loan.amount for loan in alike if loan.borrower == tenant.name), Decimal(0)),
            lent=sum((loan.amount for loan in alike if loan.lender == tenant.name), Decimal(0)),
            lost=lost.get(key, Decimal(0)),
            until=min((loan.until for loan in alike), default=None),
        )
    return found


def summary(holding: Holding) -> Summary:
    tenant, cluster = holding.tenant, holding.tenant.cluster
    queues = [
        QueueSummary(
            name=queue.name,
            offer=queue.offer.key,
            pool=(pool := queue.offer.pool).name,
            mode=pool.mode,
            resource=queue.offer.resource,
            unit=queue.offer.unit,
            per_node=queue.offer.per_node,
            guaranteed=queue.grant.guaranteed,
            limit=queue.grant.limit,
            takes_small_pods=queue.takes == names.SMALL,
            is_on_loan=queue.name in holding.queues_on_loan,
            card_mib=pool.card_mib,
            has_nodes_out=bool(pool.nodes_out()),
        )
        for queue in holding.queues
        if queue.takes
    ]
    return Summary(
        tenant=tenant.name,
        scheduler=cluster.scheduler.name,
        host_mutates=cluster.host_defaults is not None,
        queues=tuple(queues),
        min_runtime=seconds(tenant.tier.queue.reclaim_min_runtime or ""),
        longest_min_runtime=max(map(seconds, cluster.min_runtimes), default=0),
        longest_grace=max(map(seconds, cluster.grace_periods), default=0),
        adjustments=_adjustments(holding),
    )
