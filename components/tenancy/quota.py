"""The team's allowance, plus what its control plane takes from the same namespace."""

from decimal import Decimal

from sublet.component import Document, Tenant, owned
from sublet.model import footprint, names
from sublet.model.quantity import GI, MI, bytes_text, cpu_text


def resource_quota(tenant: Tenant) -> Document:
    quota, tier, control_plane = tenant.spec.quota, tenant.tier, tenant.spec.control_plane
    pods, storage = tenant.system_pods, quota.storage
    if tenant.has_vcluster:
        pods = pods + footprint.surge_pods(control_plane, with_dns=not tenant.private_nodes)
        storage += footprint.storage(control_plane)
    own_balancer = int(tenant.needs_load_balancer)

    hard = {
        "pods": "0" if tenant.retired else str(quota.pods + len(pods)),
        "requests.cpu": cpu_text(quota.cpu + sum(pod.cpu for pod in pods)),
        "requests.memory": bytes_text(quota.memory + sum(pod.memory for pod in pods)),
        "requests.storage": bytes_text(storage),
        "services.loadbalancers": str(tier.load_balancers + own_balancer),
        "services.nodeports": str(tier.node_port_quota + own_balancer),
    }
    if quota.cpu_limit is not None:
        hard["limits.cpu"] = cpu_text(quota.cpu_limit + sum(pod.cpu_limit for pod in pods))
    if quota.memory_limit is not None:
        hard["limits.memory"] = bytes_text(quota.memory_limit + sum(pod.memory_limit for pod in pods))
    return owned(tenant, "v1", "ResourceQuota", "sublet", tenant.namespace, spec={"hard": hard | _gpus(tenant)})


def _gpus(tenant: Tenant) -> dict[str, str]:
    """A resource that a quota does not list is unlimited, and only its `requests.` key is enforced."""
    limits = dict.fromkeys([names.GPU, *sorted(offer.resource for offer in tenant.cluster.offers.values())], 0)
    for grant in tenant.grants.values() if tenant.active else ():
        limits[grant.offer.resource] += int(grant.limit)
    return {f"requests.{resource}": str(limit) for resource, limit in limits.items()}


def limit_range(tenant: Tenant) -> Document:
    """Fills in what the quota demands of every container.

    It names no GPU: a `max` would become every container's default, and KAI refuses a fraction
    beside any `nvidia.com/gpu` limit.
    """
    quota = tenant.spec.quota
    cpu, memory = min(Decimal("0.1"), quota.cpu), min(128 * MI, quota.memory)
    defaults: Document = {
        "type": "Container",
        "defaultRequest": {"cpu": cpu_text(cpu), "memory": bytes_text(memory)},
    }
    limits = {}
    if quota.cpu_limit is not None:
        limits["cpu"] = cpu_text(min(Decimal(1), quota.cpu_limit))
    if quota.memory_limit is not None:
        limits["memory"] = bytes_text(min(2 * GI, quota.memory_limit))
    if limits:
        defaults["default"] = limits
    return owned(tenant, "v1", "LimitRange", "sublet", tenant.namespace, spec={"limits": [defaults]})
