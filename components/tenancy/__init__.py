"""A tenant's place on the host: its namespace, quota, and who may enter."""

from sublet.component import FACTS, KEEP, Cluster, Document, Files, Tenant, names, owned, resource

from .datasets import volumes_and_claims
from .quota import limit_range, resource_quotas
from .rbac import access
from .retirement import stop_workloads

SERVES = ("cluster.retirement_image", "tenant.datasets", "tenant.quota", "tenant.viewers", "tier.workloads")

# Written even when empty. After a change of engine, an annotation that is left out would keep its old value.
_NO_FACTS = dict.fromkeys(FACTS, "")


def platform(cluster: Cluster) -> Files:
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    system = resource("v1", "Namespace", names.SYSTEM_NAMESPACE, labels=labels, annotations=KEEP)
    return {"manifests/base/sublet.yaml": system}


def tenant(tenant: Tenant) -> Files:
    return {
        "manifests/namespace.yaml": [namespace(tenant), *resource_quotas(tenant), limit_range(tenant)],
        "manifests/rbac.yaml": access(tenant),
        "manifests/datasets.yaml": volumes_and_claims(tenant),
        "manifests/retirement.yaml": stop_workloads(tenant) if tenant.retired else [],
    }


def namespace(tenant: Tenant) -> Document:
    about = {"sublet/description": tenant.spec.description, "sublet/cost-center": tenant.spec.cost_center}
    return owned(
        tenant,
        "v1",
        "Namespace",
        tenant.namespace,
        labels=tenant.namespace_labels,
        annotations={**{key: text for key, text in about.items() if text}, **_NO_FACTS, **tenant.admission_facts},
    )
