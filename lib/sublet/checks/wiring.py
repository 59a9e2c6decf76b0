"""The engine can read the repository, and chart overrides leave alone what the model accounts for."""

from collections.abc import Iterator, Mapping
from typing import Any

from sublet.base.findings import Finding, Place
from sublet.model.cluster import Cluster

# The quota, the network policies and the plan all follow `control_plane`, and would not see these.
_SET_BY_CONTROL_PLANE = {
    "backingStore.database": "backing_store",
    "backingStore.etcd.embedded": "backing_store",
    "backingStore.etcd.external": "backing_store",
    "backingStore.etcd.deploy.enabled": "backing_store",
    "backingStore.etcd.deploy.statefulSet.persistence": "storage",
    "statefulSet.highAvailability.replicas": "replicas",
    "statefulSet.persistence.volumeClaim": "storage",
    "statefulSet.persistence.volumeClaimTemplates": "storage",
    "statefulSet.persistence.dataVolume": "storage",
}


def check(cluster: Cluster) -> Iterator[Finding]:
    gitops = cluster.spec.gitops
    if gitops.engine == "flux" and gitops.url.startswith("ssh://") and not gitops.secret:
        fix = "add `secret: platform-git`; the compiled README then says how to create it"
        yield Finding("missing-key", cluster.place.at("gitops", "url"), "Flux needs a key to read over SSH", fix)
    for values in cluster.vcluster.overrides:
        yield from _overrides(values, cluster.place.at("charts", "vcluster", "values"))
    for tenant in {each.tier_name: each for each in cluster.tenants.values()}.values():
        place = Place(tenant.path, ("parameters", "tier", "vcluster", "values"))
        yield from _overrides(tenant.tier.vcluster.values, place)


def check_path(cluster: Cluster, actual: str | None) -> Iterator[Finding]:
    """`actual` is the platform's folder in its git repository, if it is in one."""
    if actual is not None and (cluster.spec.gitops.path or "") != actual:
        message = f"the engine would look for {cluster.git_path(cluster.name)}, which is not where git has it"
        fix = f"set `path: {actual}`" if actual else "remove `path`"
        yield Finding("gitops-path", cluster.place.at("gitops", "path"), message, fix)


def _overrides(values: Mapping[str, Any], place: Place) -> Iterator[Finding]:
    for dotted, setting in _SET_BY_CONTROL_PLANE.items():
        keys, value = ("controlPlane", *dotted.split(".")), values
        for key in keys:
            value = value.get(key, {}) if isinstance(value, Mapping) else {}
        if value != {}:
            message = f"controlPlane.{dotted} would change a vCluster's storage or size behind the checks and the plan"
            fix = f"set `control_plane.{setting}` under `tenant`, in the tier or in the tenant's file"
            yield Finding("override", place.at(*keys), message, fix)
