"""What a tenant of one cluster claims or opens of another. With `--cluster` the others are not read."""

from collections.abc import Iterator
from functools import cache

from sublet.base import codes
from sublet.base.findings import Finding, listing
from sublet.checks.naming import NAME_TAKEN
from sublet.checks.registry import Context, check
from sublet.model.cluster import Cluster
from sublet.model.network import overlap
from sublet.spec.fields import IpRange

OTHER_CLUSTER = codes.warning("other-cluster", "An `egress` entry overlaps a range of another cluster.")


@check
def hosts_are_given_out_once(cluster: Cluster, context: Context) -> Iterator[Finding]:
    if cluster.spec.access is None:
        return
    domain = cluster.spec.access.domain
    others = [
        other
        for other in context.clusters
        if other is not cluster and other.spec.access and other.spec.access.domain == domain
    ]
    for tenant in cluster.live_tenants:
        namesakes = [other.tenants[tenant.name] for other in others if tenant.name in other.tenants]
        rivals = [rival.cluster.name for rival in namesakes if rival.host and not rival.retired]
        if tenant.host and rivals:
            message = (
                f"{tenant.host} is also the host of {tenant.name} in {listing(rivals)}, "
                "so one team's sign-ins would reach the other's vCluster"
            )
            fix = "rename the newer tenant, or give each cluster its own `access.domain`"
            yield Finding(NAME_TAKEN, tenant.place, message, fix)


@check
def egress_names_the_clusters_it_opens(cluster: Cluster, context: Context) -> Iterator[Finding]:
    """No hazard: clusters on separate networks may use the same ranges, and a new path needs attention anyway."""

    @cache
    def opened_by(cidr: IpRange) -> list[str]:
        return [
            f"{other.name}'s {key} range {addresses}"
            for other in context.clusters
            if other is not cluster
            for key, addresses in other.network.own
            if overlap(cidr, addresses)
        ]

    for tenant in cluster.live_tenants:
        for index, entry in enumerate(tenant.spec.network.egress):
            if ranges := opened_by(entry.cidr):
                place = tenant.place.at("network", "egress", index, "cidr")
                message = f"{tenant.name}'s egress to {entry.cidr} overlaps {listing(ranges)}"
                yield Finding(OTHER_CLUSTER, place, message, "list only the addresses that you need")
