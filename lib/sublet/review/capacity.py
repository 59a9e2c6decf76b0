"""One cluster's capacity and cost, as the data that `capacity --format json` prints."""

from decimal import Decimal
from typing import Any

from sublet.accounts.cost import bill, cents
from sublet.accounts.ledger import Account, ledger, mig_proposal
from sublet.model.cluster import Cluster
from sublet.model.pool import Pool

Data = dict[str, Any]


def _number(units: Decimal) -> int | Decimal:
    return int(units) if units == int(units) else units


def _offer(account: Account) -> Data:
    offer = account.offer
    return {
        "key": offer.key,
        "profile": offer.profile,
        "unit": offer.unit,
        "total": offer.total,
        "maximum": offer.maximum,
        "guaranteed": _number(account.guaranteed),
        "free": _number(account.free),
        "tenants": {name: _number(grant.guaranteed) for name, grant in account.tenants.items()},
        "departments": {
            name: {"guaranteed": _number(grant.guaranteed), "free": _number(grant.guaranteed - account.drawn(name))}
            for name, grant in account.departments.items()
        },
    }


def _pool(pool: Pool, accounts: dict[str, Account]) -> Data:
    proposal = mig_proposal(pool, accounts)
    priced_on = pool.listing.price_date if pool.spec.price is None else None
    return {
        "name": pool.name,
        "type": pool.spec.type,
        "gpu": pool.node.gpu,
        "mode": pool.mode if pool.model else None,
        "dedicated_to": pool.spec.dedicated_to,
        "nodes": pool.nodes,
        "max_nodes": pool.max_nodes,
        "monthly_cost": None
        if pool.hourly is None
        else {"minimum": cents(pool.monthly * pool.nodes), "maximum": cents(pool.monthly * pool.max_nodes)},
        "price_date": priced_on and priced_on.isoformat(),
        "offers": [_offer(accounts[key]) for key in pool.offers],
        "proposal": proposal
        and {"extra_nodes": proposal.extra_nodes, "layout": proposal.layouts, "text": str(proposal)},
    }


def as_data(cluster: Cluster) -> Data:
    accounts, costs = ledger(cluster), bill(cluster)
    return {
        "name": cluster.name,
        "pools": [_pool(pool, accounts) for pool in cluster.pools.values()],
        "monthly_cost": {
            "minimum": costs.minimum,
            "maximum": costs.maximum,
            "tenants": costs.tenants,
            "cost_centers": costs.cost_centers,
            "idle": costs.idle,
            "platform": costs.platform,
            "unpriced_pools": costs.unpriced,
        },
    }
