"""The rules, grouped by what they judge, in the subset of CEL that all three engines run."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sublet.admission import library
from sublet.admission.cel import needed
from sublet.model.cluster import Cluster


@dataclass(frozen=True)
class Judged:
    group: str
    kind: str
    resource: str


@dataclass(frozen=True)
class Policy:
    name: str
    judged: list[Judged]
    cel: dict[str, Any]
    """Its `variables` and `validations`."""


def _policy(name: str, judged: Iterable[Judged]) -> Policy:
    validations = [rule.validation for rule in library.rules() if name in rule.judges]
    expressions = [cel for validation in validations for key, cel in validation.items() if key != "message"]
    variables = needed(library.read("variables.yaml"), expressions)
    return Policy(name, list(judged), {"variables": variables, "validations": validations})


def policies(cluster: Cluster) -> list[Policy]:
    """They read a tenant's grants from its Namespace, so they do not change with the tenants."""
    owners = [
        Judged(spec.group, kind, spec.resource) for kind, spec in cluster.workload_kinds.items() if spec.owns_pods
    ]
    return [
        _policy("pods", [Judged("", "Pod", resource) for resource in ("pods", "pods/ephemeralcontainers")]),
        _policy("owners", owners),
        _policy("services", [Judged("", "Service", "services")]),
        _policy("claims", [Judged("", "PersistentVolumeClaim", "persistentvolumeclaims")]),
        _policy("gpu-configmaps", [Judged("", "ConfigMap", "configmaps")]),
    ]
