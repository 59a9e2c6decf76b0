"""What a tenant's owners may do on the host."""

from sublet.component import Document, Tenant, owned, owner_rules

RBAC = "rbac.authorization.k8s.io"


def access(tenant: Tenant) -> list[Document]:
    # The binding is never pruned, so access ends by emptying it.
    owners = () if tenant.retired or tenant.host else tenant.spec.owners
    subjects = [{"apiGroup": RBAC, "kind": "Group", "name": owner} for owner in owners]
    return role_and_binding(tenant, "sublet-owners", owner_rules(tenant), subjects)


def role_and_binding(tenant: Tenant, name: str, rules: list[Document], subjects: list[Document]) -> list[Document]:
    """`subjects` is written even when empty: after a change of engine, a field that is left out keeps its value."""
    role = {"apiGroup": RBAC, "kind": "Role", "name": name}
    return [
        owned(tenant, f"{RBAC}/v1", "Role", name, tenant.namespace, rules=rules),
        owned(tenant, f"{RBAC}/v1", "RoleBinding", name, tenant.namespace, roleRef=role, subjects=subjects),
    ]
