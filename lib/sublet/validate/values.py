"""A vCluster's values give its tenant no way onto the host beyond what admission watches."""

from collections.abc import Iterator
from typing import Any

from sublet.base.findings import Finding
from sublet.model.tenant import Tenant
from sublet.validate.manifests import File, Output

# The chart's defaults for these are unsafe, so they must be stated.
_REQUIRED = {
    "sync.toHost.endpoints.enabled": (False, "tenants could point a Service at any address"),
    "sync.toHost.endpointSlices.enabled": (False, "tenants could point a Service at any address"),
    "sync.toHost.pods.useSecretsForSATokens": (True, "tokens would be readable in pod annotations"),
    "experimental.syncSettings.setOwner": (False, "deleting the vCluster's Service would delete the tenant's volumes"),
    "networking.advanced.proxyKubelets.byHostname": (False, "the syncer would reach every kubelet"),
    "networking.advanced.proxyKubelets.byIP": (False, "the syncer would reach every kubelet"),
}
_CLUSTER_WIDE = ("persistentVolumes", "storageClasses", "priorityClasses", "namespaces", "volumeSnapshotContents")
_FORBIDDEN = {
    "sync.toHost.networkPolicies.enabled": "a tenant's own NetworkPolicies would add to the host's",
    "policies.networkPolicy.enabled": "the chart's NetworkPolicies would add to the host's, and open the API to all",
    **{f"sync.toHost.{kind}.enabled": "tenants would write cluster-wide objects on the host" for kind in _CLUSTER_WIDE},
    **{
        f"sync.toHost.{kind}.enabled": "tenants could claim any host name, another tenant's included"
        for kind in ("ingresses", "gatewayApi", "gatewayApi.httpRoutes", "gatewayApi.tlsRoutes", "gatewayApi.gateways")
    },
    "sync.toHost.customResources": "tenants would write kinds on the host that no rule watches",
    "sync.toHost.serviceAccounts.enabled": "tenants would choose their pods' identity on the host",
    "sync.fromHost.secrets.enabled": "the host's Secrets would be copied to the tenant",
    "sync.fromHost.nodes.syncBackChanges": "tenants could relabel and untaint the host's nodes",
    "controlPlane.advanced.virtualScheduler.enabled": "pods would be placed without KAI",
    "sync.toHost.pods.hybridScheduling.enabled": "pods would be placed without KAI",
    "experimental.deploy.host": "it would create objects on the host that this proof cannot see",
}
_READING = {"get", "list", "watch"}


def _grants_more_than_reading(rule: Any, cluster_wide: bool) -> bool:
    resources = set(rule.get("resources") or ())
    reaches_others = cluster_wide and bool(resources & {"*", "secrets", "nodes/proxy", "pods/exec", "pods/attach"})
    return reaches_others or not set(rule.get("verbs") or ()) <= _READING


def _prove_values(tenant: Tenant, file: File) -> Iterator[Finding]:
    if bool(file.get("privateNodes", "enabled")) != tenant.private_nodes:
        yield file.breaks("privateNodes must follow the tier's isolation", "privateNodes")
    required = {} if tenant.private_nodes else _REQUIRED
    for key, (value, risk) in required.items():
        if file.get(*key.split(".")) is not value:
            yield file.breaks(f"{key} must be {str(value).lower()}, or {risk}", *key.split("."))
    for key, risk in _FORBIDDEN.items():
        if file.get(*key.split(".")):
            yield file.breaks(f"{key} must stay off, or {risk}", *key.split("."))
    for role in ("role", "clusterRole"):
        for key in ("extraRules", "overwriteRules"):
            if any(
                _grants_more_than_reading(rule, role == "clusterRole") for rule in file.get("rbac", role, key) or ()
            ):
                yield file.breaks(f"rbac.{role}.{key} widens what the syncer may do on the host", "rbac", role, key)


def prove(tenant: Tenant, output: Output) -> Iterator[Finding]:
    if not tenant.has_vcluster:
        return
    if (file := output.values.get("vcluster")) is None:
        yield output.lacks(f"{tenant.name} has no values/vcluster.yaml")
        return
    yield from _prove_values(tenant, file)
    for release in output.of_kind("HelmRelease"):
        if release.namespace == tenant.namespace:
            yield release.breaks("a release in a tenant's namespace reads Secrets that the tenant can write")
        elif release.get("spec", "releaseName") == tenant.name and release.get("spec", "values") != file.data:
            yield release.breaks("this release's values differ from values/vcluster.yaml", "spec", "values")
