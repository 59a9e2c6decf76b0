"""Attention to a new tenant that gets what a change to its owners' present one would need attention for."""

from collections.abc import Iterator
from dataclasses import replace

from sublet.model.cluster import Cluster
from sublet.review.attention.entry import Attention
from sublet.review.attention.tenants import WIDER


def of_newcomers(old: Cluster, new: Cluster) -> Iterator[Attention]:
    owners: dict[str, set[object]] = {"trusted": set(), "untrusted": set()}
    for tenant in old.tenants.values():
        owners[tenant.tier.trust].update(tenant.spec.owners)
    outsiders = owners["untrusted"] - owners["trusted"]
    for tenant in new.tenants.values():
        if tenant.name in old.tenants or tenant.tier.trust != "trusted":
            continue
        if promoted := [str(owner) for owner in tenant.spec.owners if owner in outsiders]:
            entry = WIDER["trust"].of_tenant(tenant, "is trusted, and only untrusted tenants were owned by", "tier")
            yield replace(entry, value=", ".join(promoted))
