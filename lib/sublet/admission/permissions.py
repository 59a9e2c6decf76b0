"""What a tenant's owners may do on the host. Their Role grants this, and `validate` allows no other writes."""

from typing import Any

from sublet.model.tenant import Tenant

READ = ["get", "list", "watch"]
_WRITE = [*READ, "create", "update", "patch", "delete", "deletecollection"]
_OPEN_A_STREAM = ["get", "create"]

RoleRule = dict[str, Any]


def _rule(group: str, resources: list[str], verbs: list[str], only: str | None = None) -> RoleRule:
    return {"apiGroups": [group], "resources": resources, **({"resourceNames": [only]} if only else {}), "verbs": verbs}


def _work_in_namespace(tenant: Tenant) -> list[RoleRule]:
    """Narrower than the built-in `edit`, which can write NetworkPolicies and claim any host name in an Ingress."""
    kinds = tenant.workload_kinds.values()
    writable: dict[str, list[str]] = {}
    for kind in kinds:
        resources = writable.setdefault(kind.group, [])
        resources += [kind.resource, f"{kind.resource}/scale"] if kind.scales else [kind.resource]
    return [
        *(_rule(group, resources, _WRITE) for group, resources in writable.items()),
        *(_rule(kind.group, list(kind.reads), READ) for kind in kinds if kind.reads),
        _rule("", ["pods/attach", "pods/exec", "pods/portforward"], _OPEN_A_STREAM),
        _rule("", ["pods/ephemeralcontainers"], ["patch", "update"]),
        _rule("", ["events", "limitranges", "pods/log", "resourcequotas"], READ),
        _rule("events.k8s.io", ["events"], READ),
        _rule("networking.k8s.io", ["networkpolicies"], READ),
        _rule("scheduling.run.ai", ["podgroups"], READ),
    ]


def _connect(tenant: Tenant) -> list[RoleRule]:
    """What `vcluster connect` calls, and no more."""
    # With etcd the control plane is a Deployment, whose pods' names cannot be known.
    pod = f"{tenant.name}-0" if tenant.spec.control_plane.store == "sqlite" else None
    return [
        _rule("apps", ["deployments", "statefulsets"], ["list"]),
        _rule("", ["pods"], ["list"]),
        _rule("", ["services"], ["get"], only=tenant.name),
        _rule("", ["secrets"], ["get"], only=f"vc-{tenant.name}"),
        _rule("", ["pods/portforward"], _OPEN_A_STREAM, only=pod),
    ]


def owner_rules(tenant: Tenant) -> list[RoleRule]:
    return _connect(tenant) if tenant.has_vcluster else _work_in_namespace(tenant)
