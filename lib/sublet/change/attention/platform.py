"""Attention to a cluster as a whole: its settings, its pools' books, and what restarts."""

from collections.abc import Iterator
from decimal import Decimal

from sublet import schedulers
from sublet.accounts.ledger import Account, sold_ledger
from sublet.base import clock
from sublet.change.attention.entry import Attention, Code
from sublet.change.hazards.charts import Move
from sublet.model.cluster import Cluster

PLATFORM = Code("platform", "A cluster's own settings change, or a cluster is added.")
GITOPS = Code("gitops", "The engine must be started again.")
UNTAINTED_POOL = Code("untainted-pool", "A GPU pool loses its taint.")
NODES_PENDING = Code("nodes-pending", "Guarantees rest on nodes that are still to be created.")
GUARANTEE_MOVED = Code("guarantee-moved", "One tenant's guarantee grows by what another's loses.")
READER_ROLE = Code("reader-role", "The first team signs in through IAM, so Kapsule's reader role is cut down.")
RESTART = Code("restart", "A new version of a chart or of Kubernetes, or another mirror, restarts something.")
POD_SECURITY = Code("pod-security", "A new version of Kubernetes brings that version's Pod Security rules.")

_RESTARTS: dict[str, str] = {
    "vcluster": "each control plane restarts, and its API pauses unless it has replicas; workloads run on",
    **dict.fromkeys(
        (each.traits.chart for each in schedulers.ALL.values()),
        "the schedulers restart, and new GPU pods wait meanwhile; running ones go on",
    ),
    "gpu-operator": "its pods restart on every GPU node, and a new driver ends the GPU work there",
    "dra-driver-nvidia-gpu": "its plugin restarts on the NVLink nodes, where new pods wait for a channel meanwhile",
}
_POLICY_ENGINE_RESTARTS = "its webhook restarts, and tenants' changes are refused whenever it does not answer"


def _touched_by(key: str, old: Cluster, cluster: Cluster) -> set[str]:
    """The tenants that a change to this setting affects: all of them, unless it is known to reach few."""
    match key.split("."):
        case ["pools", name, "nodes" | "max_nodes" | "spare_nodes" | "outages" | "price"] if name in cluster.pools:
            return {tenant.name for tenant in cluster.tenants_on(cluster.pools[name])}
        case ["departments", name, *_]:
            return {tenant.name for tenant in cluster.tenants.values() if tenant.spec.department == name}
        case ["namespaces", name]:
            return {name} & cluster.tenants.keys()
        case ["services", name, *_]:
            return {tenant.name for tenant in cluster.live_tenants if name in tenant.spec.services}
        # The first dataset and the last change every tenant's storage quota.
        case ["datasets", name, *_] if old.spec.datasets and cluster.spec.datasets:
            return {tenant.name for tenant in cluster.live_tenants if name in tenant.spec.datasets}
    return set(cluster.tenants)


def of_settings(old: Cluster | None, new: Cluster, keys: list[str]) -> Iterator[Attention]:
    """Attention to a new cluster, or to the platform's settings that differ, which are `keys`."""
    if old is None:
        yield PLATFORM.of_platform(new, new.name, "is a new cluster", new.tenants)
        return
    by_reach: dict[frozenset[str], list[str]] = {}
    for key in dict.fromkeys(keys):
        by_reach.setdefault(frozenset(_touched_by(key, old, new)), []).append(key)
    for tenants, changed in by_reach.items():
        only_key = changed[0] if len(changed) == 1 else None
        yield PLATFORM.of_platform(new, new.name, f"changes {', '.join(changed)}", tenants, only_key)
    if old.spec.gitops != new.spec.gitops:
        what = "changes: after merging, start the engine again as the platform's README says"
        yield GITOPS.of_platform(new, "`gitops`", what, key="gitops")
    for pool in new.system_pools:
        if pool.model and pool.name in old.pools and old.pools[pool.name].taint:
            what = "will have no taint, so control planes and CPU pods can run there"
            yield UNTAINTED_POOL.of_platform(new, pool.name, what, (tenant.name for tenant in new.tenants_on(pool)))


