"""What components return: files, and the Kubernetes objects in them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sublet.describe.settings import visible
from sublet.kube.objects import Document
from sublet.model import names
from sublet.model.cluster import Tenant
from sublet.model.release import Release

Files = dict[str, str | Document | list[Document]]
"""Text is written as it is. Data is written as JSON to a `.json` path, and as YAML to any other."""


@dataclass(frozen=True, eq=False)
class Embedded:
    """A value that is itself a file, such as a ConfigMap's entry."""

    content: Document | list[Document]
    json: bool = False


@dataclass(frozen=True)
class Inline:
    """Stands for the data that another component wrote to this path, for the same target."""

    path: str


KEEP = {
    "kustomize.toolkit.fluxcd.io/prune": "disabled",
    "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
    "argocd.argoproj.io/compare-options": "IgnoreExtraneous",
}
"""Annotations under which neither engine deletes an object that has left git."""

REPLACE = {
    "kustomize.toolkit.fluxcd.io/force": "enabled",
    "argocd.argoproj.io/sync-options": "Force=true,Replace=true",
}
"""Annotations under which both engines recreate an object that cannot be edited."""


def resource(
    api_version: str,
    kind: str,
    name: str,
    namespace: str | None = None,
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, str] | None = None,
    **body: Any,
) -> Document:
    """A Kubernetes object."""
    metadata: Document = {"name": name}
    if namespace:
        metadata["namespace"] = namespace
    if labels:
        metadata["labels"] = labels
    if annotations:
        # These are copied, so that adding to one object's annotations does not add to every object's.
        is_shared = annotations is KEEP or annotations is REPLACE
        metadata["annotations"] = dict(annotations) if is_shared else annotations
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def owned(
    tenant: Tenant,
    api_version: str,
    kind: str,
    name: str,
    namespace: str | None = None,
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, str] | None = None,
    keep: bool = True,
    **body: Any,
) -> Document:
    """An object of a tenant's: labelled as such, and never pruned until the tenant is retired.

    Pass `keep=False` for one that grants something and must go when it leaves the output.
    """
    labels = {names.TENANT_LABEL: tenant.name, **(labels or {})}
    if keep and not tenant.retired:
        annotations = {**annotations, **KEEP} if annotations else KEEP
    return resource(api_version, kind, name, namespace, labels, annotations, **body)


@lru_cache(maxsize=4096)
def markdown(text: str) -> str:
    """A user's text as a code span: the one form in which GitHub renders, links and notifies nothing."""
    text = visible(re.sub(r"[ \t\r\n]+", " ", text).strip(" "))
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if len(fence) > 1 else ""
    return f"{fence}{pad}{text}{pad}{fence}" if text else ""


def critical_quota(release: Release) -> Document:
    """The quota without which some hosts refuse pods of the critical priority classes. It is no limit."""
    classes = ["system-cluster-critical", "system-node-critical"]
    scope = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": classes}]}
    spec = {"hard": {"pods": "1G"}, "scopeSelector": scope}
    return resource(
        "v1", "ResourceQuota", f"{release.name}-critical-pods", release.namespace, annotations=KEEP, spec=spec
    )
