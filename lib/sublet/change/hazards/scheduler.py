"""Changes to the scheduler: to another one, to other hands, or to what it counts running work under."""

from collections.abc import Iterator

from sublet import schedulers
from sublet.change.hazards.kind import Hazard, Kind, affected, differing, in_words
from sublet.model.cluster import Cluster

SWITCH_SCHEDULER = Kind("switch-scheduler", "A cluster gets another scheduler, which does not count running work.")
RECOUNT_POOL = Kind("recount-pool", "The scheduler stops counting the work that runs in a pool.")
MOVE_SCHEDULER = {
    name: Kind(f"move-{name}", f"{each.traits.title} changes hands or namespace.")
    for name, each in schedulers.ALL.items()
}

_EMPTY_FIRST = "first give those tenants `state: suspended`, and wait for their work to end"


def _switched(old: Cluster, new: Cluster) -> Hazard:
    before, after = old.scheduler, new.scheduler
    users = affected(tenant.name for tenant in old.live_tenants if tenant.grants)
    lost = (
        f"running pods go on, but {after.title} neither counts nor evicts them, so a guarantee can go unmet until they "
        f"end. Work that waits, or a gang that loses a pod, must be submitted again. {users}"
    )
    unlabelled = [pool.name for pool in old.gpu_pools if after.pool_label not in pool.labels]
    first = f"give each GPU node the label {after.pool_label}=<its pool>, then " if unlabelled else ""
    safe_way = (
        f"{first}merge, and keep {before.title} running: nothing uninstalls it. Run `sublet doctor`, which names the "
        f"pods that are left and then what to delete. For no gap in the guarantees, {_EMPTY_FIRST}"
    )
    facts = {"scheduler": (before.name, after.name)}
    return SWITCH_SCHEDULER.of(new.name, facts, f"{new.name} goes from {before.title} to {after.title}", lost, safe_way)


def _recounted(old: Cluster, new: Cluster) -> Iterator[Hazard]:
    counted_under = schedulers.scheduler_of(new).objects.counted_under
    for before in old.gpu_pools:
        pool = new.pools.get(before.name)
        facts = differing(name=(counted_under(before), counted_under(pool))) if pool in new.gpu_pools else {}
        if facts and (users := [tenant.name for tenant in old.tenants_on(before)]):
            change = f"{new.scheduler.title} gets a new description of {before.name}, as its topology cannot be edited"
            lost = (
                "pods that run there go on, but are neither counted nor evicted, and new ones can be sent to their "
                f"nodes and wait. {affected(users)}"
            )
            yield RECOUNT_POOL.of(f"{new.name}/{before.name}", facts, change, lost, _EMPTY_FIRST)


def _moved(old: Cluster, new: Cluster) -> Iterator[Hazard]:
    title, before, after = new.scheduler.title, old.scheduler_release, new.scheduler_release
    installed = old.installs_scheduler, new.installs_scheduler
    facts = differing(installed_by_sublet=installed, namespace=(before.namespace, after.namespace))
    if not facts or not any(installed):
        return
    if new.installs_scheduler:
        lost = f"the running {title} is replaced with Sublet's version and values, or fights with it, and GPU pods wait"
        safe_way = "keep `managed: false`; or remove the running release first, but not its CRDs or their objects"
    else:
        release = "HelmRelease" if old.spec.gitops.engine == "flux" else "Application"
        lost = (
            f"Sublet stops upgrading {title}. If the namespace {before.namespace} was last applied without annotations "
            f"against pruning, the engine deletes it, and {title} with it"
        )
        safe_way = (
            f"first see that `kubectl get namespace {before.namespace} -o yaml` says `prune: disabled`; if not, merge "
            f"a fresh compile alone. Never delete the {release} sublet-{before.name} so that it uninstalls"
        )
    change = f"{new.name}'s {title} changes {in_words(facts)}"
    yield MOVE_SCHEDULER[new.scheduler.name].of(new.name, facts, change, lost, safe_way)


def of_scheduler(old: Cluster, new: Cluster) -> Iterator[Hazard]:
    if old.scheduler.name != new.scheduler.name:
        yield _switched(old, new)
    else:
        yield from _moved(old, new)
        yield from _recounted(old, new)
