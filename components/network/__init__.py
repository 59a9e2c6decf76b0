"""Default deny, and just the flows that a tenant needs.

Between tenants, ingress is the gate: all may send to tenant namespaces and none receives by default,
so an `allow_from` changes one tenant's files only.
"""

from sublet.component import Cluster, Files, Tenant

from . import cilium, policies

SERVES = ("tenant.network", "tenant.network.ingress_ports", "tenant.services")


def platform(cluster: Cluster) -> Files:
    if cluster.network.cni != "cilium":
        return {}
    return {"manifests/policies/metadata.yaml": cilium.deny_metadata()}


def tenant(tenant: Tenant) -> Files:
    extras = cilium.for_tenant(tenant) if tenant.cluster.network.cni == "cilium" else []
    return {"manifests/network.yaml": policies.for_tenant(tenant) + extras}
