"""A new tenant whose name comes with what was meant for another."""

from collections.abc import Collection, Iterator

from sublet.model.cluster import Cluster
from sublet.review.hazards.kind import Hazard, Kind
from sublet.review.paths import paths_from

INHERIT_ACCESS = Kind("inherit-access", "A new tenant takes a name that an `allow_from` or `dedicated_to` had already.")
INHERIT_DATA = Kind("inherit-data", "A new tenant takes the name of one that went without being retired.")


def of_names(old: Cluster, new: Cluster, newcomers: Collection[str]) -> Iterator[Hazard]:
    if not newcomers:
        return
    earlier, present = paths_from(old), paths_from(new)
    for name in sorted(newcomers):
        tenant = new.tenants[name]
        hosts = {path.host for path in earlier.get(name, ())}
        pools = {pool.name for pool in old.dedicated_pools.get(name, ())}
        gifts = [f"a path to {path}" for path in present.get(name, ()) if path.host in hosts]
        gifts += [f"the pool {pool.name}" for pool in tenant.dedicated_pools if pool.name in pools]
        if not gifts:
            continue
        facts = {
            "owners": (None, sorted(map(str, tenant.spec.owners))),
            "tier": (None, tenant.tier_name),
            "paths": (None, [[path.host, path.ports] for path in present.get(name, ()) if path.host in hosts]),
            "pools": (None, sorted(pools)),
        }
        change = f"the new tenant {name} gets {', '.join(gifts)}"
        lost = "that was given to the name before this tenant had it, perhaps for another team"
        safe_way = "choose another name, or first remove the entries that have this one"
        yield INHERIT_ACCESS.of(f"{new.name}/{name}", facts, change, lost, safe_way)


def inherited_data(cluster: Cluster, name: str) -> Hazard:
    facts = {"owners": (None, sorted(map(str, cluster.tenants[name].spec.owners)))}
    change = f"the new tenant {name} has the name of one that was removed without being retired"
    lost = "nothing of the old one was pruned, so the new owners get its pods, secrets and volumes"
    safe_way = "choose another name; or restore the old file, retire it, and then delete it"
    return INHERIT_DATA.of(f"{cluster.name}/{name}", facts, change, lost, safe_way)
