"""Compares the working tree with a commit."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from sublet.base import codes, git
from sublet.base.findings import Finding, Place, Refused, errors, listing, shown
from sublet.base.parallel import Progress, spread
from sublet.inventory import reader
from sublet.inventory.layout import TARGETS, Layout
from sublet.inventory.load import Fleet
from sublet.output.kapitan_inputs import has_other_inputs
from sublet.output.render import Target, render
from sublet.output.tree import COMPILED
from sublet.pipeline import examine
from sublet.review import hazards
from sublet.review.changes import ClusterChange, compare
from sublet.review.hazards import Hazard

APPROVALS = "approvals.yml"


@dataclass
class Plan:
    base: str | None
    clusters: list[ClusterChange] = field(default_factory=list)
    hazards: list[Hazard] = field(default_factory=list)
    approved: set[str] = field(default_factory=set)
    compiler_changes: list[str] = field(default_factory=list)
    """Files that this compiler renders differently from the base's own inventory."""
    notes: list[str] = field(default_factory=list)

    @property
    def passes(self) -> bool:
        return all(hazard.is_among(self.approved) for hazard in self.hazards)


def make_plan(root: Path, ref: str, only: str | None, allow: list[str], progress: Progress | None = None) -> Plan:
    base = git.snapshot(root, ref)
    head = examine(root, only, changed=git.changed_files(base, "inventory"))
    if problems := errors(head.findings):
        raise Refused(*problems)
    plan = Plan(base.commit, approved={*allow, *_new_approvals(base)})
    with TemporaryDirectory(prefix="sublet-") as scratch:
        old = _load_base(base, Path(scratch), only)
        if broken := errors(old.findings):
            plan.notes.append(f"The base no longer compiles, so compiler changes are not shown: {_first(broken)}")
        elif any(path.startswith(f"{COMPILED}/") for path in base.blobs):
            _add_compiler_changes(plan, base, old, progress)
    for name in sorted(old.layout.clusters.keys() | head.layout.clusters.keys()):
        if only in (None, name):
            _add_cluster(plan, name, old, head)
    plan.notes += _notes(plan, base, ref)
    return plan


def _first(findings: list[Finding]) -> str:
    return f"{findings[0].place.path}:{findings[0].place.line}: {findings[0].message}"


def _load_base(base: git.Snapshot, folder: Path, only: str | None) -> Fleet:
    if not any(path.startswith(f"{TARGETS}/{only}/" if only else f"{TARGETS}/") for path in base.blobs):
        return Fleet(folder, Layout())
    for path, content in base.read(p for p in base.blobs if p.startswith(("inventory/", "components/"))).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return examine(folder, only)


def _add_cluster(plan: Plan, name: str, old: Fleet, head: Fleet) -> None:
    before, after, files = old.clusters.get(name), head.clusters.get(name), old.layout.clusters.get(name)
    unread = set(files.tenants if files else ()) - set(before.tenants if before else ())
    lost_platform = bool(files and files.platform and not before)
    if not lost_platform and (difference := compare(name, before, after, unread)):
        plan.clusters.append(difference)
    if after is None:
        plan.hazards.append(hazards.removed_cluster(name))
        return
    if before:
        plan.hazards += hazards.of_cluster(before, after)
    plan.hazards += [hazards.removed_tenant(name, each, None, None) for each in sorted(unread - after.tenants.keys())]
    if unknown := ["platform.yml"] * lost_platform + sorted(unread & after.tenants.keys()):
        plan.hazards.append(hazards.unreadable_base(name, unknown))


def split_compiled(path: str) -> tuple[str, str]:
    """A path that starts with `compiled/`, as its target's folder and the rest."""
    parts = path.split("/")[1:]
    is_tenants = parts[1:2] == ["tenants"]
    depth = min(3 if is_tenants else 2, len(parts) - 1)
    return "/".join(parts[:depth]), "/".join(parts[depth:])


def _add_compiler_changes(plan: Plan, base: git.Snapshot, old: Fleet, progress: Progress | None) -> None:
    committed: dict[str, set[str]] = {}
    for path in base.blobs:
        if path.startswith(f"{COMPILED}/") and not path.endswith(".terraform.lock.hcl"):
            committed.setdefault(split_compiled(path)[0], set()).add(path)

    def differing(target: Target) -> list[str]:
        files = {f"{COMPILED}/{target.output}/{path}": text for path, text in render(old.root, target).items()}
        gone = set() if has_other_inputs(target) else committed.get(target.output, set()) - files.keys()
        return sorted(gone | {path for path, text in files.items() if not base.matches(path, text.encode())})

    try:
        plan.compiler_changes = [path for paths in spread(differing, old.targets, progress) for path in paths]
    except Refused as refusal:
        plan.notes.append(
            f"The base no longer renders, so compiler changes are not shown: {_first([*refusal.findings])}"
        )


def _approvals(content: bytes) -> Counter[str]:
    ids = reader.parse(APPROVALS, content, reader.MAX_PLATFORM_BYTES) or []
    if not isinstance(ids, list) or not all(isinstance(each, str) for each in ids):
        raise Refused(
            Finding(codes.BAD_VALUE, Place(APPROVALS), "this must be a list of ids", "write one `- <id>` a line")
        )
    return Counter(ids)


def _new_approvals(base: git.Snapshot) -> Counter[str]:
    """A line that the base already has approved an earlier change, and approves nothing now."""
    file = base.root / APPROVALS
    if file.is_symlink():
        raise Refused(Finding(codes.SYMLINK, Place(APPROVALS), "this is a symbolic link", "make it an ordinary file"))
    present = _approvals(file.read_bytes() if file.exists() else b"")
    earlier = base.read([APPROVALS]).get(APPROVALS, b"").decode(errors="replace")
    return present - Counter({each: earlier.count(each) for each in present})


def _notes(plan: Plan, base: git.Snapshot, ref: str) -> Iterator[str]:
    if base.commit is None:
        yield "There is no earlier commit, so everything is new."
    if not base.is_ancestor:
        yield f"This branch lacks commits of {shown(ref)}, and what they added shows as removed. Merge or rebase first."
    if code := git.changed_files(base, "components"):
        yield f"Components changed, so read the diff of {COMPILED}/ too: {listing(sorted(code))}"
    if unused := plan.approved - {id for hazard in plan.hazards for id in (hazard.id, hazard.first_id)}:
        yield f"These approvals match no change: {listing(sorted(unused))}"
