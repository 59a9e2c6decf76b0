"""Compares the working tree with a commit. The plan is data: `plan_text` and `plan_json` print it."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from sublet.base import clock, git
from sublet.base.findings import Finding, Refused, errors, listing, shown
from sublet.base.parallel import Progress
from sublet.change import applied, approvals, attention, earlier, hazards, new_warnings
from sublet.change.approvals import APPROVALS
from sublet.change.attention import Attention
from sublet.change.changes import ClusterChange, compare
from sublet.change.expiry import turned_platforms
from sublet.change.hazards import charts
from sublet.change.hazards.drivers import of_drivers
from sublet.change.hazards.kind import Hazard
from sublet.change.hazards.platform import moved_folder, removed_cluster, unreadable_base
from sublet.change.hazards.tenants import removed_tenant
from sublet.change.past import Past
from sublet.change.waits import Waits
from sublet.compiler import receipts
from sublet.compiler.pipeline import examine
from sublet.compiler.receipts import Receipts
from sublet.inventory.load import Fleet
from sublet.model.cluster import Cluster, Tenant


@dataclass
class Plan:
    base: str | None
    clusters: list[ClusterChange] = field(default_factory=list)
    attention: list[Attention] = field(default_factory=list)
    hazards: list[Hazard] = field(default_factory=list)
    approved: set[str] = field(default_factory=set)
    warnings: list[Finding] = field(default_factory=list)
    """The warnings that the base does not have."""
    compiler_changes: list[str] = field(default_factory=list)
    """Files that this compiler renders differently from the base's own inventory."""
    notes: list[str] = field(default_factory=list)
    waits: Waits | None = None

    @property
    def passes(self) -> bool:
        return all(hazard.id in self.approved for hazard in self.hazards)


@dataclass
class _Base:
    snapshot: git.Snapshot
    fleet: Fleet
    past: Past
    approvals: Counter[str]
    turned: Collection[str]
    """The clusters' files in which outages only start and end on their days. Nobody needs to look at those."""
    doubtful: dict[str, list[str]]
    """By cluster, its compiled files that may say something else than its inventory does, as this compiler reads it."""

    def lost_platform(self, cluster: str) -> bool:
        return cluster in self.fleet.layout.clusters and cluster not in self.fleet.clusters


def make_plan(root: Path, ref: str, only: str | None, allow: list[str], progress: Progress | None = None) -> Plan:
    snapshot = earlier.find(root, ref)
    changed = git.changed_files(snapshot)
    head = examine(root, only, changed=changed)
    if problems := errors(head.findings):
        raise Refused(*problems)
    with TemporaryDirectory(prefix="sublet-") as scratch, receipts.kept(len(head.targets)) as known:
        old = earlier.load(snapshot, Path(scratch), only, head)
        plan = between(snapshot, old, head, changed, known, only, allow, progress)
    if not snapshot.is_ancestor:
        plan.notes.append(
            f"This branch lacks commits of {shown(ref)}, and what they added shows as removed. Merge or rebase first."
        )
    return plan


def between(
    snapshot: git.Snapshot,
    old: Fleet,
    head: Fleet,
    changed: set[str],
    known: Receipts | None,
    only: str | None = None,
    allow: Iterable[str] = (),
    progress: Progress | None = None,
    vouched: Container[str] = (),
) -> Plan:
    """The plan from `old`, the snapshot's fleet, to `head`.

    Without `known`, no compiler change shows, and only the files in `vouched` are taken to be this compiler's.
    """
    plan = Plan(snapshot.commit, approved=set(allow))
    old_approvals = _add_approvals(plan, snapshot, head.root)
    is_rendered = known is not None and _add_compiler_changes(plan, snapshot, old, known, only, progress)
    doubtful = plan.compiler_changes if is_rendered else [path for path in snapshot.blobs if path not in vouched]
    turned = turned_platforms(old, head.origins.contents, clock.today())
    base = _Base(snapshot, old, Past(snapshot), old_approvals, turned, earlier.by_cluster(doubtful))
    for name in sorted(old.layout.clusters.keys() | head.layout.clusters.keys()):
        if only in (None, name):
            _add_cluster(plan, name, base, head)
    plan.attention += attention.newcomers.of_newcomers(old, head, _newcomers(plan, head))
    plan.warnings = new_warnings.compare(old, head)

    named = {entry.file for entry in plan.attention if not entry.tenant}
    plan.attention += attention.files.of_sources(changed - named - turned.keys(), old, head, only)
    plan.attention += attention.files.of_compiler(plan.compiler_changes)
    plan.attention += attention.files.of_output(changed - set(plan.compiler_changes), plan.clusters, head, only)
    if only and (others := earlier.clusters_of(changed) - {only}):
        plan.notes.append(f"Only {only} is compared, and files of {', '.join(sorted(others))} change too.")
    plan.notes += _notes(plan, snapshot)
    return plan


