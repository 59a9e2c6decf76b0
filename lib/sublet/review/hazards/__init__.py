"""Changes that destroy something, each with the safe way to make it."""

from collections.abc import Iterator

from sublet.model.cluster import Cluster
from sublet.review.hazards.cloud import of_cloud
from sublet.review.hazards.kind import KINDS, Hazard
from sublet.review.hazards.platform import of_platform, removed_cluster, unreadable_base
from sublet.review.hazards.pools import of_pools
from sublet.review.hazards.tenants import of_tenants, removed_tenant

__all__ = ["KINDS", "Hazard", "of_cluster", "removed_cluster", "removed_tenant", "unreadable_base"]


def of_cluster(old: Cluster, new: Cluster) -> Iterator[Hazard]:
    for find in (of_tenants, of_pools, of_cloud, of_platform):
        yield from find(old, new)
