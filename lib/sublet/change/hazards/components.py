"""A component that is no longer listed takes its files with it, whatever the settings say."""

from collections.abc import Iterator

from sublet.change.hazards.kind import Hazard, Kind, affected
from sublet.compiler.served_keys import in_force
from sublet.model.cluster import Cluster, Tenant

DROP_COMPONENT = Kind("drop-component", "A component leaves the list of a cluster or of a tenant.")

_LOST = "all that it rendered leaves the output, and is then pruned or left unmanaged"
_SAFE_WAY = "switch the feature off by its own key, or first take over what the component renders"


def _dropped(old: Cluster | Tenant, new: Cluster | Tenant) -> list[str]:
    listed = old.parameters.get("components")
    if listed == new.parameters["components"]:
        return []
    names = in_force(new, map(str, listed)) if isinstance(listed, list) else ()
    return [name for name in names if name not in in_force(new, new.parameters["components"])]


def of_components(old: Cluster, new: Cluster) -> Iterator[Hazard]:
    for name in _dropped(old, new):
        change = f"{new.name} drops the component {name}"
        yield DROP_COMPONENT.of(new.name, {"component": (name, None)}, change, _LOST, _SAFE_WAY)
    losers: dict[str, list[str]] = {}
    for tenant in new.tenants.values():
        if tenant.name in old.tenants:
            for name in _dropped(old.tenants[tenant.name], tenant):
                losers.setdefault(name, []).append(tenant.name)
    for name, tenants in losers.items():
        facts = {"component": (name, None), "tenants": (tenants, None)}
        change = f"tenants of {new.name} drop the component {name}"
        yield DROP_COMPONENT.of(new.name, facts, change, f"{_LOST}. {affected(tenants)}", _SAFE_WAY)
