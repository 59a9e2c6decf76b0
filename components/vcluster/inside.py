"""Objects that a vCluster creates in itself. They assist; its admins can delete them, so they enforce nothing."""

from sublet.component import Document, Tenant, names, pod_defaults, resource

from .access import OIDC_PREFIX

_RBAC = "rbac.authorization.k8s.io"


def manifests(tenant: Tenant) -> list[Document]:
    objects = [_owners(tenant)] if tenant.host else []
    if tenant.private_nodes:
        return objects
    name, api = (
        "sublet-pod-defaults",
        f"{pod_defaults.ADMISSION}/{'v1' if tenant.virtual_minor >= 36 else 'v1beta1'}",
    )
    grants = tenant.admission_facts.get(names.GRANTS, "")
    spec = pod_defaults.policy_spec(f"'{tenant.name}'", f"'{grants}'", "true" if tenant.own_cpu_pools else "false", {})
    return [
        *objects,
        resource(api, "MutatingAdmissionPolicy", name, spec=spec),
        resource(api, "MutatingAdmissionPolicyBinding", name, spec={"policyName": name}),
    ]


def _owners(tenant: Tenant) -> Document:
    owners = () if tenant.retired else tenant.spec.owners
    return resource(
        f"{_RBAC}/v1",
        "ClusterRoleBinding",
        "sublet-owners",
        roleRef={"apiGroup": _RBAC, "kind": "ClusterRole", "name": "cluster-admin"},
        subjects=[{"apiGroup": _RBAC, "kind": "Group", "name": OIDC_PREFIX + owner} for owner in owners],
    )
