"""Queues, and the one conversion from the inventory's units to KAI's."""

from collections.abc import Iterable
from decimal import Decimal
from functools import cache

from sublet.component import KEEP, Cluster, Document, Grant, Pool, Tenant, names, owned, resource

_API = "scheduling.run.ai/v2"
# The namespace's quota bounds these. Left out, they would be zero, and no pod would start.
_UNLIMITED = {"quota": -1, "limit": -1, "overQuotaWeight": 1}
_MARGIN = Decimal("0.000001")


@cache
def _with_margin(gpus: Decimal) -> Decimal:
    """KAI adds requests as binary floats, in which 0.1 + 0.2 is more than 0.3.

    Amounts that two requests can overshoot in this way get a margin far below the smallest request.
    """
    if gpus % 1 == 0:
        return gpus
    hundredths = int(gpus * 100)
    parts = range(1, min(hundredths, 100))
    overshoots = any(part / 100 + (hundredths - part) / 100 > float(gpus) for part in parts)
    return gpus + _MARGIN if overshoots else gpus


def _resources(grants: Iterable[Grant], released: bool = False) -> Document:
    grants = list(grants)
    counted = [] if released else grants
    gpu = {
        "quota": _with_margin(sum((grant.guaranteed * grant.offer.kai_cost for grant in counted), Decimal(0))),
        "limit": _with_margin(sum((grant.limit * grant.offer.kai_cost for grant in counted), Decimal(0))),
        "overQuotaWeight": max(grant.weight for grant in grants),
    }
    return {"gpu": gpu, "cpu": _UNLIMITED, "memory": _UNLIMITED}


def shared_queues(cluster: Cluster, pool: Pool) -> list[Document]:
    """Never pruned: KAI refuses to delete a queue that has children, which would block them from moving."""

    def queue(name: str, spec: Document) -> Document:
        return resource(_API, "Queue", name, labels={names.POOL_LABEL: pool.name}, annotations=KEEP, spec=spec)

    root = names.root_queue(pool.name)
    queues = [queue(root, {"resources": _resources(pool.everything)})]
    for department, grants in cluster.departments_on(pool).items():
        spec = {"parentQueue": root, "resources": _resources(grants)}
        queues.append(queue(names.department_queue(pool.name, department), spec))
    return queues


def tenant_queues(tenant: Tenant) -> list[Document]:
    """A retired tenant's stay, at zero: only as part of the output can they lose their protection from pruning."""
    policy = tenant.tier.queue
    runtimes = {
        "preemptMinRuntime": policy.preempt_min_runtime,
        "reclaimMinRuntime": policy.reclaim_min_runtime,
    }
    grants = tenant.written_grants.values()
    queues = []
    for pool in dict.fromkeys(grant.pool for grant in grants):
        department = tenant.department_on(pool)
        spec = {
            "parentQueue": names.department_queue(pool.name, department) if department else names.root_queue(pool.name),
            "priority": policy.priority,
            **{key: duration for key, duration in runtimes.items() if duration},
            "resources": _resources((grant for grant in grants if grant.pool is pool), released=tenant.retired),
        }
        queues.append(owned(tenant, _API, "Queue", tenant.queue(pool), labels={names.POOL_LABEL: pool.name}, spec=spec))
    return queues