def of_sign_in(old: Cluster, new: Cluster) -> Iterator[Attention]:
    """Attention if Kapsule's reader role is cut down, which one tenant's file can cause."""
    if new.teams_use_iam and not old.teams_use_iam:
        what = "is cut down to listing nodes, for all who have `KubernetesReadOnly`: give auditors a role of their own"
        yield READER_ROLE.of_platform(new, "scaleway:cluster-read", what)


def _guarantees(account: Account | None) -> dict[str, Decimal]:
    return {name: grant.guaranteed for name, grant in account.tenants.items()} if account else {}


def of_books(old: Cluster, new: Cluster) -> Iterator[Attention]:
    earlier, due = old.once(sold_ledger), sold_ledger(old, clock.today())
    for key, account in new.once(sold_ledger).items():
        offer, pool = account.offer, account.offer.pool
        was, now = _guarantees(earlier.get(key)), _guarantees(account)
        existing = offer.per_node * (old.pools[pool.name].nodes if pool.name in old.pools else 0)
        if account.guaranteed > existing:
            what = (
                f"has {offer.amount(account.guaranteed)} guaranteed from the merge on, "
                f"but only {existing} until its new nodes are created"
            )
            holders = [name for name, held in now.items() if held]
            yield NODES_PENDING.of_platform(new, key, what, holders, f"pools.{pool.name}.nodes")

        # A loan that ends on its day takes from nobody.
        losers = [
            name for name, held in _guarantees(due.get(key)).items() if min(held, was.get(name, 0)) > now.get(name, 0)
        ]
        gainers = [name for name, held in now.items() if held > was.get(name, 0)]
        if losers and gainers and _needs_what_was_held(account, was):
            what = f"is guaranteed to {', '.join(gainers)} out of what {', '.join(losers)} had"
            yield GUARANTEE_MOVED.of_platform(new, key, what, [*losers, *gainers])


def _needs_what_was_held(account: Account, was: dict[str, Decimal]) -> bool:
    """Whether the raises would not fit, in the pool or in a department, had nobody's guarantee been lowered."""
    now = _guarantees(account)
    given_up = {name: max(held - now.get(name, 0), Decimal(0)) for name, held in was.items()}
    for department, members in account.members.items():
        if department is None:
            continue
        freed = sum(given_up.pop(name, Decimal(0)) for name in members)
        if account.drawn(department) + freed > account.allotted(department):
            return True
    return sum(given_up.values()) > account.free


def of_versions(old: Cluster | None, new: Cluster, chart_moves: list[Move]) -> Iterator[Attention]:
    for move in chart_moves:
        is_for_gpus = move.chart in (new.scheduler.chart, "gpu-operator", new.dra_driver.name)
        tenants = move.tenants or [tenant.name for tenant in new.live_tenants if tenant.grants or not is_for_gpus]
        what = f"goes from {move.before} to {move.after}: {_RESTARTS.get(move.chart, _POLICY_ENGINE_RESTARTS)}"
        yield RESTART.of_platform(new, move.chart, what, tenants, f"charts.{move.chart}.version")
    if old and old.image("registry/") != new.image("registry/"):
        what = "changes the images of all that Sublet installs: each control plane and operator restarts"
        yield RESTART.of_platform(new, "`registry_mirror`", what, new.tenants, "registry_mirror")
    if old is None or old.minor == new.minor:
        return
    what = (
        f"goes from the rules of {old.pod_security_version} to those of {new.pod_security_version}: running pods "
        "go on, but a new one can be refused for a field that the earlier rules did not judge"
    )
    yield POD_SECURITY.of_platform(
        new, "Pod Security", what, (tenant.name for tenant in new.live_tenants), "kubernetes"
    )
    followers = [
        tenant.name
        for tenant in new.live_tenants
        if tenant.has_vcluster
        and tenant.name in old.tenants
        and old.tenants[tenant.name].virtual_minor != tenant.virtual_minor
    ]
    if followers:
        what = f"goes from {old.spec.kubernetes} to {new.spec.kubernetes} inside vClusters: {_RESTARTS['vcluster']}"
        yield RESTART.of_platform(new, "Kubernetes", what, followers, "kubernetes")
