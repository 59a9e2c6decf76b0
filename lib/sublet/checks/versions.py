"""The Kubernetes version against Kapsule's and NVIDIA's support."""

from collections.abc import Iterator
from datetime import date

from sublet.base.findings import Finding, listing
from sublet.model.cluster import Cluster


def check(cluster: Cluster, today: date) -> Iterator[Finding]:
    """Only warnings depend on the date: an inventory that compiles today still does next year."""
    version, catalog = cluster.spec.kubernetes, cluster.catalog
    place = cluster.place.at("kubernetes")
    if cluster.spec.scaleway:
        newest = max(set(catalog.kapsule_versions) & set(catalog.gpu_operator_kubernetes))
        upgrade = f'upgrade one minor version at a time, to "{newest}" or later'
        support = catalog.kapsule_versions.get(version)
        if version < min(catalog.kapsule_versions):
            yield Finding("kapsule", place, f"Kapsule does not offer Kubernetes {version}", upgrade)
            return
        if support is None:
            message = f"Kubernetes {version} is newer than the catalog's list for Kapsule"
            yield Finding("kubernetes-support", place, message, "confirm it with `scw k8s version list`")
        elif today >= support.no_new_clusters:
            message = (
                f"Kapsule creates no {version} clusters since {support.no_new_clusters}; "
                f"its support runs until {support.ends}"
            )
            yield Finding("kubernetes-support", place, message, upgrade)
    is_pinned = cluster.gpu_operator.chart.version == catalog.charts["gpu-operator"].version
    if cluster.gpu_pools and is_pinned and version not in catalog.gpu_operator_kubernetes:
        message = f"NVIDIA does not support GPU Operator {cluster.gpu_operator.chart.version} on {version}"
        fix = f"use one of {listing(catalog.gpu_operator_kubernetes)}, or set `charts.gpu-operator.version`"
        yield Finding("kubernetes-support", place, message, fix)
