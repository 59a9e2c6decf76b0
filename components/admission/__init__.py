"""The host's admission rules: one set of CEL, wrapped for the cluster's policy engine.

The rules read a tenant's grants from its Namespace, so they do not grow with the tenants.
"""

from sublet.component import KEEP, Cluster, Files, policies, resource

from . import engines
from .defaults import mutating_policies

SERVES = ("cluster.policy_engine", "tier.images", "tier.networks")


def platform(cluster: Cluster) -> Files:
    engine = cluster.spec.policy_engine
    files: Files = {"manifests/policies/pod-defaults.yaml": mutating_policies(cluster)}
    wrap = {"native": engines.native, "kyverno": engines.kyverno, "gatekeeper": engines.gatekeeper_template}[engine]
    files["manifests/policies/admission.yaml"] = [document for policy in policies(cluster) for document in wrap(policy)]
    if engine == "gatekeeper":
        files["manifests/constraints/admission.yaml"] = [
            engines.gatekeeper_constraint(each) for each in policies(cluster)
        ]
    if release := cluster.policy_release:
        files[f"manifests/base/{engine}.yaml"] = resource("v1", "Namespace", release.namespace, annotations=KEEP)
        files[f"values/{engine}.yaml"] = release.values(engines.VALUES[engine])
    return files
