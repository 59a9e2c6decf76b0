"""No tenant serves a host name that means something else. With `--cluster`, the other clusters are not read."""

from collections.abc import Iterator

from sublet.base.findings import Finding
from sublet.checks.naming import NAME_TAKEN, may_serve
from sublet.checks.registry import Context, check
from sublet.model.cluster import Cluster, Tenant
from sublet.model.exports import Export
from sublet.model.names import host_of


@check
def hosts_mean_nothing_else(cluster: Cluster, context: Context) -> Iterator[Finding]:
    if not (cluster.spec.access or cluster.spec.ingress):
        return
    others = [other for other in context.clusters if other is not cluster]
    trusted = {host: what for each in (*others, cluster) for host, what in each.once(_trusted_hosts).items()}
    domains = {
        section.domain: f"the domain of {other.name}'s `{key}`"
        for other in others
        for key, section in (("access", other.spec.access), ("ingress", other.spec.ingress))
        if section
    }
    taken = trusted | domains
    with_namesakes = [other for other in others if not other.tenants.keys().isdisjoint(cluster.tenants)]
    for tenant in cluster.live_tenants:
        if tenant.host in trusted:
            message = f"{tenant.name}'s vCluster would be served at {tenant.host}, which is {trusted[tenant.host]}"
            yield Finding(NAME_TAKEN, tenant.place, message, "rename the tenant, or give `access` a domain of its own")
        for host in taken if tenant.endpoint_domain else ():
            if may_serve(tenant, host):
                message = f"{tenant.name} could publish an endpoint at {host}, which is {taken[host]}"
                yield Finding(NAME_TAKEN, tenant.place, message, "rename the tenant, or give `ingress` its own domain")
        for other in with_namesakes:
            if tenant.name in other.tenants and (shared := _contested(tenant, other.tenants[tenant.name])):
                message = f"{shared} is also the host of {tenant.name} in {other.name}, and can lead to only one"
                fix = "rename the newer tenant, or give each cluster its own domains"
                yield Finding(NAME_TAKEN, tenant.place, message, fix)


def _contested(tenant: Tenant, namesake: Tenant) -> str | None:
    if namesake.retired:
        return None
    if tenant.host and tenant.host == namesake.host:
        return tenant.host
    # One team may serve its endpoints from several clusters.
    if set(tenant.owners) == set(namesake.owners):
        return None
    theirs = (namesake.host, namesake.endpoint_domain)
    return next((host for host in (tenant.host, tenant.endpoint_domain) if host and host in theirs), None)


def _trusted_hosts(cluster: Cluster) -> dict[str, str]:
    """The hosts that the platform itself calls, each with a phrase for what it is."""
    spec, tiers = cluster.spec, [tenant.tier for tenant in cluster.one_of_each_tier.values()]
    exports = {name: Export.of(name, dataset) for name, dataset in spec.datasets.items()}
    addresses: dict[str | None, str] = {
        **{registry: "an image registry" for tier in tiers for registry in tier.images.registries},
        **{tier.backups.endpoint: "where backups go" for tier in tiers if tier.backups},
        **{export.server: f"the server of {name}" for name, export in exports.items() if export.is_nfs},
        **{release.chart.repository: "a chart repository" for release in (cluster.vcluster, *cluster.operators)},
        **{service.address: f"the service {name}" for name, service in spec.services.items()},
        **{each.oidc.issuer: "the OIDC issuer" for each in (spec.access, spec.scaleway) if each and each.oidc},
        spec.registry_mirror: "the registry mirror",
        spec.gitops.url: "this repository's host",
    }
    return {host_of(address): what for address, what in addresses.items() if address}
