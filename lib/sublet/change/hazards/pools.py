"""Changes that delete a pool's nodes, or end all work on them."""

from collections.abc import Iterator

from sublet.change.hazards.kind import Hazard, Kind, affected, differing, in_words
from sublet.model import mig
from sublet.model.cluster import Cluster
from sublet.model.pool import Pool

REMOVE_POOL = Kind("remove-pool", "A pool goes, with its nodes or its scheduler.")
REPLACE_POOL = Kind("replace-pool", "Terraform would replace a pool's nodes.")
MIG_LAYOUT = Kind("mig-layout", "A pool's cards are cut into other MIG slices.")
SHARING_MODE = Kind("sharing-mode", "A pool's GPUs are shared in another way.")
REMOVE_NVLINK = Kind("remove-nvlink", "A pool loses `nvlink`, or the DRA driver is installed anew.")

_NEW_POOL = "add a pool under a new name, move the grants to it, drain the old nodes, then remove the old pool"


def _sharing(pool: Pool) -> str:
    layouts = [mig.layout_text(layout) for layout in pool.layouts]
    if len(set(layouts)) == 1:
        layouts = layouts[:1]
    return " ".join([pool.mode, *layouts, str(pool.spec.sharing.replicas or "")]).strip()


def _pool(cluster: Cluster, old: Pool, new: Pool | None, on_scaleway: bool) -> Iterator[Hazard]:
    def users() -> str:
        return affected(tenant.name for tenant in cluster.tenants_on(old))

    subject = f"{cluster.name}/{old.name}"
    if new is None:
        if on_scaleway or old.model:
            lost = f"{'its nodes and their pods are deleted' if on_scaleway else 'no pod starts there'}. {users()}"
            safe_way = "move its grants and drain its nodes first"
            yield REMOVE_POOL.of(subject, {}, f"the pool {old.name} is removed", lost, safe_way)
        return
    facts = differing(
        node_type=(old.spec.type, new.spec.type),
        root_volume_type=(old.spec.root_volume.type, new.spec.root_volume.type),
        root_volume_gb=(old.root_volume_gb, new.root_volume_gb),
    )
    if on_scaleway and facts:
        lost = f"Terraform deletes all of its nodes before it creates new ones. {users()}"
        yield REPLACE_POOL.of(subject, facts, f"the pool {old.name} changes {in_words(facts)}", lost, _NEW_POOL)
    facts = differing(sharing=(_sharing(old), _sharing(new)))
    if facts and old.has_whole_gpus and new.has_whole_gpus:
        lost = f"pods that run keep their queues, so a team may get no whole node until they end. {users()}"
        safe_way = "have the teams restart their pods that take less than a node"
        yield SHARING_MODE.of(subject, facts, f"the pool {old.name} changes {in_words(facts)}", lost, safe_way)
    elif facts:
        kind = MIG_LAYOUT if old.mode == new.mode == "mig" else SHARING_MODE
        lost = f"every GPU of the pool must be idle, so all work on it ends, on unchanged slices too. {users()}"
        relabel = "apply Terraform" if on_scaleway else "run the `kubectl label` command in the platform's README"
        in_place = f"drain its nodes, merge, {relabel} to relabel them, and uncordon them once they offer the new units"
        safe_way = f"{_NEW_POOL}. Or, in place: {in_place}"
        yield kind.of(subject, facts, f"the pool {old.name} changes {in_words(facts)}", lost, safe_way)


def _nvlink(old: Cluster, new: Cluster) -> Iterator[Hazard]:
    for pool in (pool for pool in old.nvlink_pools if pool.name in new.pools):
        if not new.pools[pool.name].domain_nodes:
            facts, change = differing(nvlink=(pool.domain_nodes, None)), f"the pool {pool.name} loses `nvlink`"
            safe_way = "let the jobs that have a ComputeDomain end first"
        elif new.installs_dra_driver and (facts := differing(namespace=(_own_driver(old), _own_driver(new)))):
            change = f"the DRA driver of {pool.name} is installed anew, in {new.dra_driver.namespace}"
            safe_way = "let the jobs that have a ComputeDomain end, and remove the running driver first"
        else:
            continue
        users = affected(tenant.name for tenant in old.tenants_on(pool))
        lost = f"a job that spans nodes can lose its channels, and cannot replace a pod. {users}"
        yield REMOVE_NVLINK.of(f"{old.name}/{pool.name}", facts, change, lost, safe_way)


def _own_driver(cluster: Cluster) -> str | None:
    return cluster.dra_driver.namespace if cluster.installs_dra_driver else None


def of_pools(old: Cluster, new: Cluster) -> Iterator[Hazard]:
    yield from _nvlink(old, new)
    for name, pool in old.pools.items():
        yield from _pool(old, pool, new.pools.get(name), bool(old.spec.scaleway and new.spec.scaleway))