def _newcomers(plan: Plan, head: Fleet) -> list[Tenant]:
    """The tenants that are added to existing clusters. A new cluster needs attention as a whole."""
    changed = [cluster for cluster in plan.clusters if cluster.change == "changed"]
    added = [(cluster.name, each.name) for cluster in changed for each in cluster.tenants if each.change == "added"]
    return [head.clusters[cluster].tenants[name] for cluster, name in added]


def _first(findings: list[Finding]) -> str:
    return f"{findings[0].place.path}:{findings[0].place.line}: {findings[0].message}"


def _add_approvals(plan: Plan, base: git.Snapshot, root: Path) -> Counter[str]:
    """Adds the new approvals to the plan, and returns the base's. Those are spent, and approve nothing now."""
    present = approvals.in_working_tree(root)
    try:
        spent = approvals.parse(base.read([APPROVALS]).get(APPROVALS, b""))
    except Refused as refusal:
        plan.notes.append(f"No approval counts as new, since the base's cannot be read: {_first([*refusal.findings])}")
        return present
    plan.approved.update(present - spent)
    return spent


def _add_compiler_changes(
    plan: Plan, base: git.Snapshot, old: Fleet, known: Receipts, only: str | None, progress: Progress | None
) -> bool:
    """Adds what this compiler renders differently to the plan, and returns whether that could be told."""
    try:
        plan.compiler_changes = earlier.rendered_differently(base, earlier.to_render(old, only), known, progress)
    except Refused as refusal:
        cause = _first([*refusal.findings])
        plan.notes.append(f"The base no longer compiles, so compiler changes are not shown: {cause}")
        return False
    return True


def _unread_tenants(name: str, base: _Base) -> dict[str, str | None]:
    """The base's tenants that its inventory does not yield, each with its file if that is known."""
    files, cluster = base.fleet.layout.clusters.get(name), base.fleet.clusters.get(name)
    known: dict[str, str | None] = {}
    if errors(base.fleet.findings):
        known |= dict.fromkeys(applied.tenants(base.snapshot, name))
    known |= files.tenants if files else {}
    return {tenant: file for tenant, file in known.items() if not (cluster and tenant in cluster.tenants)}


def _of_unread(name: str, base: _Base, unread: dict[str, str | None], new: Cluster) -> Iterator[Hazard]:
    gone = {tenant: file for tenant, file in sorted(unread.items()) if tenant not in new.tenants}
    retired = applied.retired(base.snapshot, name, gone)
    for tenant in gone:
        yield removed_tenant(name, tenant, tenant in retired, None)
    unknown = sorted(unread.keys() & new.tenants.keys())
    if base.lost_platform(name):
        unknown.insert(0, "platform.yml")
    if unknown:
        yield unreadable_base(name, unknown)


def _add_cluster(plan: Plan, name: str, base: _Base, head: Fleet) -> None:
    old, new, unread = base.fleet.clusters.get(name), head.clusters.get(name), _unread_tenants(name, base)
    difference = None if base.lost_platform(name) else compare(name, old, new, set(unread))
    if difference:
        plan.clusters.append(difference)
    if new is None:
        plan.hazards.append(removed_cluster(name))
        return

    chart_moves = charts.moves(old, new, applied.chart_versions(base.snapshot, name, base.doubtful.get(name, ())))
    if old:
        plan.hazards += [*hazards.of_cluster(old, new), *of_drivers(old, new, chart_moves)]
    plan.hazards += hazards.of_history(old, new, unread, head, base.past, base.approvals)
    folders = base.snapshot.prefix, base.snapshot.own_prefix
    if old and folders[0] != folders[1] and old.spec.gitops.path == new.spec.gitops.path:
        plan.hazards.append(moved_folder(name, *folders))
    plan.hazards += charts.of_charts(name, chart_moves)
    plan.hazards += _of_unread(name, base, unread, new)

    if difference:
        plan.attention += _attention(old, new, difference, new.path in base.turned)
    plan.attention += attention.platform.of_versions(old, new, chart_moves)


def _attention(old: Cluster | None, new: Cluster, difference: ClusterChange, is_turned: bool) -> Iterator[Attention]:
    paths = new.paths_from
    for change in difference.tenants:
        if tenant := new.tenants.get(change.name):
            hosts = [path.tenant for path in paths.get(tenant.name, ())]
            yield from attention.tenants.of_tenant(old.tenants.get(tenant.name) if old else None, tenant, hosts)
    if old:
        yield from attention.platform.of_books(old, new)
        yield from attention.outages.of_cluster(old, new)
        yield from attention.platform.of_sign_in(old, new)
    keys = [detail.key for detail in difference.platform]
    if is_turned:
        keys = [key for key in keys if key not in {f"pools.{name}.outages" for name in new.pools}]
    yield from attention.platform.of_settings(old, new, keys)


def _notes(plan: Plan, base: git.Snapshot) -> Iterator[str]:
    if base.commit is None:
        yield "There is no earlier commit, so everything is new."
    if base.prefix != base.own_prefix:
        yield f"The platform has moved, so it is compared with the base's {base.prefix or 'top folder'}"
    if unused := plan.approved - {hazard.id for hazard in plan.hazards}:
        yield f"These approvals match no change: {listing(sorted(unused))}"
