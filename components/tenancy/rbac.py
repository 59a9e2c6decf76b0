"""What a tenant's owners may do on the host."""

from sublet.component import Document, Tenant, owned

RBAC = "rbac.authorization.k8s.io"
_READ = ["get", "list", "watch"]
_WRITE = [*_READ, "create", "update", "patch", "delete", "deletecollection"]

# Narrower than the built-in `edit`, which can write NetworkPolicies and claim any host name in an Ingress.
_WORK_IN_NAMESPACE = [
    {
        "apiGroups": [""],
        "resources": [
            "configmaps",
            "persistentvolumeclaims",
            "pods",
            "secrets",
            "serviceaccounts",
            "services",
        ],
        "verbs": _WRITE,
    },
    {
        "apiGroups": [""],
        "resources": ["pods/attach", "pods/exec", "pods/portforward"],
        "verbs": ["get", "create"],
    },
    {"apiGroups": [""], "resources": ["pods/ephemeralcontainers"], "verbs": ["patch", "update"]},
    {"apiGroups": [""], "resources": ["events", "limitranges", "pods/log", "resourcequotas"], "verbs": _READ},
    {
        "apiGroups": ["apps"],
        "resources": [
            "deployments",
            "deployments/scale",
            "replicasets",
            "statefulsets",
            "statefulsets/scale",
        ],
        "verbs": _WRITE,
    },
    {"apiGroups": ["batch"], "resources": ["cronjobs", "jobs"], "verbs": _WRITE},
    {"apiGroups": ["autoscaling"], "resources": ["horizontalpodautoscalers"], "verbs": _WRITE},
    {"apiGroups": ["events.k8s.io"], "resources": ["events"], "verbs": _READ},
    {"apiGroups": ["networking.k8s.io"], "resources": ["networkpolicies"], "verbs": _READ},
    {"apiGroups": ["scheduling.run.ai"], "resources": ["podgroups"], "verbs": _READ},
]


def _connect(tenant: Tenant) -> list[Document]:
    """What `vcluster connect` calls, and no more."""
    # With etcd the control plane is a Deployment, whose pods' names cannot be known.
    pod = {"resourceNames": [f"{tenant.name}-0"]} if tenant.spec.control_plane.store == "sqlite" else {}
    return [
        {"apiGroups": ["apps"], "resources": ["deployments", "statefulsets"], "verbs": ["list"]},
        {"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]},
        {"apiGroups": [""], "resources": ["services"], "resourceNames": [tenant.name], "verbs": ["get"]},
        {
            "apiGroups": [""],
            "resources": ["secrets"],
            "resourceNames": [f"vc-{tenant.name}"],
            "verbs": ["get"],
        },
        {"apiGroups": [""], "resources": ["pods/portforward"], **pod, "verbs": ["get", "create"]},
    ]


def access(tenant: Tenant) -> list[Document]:
    # The binding is never pruned, so access ends by emptying it.
    owners = () if tenant.retired or tenant.host else tenant.spec.owners
    subjects = [{"apiGroup": RBAC, "kind": "Group", "name": owner} for owner in owners]
    rules = _connect(tenant) if tenant.has_vcluster else _WORK_IN_NAMESPACE
    return role_and_binding(tenant, "sublet-owners", rules, subjects)


def role_and_binding(tenant: Tenant, name: str, rules: list[Document], subjects: list[Document]) -> list[Document]:
    binding: Document = {"roleRef": {"apiGroup": RBAC, "kind": "Role", "name": name}}
    if subjects:
        binding["subjects"] = subjects
    return [
        owned(tenant, f"{RBAC}/v1", "Role", name, tenant.namespace, rules=rules),
        owned(tenant, f"{RBAC}/v1", "RoleBinding", name, tenant.namespace, **binding),
    ]
