"""A guarantee that is given while another tenant's pods can still hold its units."""

from collections.abc import Iterator
from decimal import Decimal

from sublet.accounts.ledger import ledger
from sublet.change.hazards.kind import Hazard, Kind, affected
from sublet.model.cluster import Cluster, Tenant
from sublet.spec.quantity import plain

GUARANTEE_IN_USE = Kind("guarantee-in-use", "One change drops a tenant's grant and guarantees its units to another.")


def _abandons(tenant: Tenant, key: str) -> bool:
    """Whether the tenant has no queue left for this offer. A grant of zero keeps one, to be reclaimed from."""
    return key not in tenant.holding.queued


def of_guarantees(old: Cluster, new: Cluster) -> Iterator[Hazard]:
    earlier, live = old.once(ledger), {tenant.name: tenant for tenant in new.live_tenants}
    for key, account in new.once(ledger).items():
        if key not in earlier:
            continue
        was = {name: grant.guaranteed for name, grant in earlier[key].tenants.items()}
        now = {name: grant.guaranteed for name, grant in account.tenants.items()}
        leavers = {name: held for name, held in was.items() if held and name in live and _abandons(live[name], key)}
        gainers = [name for name, held in now.items() if held > was.get(name, 0)]
        short = sum([*now.values(), *leavers.values()], Decimal(0)) - account.offer.in_service()
        if leavers and gainers and short > 0:
            facts = {name: (plain(was.get(name, 0)), plain(now.get(name, 0))) for name in (*leavers, *gainers)}
            change = f"{key} goes from {', '.join(leavers)} to {', '.join(gainers)}"
            lost = (
                f"pods that run there go on, so {account.offer.amount(short)} of the new guarantees may never "
                f"come free. {affected(gainers)}"
            )
            safe_way = (
                f"keep `{key}: {{guaranteed: 0}}` under `gpu` until the pods are gone, so that they can be evicted"
            )
            yield GUARANTEE_IN_USE.of(f"{new.name}/{key}", facts, change, lost, safe_way)
