"""Syncing a tenant's Ingresses or HTTPRoutes to the host, where admission judges them."""

from sublet.component import Document, Tenant

_ON = {"enabled": True}


def to_host(tenant: Tenant) -> Document:
    ingress = tenant.cluster.spec.ingress
    if not (ingress and tenant.endpoint_domain):
        return {}
    # Never `gatewayApi.enabled`, which would also sync the tenant's own Gateways.
    return {"gatewayApi": {"httpRoutes": dict(_ON)}} if ingress.gateway else {"ingresses": dict(_ON)}


def from_host(tenant: Tenant) -> Document:
    ingress = tenant.cluster.spec.ingress
    if not (ingress and tenant.endpoint_domain):
        return {}
    if not ingress.gateway:
        return {"ingressClasses": dict(_ON)}
    places = {f"{ingress.namespace}/{ingress.gateway}": f"{ingress.namespace_inside}/{ingress.gateway}"}
    routes = {"defaultVirtualNamespacePolicy": {"from": "All"}}
    return {"gateways": {**_ON, "mappings": {"byName": places}, "allowedRoutes": routes}}
