"""For tenants without a vCluster: the same pod defaults, on the host, where it can mutate."""

from sublet.component import ADMISSION, Cluster, Document, defaults_on_host, resource

from .engines import NO_AUTOGEN

_NAME = "sublet-pod-defaults"


def pod_defaults(cluster: Cluster) -> list[Document]:
    spec = defaults_on_host()
    if cluster.host_defaults == "native":
        return [
            resource(f"{ADMISSION}/v1", "MutatingAdmissionPolicy", _NAME, spec=spec),
            resource(f"{ADMISSION}/v1", "MutatingAdmissionPolicyBinding", _NAME, spec={"policyName": _NAME}),
        ]
    if cluster.host_defaults == "kyverno":
        return [resource("policies.kyverno.io/v1", "MutatingPolicy", _NAME, spec=spec | NO_AUTOGEN)]
    return []
