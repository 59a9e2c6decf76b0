"""A tier that needs no reviewer must bound what its tenants ask for."""

from collections.abc import Iterator

from sublet.base import codes
from sublet.base.findings import Finding, Place
from sublet.checks.registry import Context, check
from sublet.model.cluster import Cluster

NO_CEILINGS = codes.error("no-ceilings", "A tier has `self_service`, and no `ceilings`.")


@check
def self_service_has_ceilings(cluster: Cluster, context: Context) -> Iterator[Finding]:
    one_of_each_tier = {tenant.tier_name: tenant for tenant in cluster.tenants.values()}
    for name, tenant in one_of_each_tier.items():
        if tenant.tier.self_service and not tenant.tier.ceilings.bounds:
            message = f"{name} has `self_service`, and nothing bounds what its tenants ask for"
            fix = "give it `ceilings`, such as `{cpu: 64, memory: 512Gi, storage: 2Ti, gpu_guaranteed: 4}`"
            yield Finding(NO_CEILINGS, Place(tenant.path, ("parameters", "tier", "self_service")), message, fix)
