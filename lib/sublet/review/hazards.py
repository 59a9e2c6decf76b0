"""Changes that destroy something, each with the safe way to make it."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

from sublet.base.findings import listing
from sublet.model import mig
from sublet.model.cluster import Cluster
from sublet.model.pool import Pool
from sublet.model.tenant import Tenant
from sublet.spec.quantity import bytes_text

_NEW_TENANT = "add a tenant under a new name with the new settings, copy the data over, then retire this one"
_NEW_POOL = "add a pool under a new name, move the grants to it, drain the old nodes, then remove the old pool"
_NEW_CLUSTER = "add a cluster under a new name, move the tenants to it, then remove this one"


@dataclass(frozen=True)
class Hazard:
    id: str
    change: str
    lost: str
    safe_way: str


def hazard(kind: str, subject: str, change: str, lost: str, safe_way: str) -> Hazard:
    """The id holds a digest of the change, so that approving one change approves no other."""
    return Hazard(f"{kind}/{subject}/{sha256(change.encode()).hexdigest()[:8]}", change, lost, safe_way)


def _differences(**pairs: tuple[object, object]) -> str:
    return ", ".join(
        f"{key.replace('_', ' ')} from {'unset' if old is None else old} to {'unset' if new is None else new}"
        for key, (old, new) in pairs.items()
        if old != new
    )


def _minor(version: str) -> int:
    major, minor, *_ = version.removeprefix("v").split(".")
    return int(major) * 1000 + int(minor)


def _is_one_step(old: str, new: str) -> bool:
    next_major = _minor(new) == (_minor(old) // 1000 + 1) * 1000
    return next_major or _minor(new) - _minor(old) in (0, 1)


def removed_tenant(cluster: str, name: str, old: Tenant | None, successor: str | None) -> Hazard:
    subject = f"{cluster}/{name}"
    if old and old.retired:
        lost = "its namespace and every volume in it are deleted for good"
        return hazard(
            "delete-data", subject, f"the retired tenant {name} is deleted", lost, "copy what is needed first"
        )
    lost = "nothing is pruned, so its pods keep running on GPUs that now count as free, and nothing manages them"
    safe_way = "merge `state: retired` first, and delete the file in a later pull request"
    if successor:
        change = f"{name} is renamed to {successor}"
        return hazard("rename-tenant", subject, change, f"{successor} starts empty. Of {name}, {lost}", _NEW_TENANT)
    return hazard("remove-tenant", subject, f"{name} is removed without being retired", lost, safe_way)


def _tenant(old: Tenant, new: Tenant) -> Iterator[Hazard]:
    subject, was, now = f"{new.cluster.name}/{new.name}", old.spec.control_plane, new.spec.control_plane
    if change := _differences(isolation=(old.tier.isolation, new.tier.isolation)):
        lost = "its workloads and volumes do not move to the new kind of home"
        yield hazard("isolation", subject, f"{new.name} changes {change}", lost, _NEW_TENANT)
    if not (old.has_vcluster and new.has_vcluster):
        return
    if change := _differences(backing_store=(was.store, now.store)):
        lost = "the vCluster refuses to start, or starts without any of its objects"
        yield hazard("backing-store", subject, f"{new.name} changes {change}", lost, _NEW_TENANT)
    sizes = bytes_text(was.storage), bytes_text(now.storage)
    if change := _differences(volume_size=sizes, storage_class=(was.storage_class, now.storage_class)):
        lost = "a StatefulSet's volumes are fixed, so the release stops upgrading; recreating them loses the vCluster"
        safe_way = f"to grow it, enlarge the claim, then delete the StatefulSet with --cascade=orphan; or {_NEW_TENANT}"
        yield hazard(
            "control-plane-volume", subject, f"{new.name} changes its control plane's {change}", lost, safe_way
        )


def _vcluster_versions(cluster: str, pairs: list[tuple[Tenant, Tenant]]) -> Iterator[Hazard]:
    jumps: dict[tuple[str, str], list[str]] = {}
    for old, new in pairs:
        versions = old.release.chart.version, new.release.chart.version
        if old.has_vcluster and new.has_vcluster and not _is_one_step(*versions):
            jumps.setdefault(versions, []).append(new.name)
    for (before, after), tenants in jumps.items():
        lost = f"vCluster migrates its data forward one minor version at a time. Affected: {listing(tenants)}"
        safe_way = "merge each minor version in turn, and never go back"
        yield hazard("vcluster-version", cluster, f"vCluster goes from {before} to {after}", lost, safe_way)


def _sharing(pool: Pool) -> str:
    layouts = [mig.layout_text(layout) for layout in pool.layouts]
    return " ".join(
        [pool.mode, *(layouts[:1] if len(set(layouts)) == 1 else layouts), str(pool.spec.sharing.replicas or "")]
    ).strip()


def _pool(cluster: Cluster, old: Pool, new: Pool | None, on_scaleway: bool) -> Iterator[Hazard]:
    subject = f"{cluster.name}/{old.name}"
    users = [each.name for each in cluster.tenants_on(old)]
    affected = f"Affected: {listing(users, 20) or 'no tenant'}"
    if new is None:
        if on_scaleway or old.model:
            lost = f"{'its nodes and their pods are' if on_scaleway else 'its scheduler is'} deleted. {affected}"
            yield hazard(
                "remove-pool",
                subject,
                f"the pool {old.name} is removed",
                lost,
                "move its grants and drain its nodes first",
            )
        return
    replaced = _differences(
        node_type=(old.spec.type, new.spec.type),
        root_volume_type=(old.spec.root_volume.type, new.spec.root_volume.type),
        root_volume_gb=(old.root_volume_gb, new.root_volume_gb),
    )
    if on_scaleway and replaced:
        lost = f"Terraform deletes all of its nodes before it creates new ones. {affected}"
        yield hazard("replace-pool", subject, f"the pool {old.name} changes {replaced}", lost, _NEW_POOL)
    if change := _differences(sharing=(_sharing(old), _sharing(new))):
        kind = "mig-layout" if old.mode == new.mode == "mig" else "sharing-mode"
        lost = f"every GPU of the pool must be idle, so all work on it ends, on unchanged slices too. {affected}"
        yield hazard(kind, subject, f"the pool {old.name} changes {change}", lost, _NEW_POOL)


def _cloud(old: Cluster, new: Cluster) -> Iterator[Hazard]:
    was, now, name = old.spec.scaleway, new.spec.scaleway, new.name
    if was and not now:
        lost = "its Terraform root disappears, and nothing manages the cloud resources that you still pay for"
        yield hazard("leave-terraform", name, f"{name} loses `scaleway`", lost, "take over a copy of the root first")
    if now and not was:
        lost = "Terraform creates a second, empty cluster beside the one that runs"
        yield hazard(
            "enter-terraform", name, f"{name} gains `scaleway`", lost, "import the running one with `tofu import`"
        )
    if not (was and now):
        return
    offers = list(new.catalog.kapsule_max_nodes)
    smaller = offers.index(now.type) < offers.index(was.type)
    ranges = {
        key: tuple(listing(map(str, getattr(each.network, key))) for each in (old, new))
        for key in ("pods", "services", "nodes")
    }
    if change := _differences(
        region=(was.region, now.region),
        project=(was.project, now.project),
        type=(was.type, now.type if smaller else was.type),
        **{f"network.{key}": (pair[0], pair[1]) for key, pair in ranges.items()},
    ):
        lost = "Terraform would replace the network or the cluster, and with it every tenant"
        yield hazard("replace-cluster", name, f"{name} changes {change}", lost, _NEW_CLUSTER)
    elif change := _differences(zone=(was.zone, now.zone), private_nodes=(was.private_nodes, now.private_nodes)):
        lost = "Terraform replaces every pool at once, and volumes cannot leave their zone"
        yield hazard("replace-pools", name, f"{name} changes {change}", lost, _NEW_CLUSTER)
    if change := _differences(state_bucket=(was.state_bucket, now.state_bucket)):
        lost = "with an empty state, Terraform creates everything a second time"
        yield hazard(
            "move-state", name, f"{name} changes {change}", lost, "run `tofu init -migrate-state` in both roots"
        )


def _platform(old: Cluster, new: Cluster) -> Iterator[Hazard]:
    name = new.name
    if not _is_one_step(old.spec.kubernetes, new.spec.kubernetes):
        change = f"Kubernetes goes from {old.spec.kubernetes} to {new.spec.kubernetes}"
        lost = "the host, and each vCluster that follows it, upgrade one minor version at a time and never go back"
        yield hazard("kubernetes-version", name, change, lost, "merge and apply each minor version in turn")
    if change := _differences(
        engine=(old.spec.gitops.engine, new.spec.gitops.engine), namespace=(old.gitops_namespace, new.gitops_namespace)
    ):
        lost = "two engines, or two sets of releases, would own the same objects"
        safe_way = "stop the old engine's controllers before merging, and delete none of its objects while they run"
        yield hazard("move-gitops", name, f"{name}'s GitOps changes {change}", lost, safe_way)
    homes = [each.gpu_operator.namespace if each.installs_gpu_operator else None for each in (old, new)]
    if homes[1] and homes[0] != homes[1]:
        change = f"{name}'s GPU Operator is installed anew, in {homes[1]}"
        lost = "the running one is uninstalled or fights with it, which reloads the drivers and ends all GPU work"
        safe_way = "drain the GPU nodes and remove the running operator first"
        yield hazard("move-gpu-operator", name, change, lost, safe_way)
    if change := _differences(
        engine=(old.spec.policy_engine, new.spec.policy_engine),
        installed_by_sublet=(bool(old.policy_release), bool(new.policy_release)),
    ):
        lost = "the old rules or their engine go before the new ones enforce, and until then tenants are unguarded"
        safe_way = "before merging, have the new engine running and apply this branch's policies by hand"
        yield hazard("policy-engine", name, f"{name}'s admission changes {change}", lost, safe_way)


def removed_cluster(name: str) -> Hazard:
    lost = "its tenants keep running unmanaged, and its Terraform root disappears"
    return hazard("remove-cluster", name, f"the cluster {name} is removed", lost, "retire and delete its tenants first")


def of_cluster(old: Cluster, new: Cluster) -> Iterator[Hazard]:
    added = [tenant for name, tenant in new.tenants.items() if name not in old.tenants]
    newcomers = {tenant.spec.owners: tenant.name for tenant in added}
    for name, tenant in old.tenants.items():
        if name not in new.tenants:
            yield removed_tenant(old.name, name, tenant, newcomers.get(tenant.spec.owners))
    pairs = [(tenant, new.tenants[name]) for name, tenant in old.tenants.items() if name in new.tenants]
    for pair in pairs:
        yield from _tenant(*pair)
    yield from _vcluster_versions(new.name, pairs)
    for name, pool in old.pools.items():
        yield from _pool(old, pool, new.pools.get(name), bool(old.spec.scaleway and new.spec.scaleway))
    yield from _cloud(old, new)
    yield from _platform(old, new)
