"""A target's effective settings, flat, for comparing and for showing."""

from collections.abc import Iterator, Mapping
from typing import Any

from sublet.model.cluster import Cluster
from sublet.model.tenant import Tenant

Keys = tuple[str, ...]
_NOT_SETTINGS = ("_reclass_", "cluster", "tenant", "tier")


def flat(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, Mapping):
        for key, child in value.items():
            yield from flat(child, (*keys, str(key)))
    else:
        yield keys, value


def own_parameters(target: Cluster | Tenant) -> dict[str, Any]:
    """Those that the platform team's classes add."""
    return {key: value for key, value in target.parameters.items() if key not in _NOT_SETTINGS}


def of_cluster(cluster: Cluster) -> dict[Keys, Any]:
    """Keyed by the path below `parameters`."""
    return dict(flat({"cluster": cluster.spec.model_dump(mode="json"), **own_parameters(cluster)}))


def text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(text, value)) or "none"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {text(child)}" for key, child in value.items()) + "}"
    if value is None or value == "":
        return "none"
    return str(value).lower() if isinstance(value, bool) else str(value)
