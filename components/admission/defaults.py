"""For tenants without a vCluster: the same pod defaults, on the host, where it can mutate."""

from sublet.component import (
    ADMISSION,
    TENANT,
    Cluster,
    Document,
    names,
    namespace_list,
    namespace_text,
    policy_spec,
    resource,
)

from .engines import NO_AUTOGEN

_NAME = "sublet-pod-defaults"


def pod_defaults(cluster: Cluster) -> list[Document]:
    own_nodes = f"'dedicated-cpu' in {namespace_list(names.FLAGS)}"
    match = {"namespaceSelector": {"matchLabels": {names.ISOLATION_LABEL: "namespace"}}}
    spec = policy_spec(TENANT, namespace_text(names.GRANTS), own_nodes, match)
    if cluster.host_defaults == "native":
        return [
            resource(f"{ADMISSION}/v1", "MutatingAdmissionPolicy", _NAME, spec=spec),
            resource(f"{ADMISSION}/v1", "MutatingAdmissionPolicyBinding", _NAME, spec={"policyName": _NAME}),
        ]
    if cluster.host_defaults == "kyverno":
        return [resource("policies.kyverno.io/v1", "MutatingPolicy", _NAME, spec=spec | NO_AUTOGEN)]
    return []
