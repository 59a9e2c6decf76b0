"""A target's effective settings, flat, for comparing and for showing."""

from collections.abc import Iterator, Mapping
from typing import Any

from sublet.model.cluster import Cluster
from sublet.model.tenant import Tenant
from sublet.spec.quantity import plain

Keys = tuple[str, ...]
_NOT_SETTINGS = ("_reclass_", "cluster", "tenant", "tier")


def _flat(value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, Mapping):
        for key, child in value.items():
            yield from _flat(child, (*keys, str(key)))
    else:
        yield keys, value


def _own_parameters(target: Cluster | Tenant) -> dict[str, Any]:
    return {key: value for key, value in target.parameters.items() if key not in _NOT_SETTINGS}


def of_tenant(tenant: Tenant) -> dict[Keys, Any]:
    """Keyed by the path below `parameters`."""
    spec = tenant.spec.model_dump(mode="json")
    for key, grant in tenant.spec.gpu.items():
        spec["gpu"][key]["limit"] = plain(grant.most)
    spec["control_plane"]["backing_store"] = tenant.spec.control_plane.store
    spec["network"] |= {key: list(map(str, getattr(tenant.spec.network, key))) for key in ("egress", "allow_from")}
    return dict(_flat({"tenant": spec, "tier": tenant.tier.model_dump(mode="json"), **_own_parameters(tenant)}, ()))


def of_cluster(cluster: Cluster) -> dict[Keys, Any]:
    return dict(_flat({"cluster": cluster.spec.model_dump(mode="json"), **_own_parameters(cluster)}, ()))


def text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(text, value)) or "none"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {text(child)}" for key, child in value.items()) + "}"
    return "none" if value is None or value == "" else str(value).lower() if isinstance(value, bool) else str(value)
