"""The cohorts and queues of each pool and tenant.

A tenant's queue is a Cohort, which has its limit and weight, with two ClusterQueues in it. The firm one has the
guarantee and cannot borrow, so nothing in it is ever evicted. The other has nothing of its own: it borrows the
guarantee first, where no other tenant can reclaim it, and then from the pool.
"""

from collections.abc import Mapping
from decimal import Decimal

from sublet.component import KEEP, Document, Offer, Pool, Queue, Tenant, owned, plain, resource
from sublet.schedulers.kueue import keys, units

_NOTHING = Decimal(0)
_PLENTY = Decimal(10**15)


def _groups(pool: Pool, nominal: Mapping[str, Decimal], borrowing: Mapping[str, Decimal]) -> list[Document]:
    """Quotas by resource. One without a `borrowing` amount can borrow whatever its parent can."""
    quotas = [
        {"name": name, "nominalQuota": plain(amount)}
        | ({"borrowingLimit": plain(borrowing[name])} if name in borrowing else {})
        for name, amount in nominal.items()
    ]
    return [{"coveredResources": list(nominal), "flavors": [{"name": keys.flavor(pool), "resources": quotas}]}]


def _everything(offer: Offer) -> dict[str, Decimal]:
    """All that the pool can have of each resource. A pod that asked for one that is left out would wait for ever."""
    pool = offer.pool
    return {
        offer.resource: Decimal(offer.maximum),
        "cpu": pool.node.cpu * pool.max_nodes,
        "memory": Decimal(pool.node.memory * pool.max_nodes),
        **dict.fromkeys(("ephemeral-storage", *pool.node.devices), _PLENTY),
    }


def _branch(queue: Queue) -> Document:
    """A Cohort's spec. Its guarantee is the sum of those below it."""
    borrowing = {name: limit - guaranteed for name, (guaranteed, limit) in units.amounts(queue).items()}
    return {
        "parentName": queue.parent,
        "fairSharing": {"weight": plain(queue.grant.weight)},
        "resourceGroups": _groups(queue.offer.pool, dict.fromkeys(borrowing, _NOTHING), borrowing),
    }


def root_cohorts(pool: Pool) -> list[Document]:
    """A root for each offer.

    A root lends all of the pool, on top of the tenants' guarantees, and so need not change with them. It is the nodes
    that run out, and Kueue then reclaims as it would for quota.
    """
    specs = {
        offer.top_queue: {"resourceGroups": _groups(pool, _everything(offer), {})} for offer in pool.offers.values()
    }
    labels = {keys.POOL: pool.name}
    return [resource(keys.API, "Cohort", name, None, labels, KEEP, spec=spec) for name, spec in specs.items()]


def _cluster_queues(tenant: Tenant, queue: Queue) -> dict[str, Document]:
    """The specs of a queue's two ClusterQueues, by name."""
    pool = queue.offer.pool
    guarantee = _everything(queue.offer) | {name: amount for name, (amount, _) in units.amounts(queue).items()}
    nothing = dict.fromkeys(guarantee, _NOTHING)

    def spec(groups: list[Document], own_victims: str) -> Document:
        return {
            "cohortName": queue.name,
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": tenant.namespace}},
            "queueingStrategy": "BestEffortFIFO",
            "preemption": {"reclaimWithinCohort": "Any", "withinClusterQueue": own_victims},
            "resourceGroups": groups,
        }

    return {
        queue.name: spec(_groups(pool, nothing, {}), "LowerPriority"),
        keys.firm(queue.name): spec(_groups(pool, guarantee, nothing), "Never"),
    }


def tenant_queues(tenant: Tenant) -> list[Document]:
    documents = []
    for queue in tenant.queues:
        labels = {keys.POOL: queue.offer.pool.name}
        cohort = _branch(queue)
        documents.append(owned(tenant, keys.API, "Cohort", queue.name, labels=labels, spec=cohort))
        for name, spec in _cluster_queues(tenant, queue).items() if queue.takes else ():
            documents += [
                owned(tenant, keys.API, "ClusterQueue", name, labels=labels, spec=spec),
                owned(tenant, keys.API, "LocalQueue", name, tenant.namespace, labels, spec={"clusterQueue": name}),
            ]
    return documents
