"""The team's allowance, plus what its control plane takes from the same namespace."""

from decimal import Decimal

from sublet.component import GI, MI, Document, Tenant, bytes_text, cpu_text, owned


def resource_quota(tenant: Tenant) -> Document:
    hard = {
        key: bytes_text(int(most)) if key.endswith(("memory", "storage")) else cpu_text(most)
        for key, most in tenant.summed_limits.items()
    }
    hard |= {key: str(limit) for key, limit in tenant.counted_limits.items()}
    return owned(tenant, "v1", "ResourceQuota", "sublet", tenant.namespace, spec={"hard": hard})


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
