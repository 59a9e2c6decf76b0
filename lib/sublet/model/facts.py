"""What the admission rules need to know of a tenant. They read it from annotations on its Namespace."""

from collections.abc import Callable, Iterable

from sublet.model import datasets, names
from sublet.model.holding import Holding
from sublet.spec.fields import seconds
from sublet.spec.quantity import plain


def _grants(holding: Holding) -> list[str]:
    found = []
    for pool in holding.preferred_pools:
        for grant in (grant for grant in holding.grants.values() if grant.pool is pool):
            if pool.mode == "fractions":
                found.append(f"{pool.name}={names.FRACTION}")
            if pool.mode != "fractions" or grant.limit >= 1:
                found.append(f"{pool.name}={grant.offer.resource}")
    return found


def _queues(holding: Holding) -> list[str]:
    rows = []
    for queue in holding.open_queues:
        pool = queue.offer.pool
        is_first = queue.takes != names.SMALL and pool in holding.whole_node_pools
        rows.append(f"{pool.name}={queue.takes}={queue.name}={queue.largest_pod}{'=first' if is_first else ''}")
    return rows


def _bounds(holding: Holding) -> list[str]:
    return [f"{each.name}={plain(each.grant.guaranteed)}={plain(each.grant.limit)}" for each in holding.open_queues]


def _flags(holding: Holding) -> list[str]:
    tenant = holding.tenant
    flags = {"dedicated-cpu": bool(tenant.own_cpu_pools), "require-digest": tenant.tier.images.pinned}
    return [flag for flag, is_set in flags.items() if is_set]


FACTS: dict[str, Callable[[Holding], Iterable[str]]] = {
    names.GRANTS: _grants,
    names.QUEUES: _queues,
    names.BOUNDS: _bounds,
    names.ON_LOAN: lambda held: held.queues_on_loan,
    names.SHARE_POOLS: lambda held: [pool.name for pool in held.pools if pool.spec.sharing.replicas],
    names.PRIORITY_CLASSES: lambda held: held.tenant.tier.usable_classes,
    names.REGISTRIES: lambda held: [registry.rstrip("/") + "/" for registry in held.tenant.tier.images.registries],
    names.FLAGS: _flags,
    names.NETWORKS: lambda held: held.tenant.tier.networks,
    names.GRACE_SECONDS: lambda held: [str(seconds(held.tenant.tier.queue.max_grace_period))],
    names.MAX_RUNTIME_SECONDS: lambda held: [str(held.tenant.tier.queue.max_runtime_seconds or "")],
    names.OBJECT_KIB: lambda held: [str(held.tenant.tier.object_size_kib)],
    names.OWNER_ACCOUNTS: lambda held: [
        f"{owner.namespace}:{owner.name}" for owner in held.tenant.owners if owner.namespace
    ],
    names.ENDPOINT_DOMAIN: lambda held: [held.tenant.endpoint_domain or ""],
    names.READ_ONLY_CLAIMS: lambda held: [
        datasets.claim_name(held.tenant, name) for name in datasets.through_csi(held.tenant)
    ],
}
"""What admission reads of a tenant, each from an annotation of its Namespace."""


def facts(holding: Holding) -> dict[str, str]:
    """The annotations of a tenant's Namespace. Each is a comma-separated list, and empty ones are left out."""
    lists = {annotation: ",".join(items(holding)) for annotation, items in FACTS.items()}
    return {annotation: text for annotation, text in lists.items() if text}
