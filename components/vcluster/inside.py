"""Objects that a vCluster creates in itself. They assist; its admins can delete them, so they enforce nothing."""

from sublet.component import ADMISSION, Document, Tenant, defaults_inside, resource

from .access import OIDC_PREFIX

_RBAC = "rbac.authorization.k8s.io"


def manifests(tenant: Tenant) -> list[Document]:
    objects = [_owners(tenant)] if tenant.host else []
    if tenant.private_nodes:
        return objects
    name, spec = "sublet-pod-defaults", defaults_inside(tenant)
    api = f"{ADMISSION}/{'v1' if tenant.virtual_minor >= 36 else 'v1beta1'}"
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
