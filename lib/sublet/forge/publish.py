"""Checks, compiles, validates and plans a commit, then commits its output to the branch that the engine follows."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sublet.base import branches, git
from sublet.base.findings import Failure, Finding, Refused, errors, listing, shown
from sublet.change import earlier
from sublet.change.approvals import APPROVALS
from sublet.change.plan import Plan, between
from sublet.compiler import tree
from sublet.compiler.spared import may_be_committed
from sublet.compiler.tree import COMPILED
from sublet.forge import branch, seal
from sublet.forge.rework import Rework
from sublet.inventory.layout import TARGETS
from sublet.inventory.load import Fleet
from sublet.proofs import validate

_FOLDER = f"{COMPILED}/"
_NOTHING = "Nothing was published, so clusters keep the last good state."


@dataclass(frozen=True)
class Request:
    root: Path
    branch: str
    upstream: Path | None = None
    strict: bool = False
    base: str | None = None
    """The commit to plan against, in place of the source that the branch records."""


@dataclass
class Outcome:
    source: str
    commit: str | None = None
    """The branch's new tip, if it has one."""
    plan: Plan | None = None
    """None if a later commit is published already."""
    files: dict[str, bytes | None] = field(default_factory=dict)
    """The files that differ from what was published. None for one that goes."""
    warnings: list[Finding] = field(default_factory=list)
    seal: str = ""

    @property
    def is_blocked(self) -> bool:
        return bool(self.plan and not self.plan.passes)


def publish(request: Request) -> Outcome:
    root = request.root
    # HEAD is read under the lock, so that a run which had to wait starts from the other's result.
    with tree.exclusive(root):
        head, tip = _head(root), _tip(request)
        source = head.commit or ""
        last = next(branches.publications(root, tip, head.prefix), None)
        if last and not request.base and not git.leads_to(root, last.source, source):
            if git.leads_to(root, source, last.source):
                return Outcome(source)
            raise Failure(
                f"{request.branch} was published from {last.source[:12]}, which is not in the history of HEAD; "
                "fetch in full or, if history was rewritten, pass --base the commit that took its place"
            )
        outcome = _prepare(request, head, tip, last, is_preview=False)
        is_news = outcome.files or not last or last.source != source
        if is_news and not outcome.is_blocked:
            outcome.commit = branch.commit(root, f"refs/heads/{request.branch}", tip, head, outcome.files, outcome.seal)
        return outcome


def preview(request: Request) -> tuple[Outcome, bytes]:
    """The verdict that publishing would give, and the difference in output. The branch is left alone."""
    root = request.root
    head, tip = _head(root), _tip(request)
    # What was merged and published while this run waited is no part of the change.
    candidates = branches.publications(root, tip, head.prefix)
    last = next((found for found in candidates if git.leads_to(root, found.source, head.commit or "")), None)
    parent = last.commit if last else None
    outcome = _prepare(request, head, parent, last, is_preview=True)
    draft = branch.commit(root, None, parent, head, outcome.files)
    return outcome, git.require(root, "diff-tree", "--patch", "--root", "--no-commit-id", draft, "--", ":/")


def _head(root: Path) -> git.Snapshot:
    head = git.snapshot(root, "HEAD")
    if not any(path.startswith(f"{TARGETS}/") for path in head.blobs):
        raise Failure(f"HEAD has no {TARGETS} here, and only what is committed is published; commit it")
    read = tuple(head.prefix + path for path in ("inventory/", "components/", APPROVALS))
    if links := sorted(path for path in head.links if f"{path}/".startswith(read)):
        raise Failure(f"HEAD holds {listing(links)} as a symbolic link or a submodule; commit ordinary files")
    return head


def _tip(request: Request) -> str | None:
    tip = branches.tip(request.root, request.branch)
    has_inventory = tip and git.run(request.root, "ls-tree", tip, "--", TARGETS)
    if has_inventory or branch.is_checked_out(request.root, request.branch):
        raise Failure(f"{shown(request.branch)} is checked out or holds an inventory; name a branch of its own")
    return tip


def _last_with_output(head: git.Snapshot) -> git.Snapshot:
    """The last commit with output beside its inventory, which clusters applied before the first publication."""
    commit = head.commit or ""
    if not all(map(may_be_committed, head.below(COMPILED))):
        return head
    deleting = ["log", "-1", "--first-parent", "-m", "--diff-filter=D", "--no-patch", "--format=%H"]
    found = git.require(head.root, *deleting, "--no-show-signature", commit, "--", COMPILED).decode().strip()
    return earlier.find(head.root, f"{found}^") if found else git.Snapshot(head.root, None)


def _applied(
    request: Request, head: git.Snapshot, last: branches.Publication | None, held: dict[str, str]
) -> git.Snapshot:
    """The inventory that clusters last got, with the output that they got for it."""
    ref = request.base or (last.source if last else None)
    base = earlier.find(request.root, ref) if ref else _last_with_output(head)
    if not last:
        return base
    sources = {path: blob for path, blob in base.tree.items() if not path.startswith(f"{base.prefix}{COMPILED}/")}
    return replace(base, tree=sources | {base.prefix + path: blob for path, blob in held.items()})


def _prepare(
    request: Request, head: git.Snapshot, tip: str | None, last: branches.Publication | None, is_preview: bool
) -> Outcome:
    published = git.snapshot(request.root, tip) if tip else replace(head, tree={}, links=frozenset())
    held, committed = published.below(COMPILED), head.below(COMPILED)
    base = _applied(request, head, last, held)
    outcome = Outcome(head.commit or "")
    with TemporaryDirectory(prefix="sublet-") as scratch:
        try:
            fleet = earlier.fleet_of(
                head, Path(scratch, "head"), [path for path in head.blobs if path not in committed]
            )
            if problems := errors(fleet.findings):
                raise Refused(*problems)
            old = earlier.load(base, Path(scratch, "base"), None, fleet)
            rework = Rework.of(old, fleet, published, last.message if last else "", Path(scratch, "published"))
            outcome.plan = between(base, old, fleet, set(), None, vouched=rework.vouched_files)
            result = validate(fleet, request.upstream, strict=request.strict, proved=rework.untouched)
            if problems := errors(result.findings):
                raise Refused(*problems)
        except Refused as refusal:
            raise Refused(*refusal.findings, outcome=_NOTHING) from None
        outcome.warnings = result.findings
        outcome.seal = seal.trailer(rework.receipts, set(filter(None, map(rework.parts.owner, result.doubted))))
        # Terraform's lock file is the one thing there that people commit.
        by_people = {path: blob for path, blob in committed.items() if may_be_committed(path)}
        blobs = by_people | rework.blobs
        links = (path.removeprefix(head.prefix) for path in published.links if path.startswith(head.prefix + _FOLDER))
        outcome.files = dict.fromkeys(sorted({*held, *links} - blobs.keys()))
        differing = [path for path, blob in blobs.items() if held.get(path) != blob]
        outcome.files |= head.read(path for path in differing if path in by_people)
        outcome.files |= {path: (fleet.root / path).read_bytes() for path in differing if path not in by_people}
    if is_preview:
        _require_committed_output(head, blobs, _followers_of_others(request.branch, old, fleet))
    return outcome


def _followers_of_others(name: str, old: Fleet, new: Fleet) -> set[str]:
    """The clusters that follow another branch, before or after this change: an engine switches on its restart."""
    clusters = [*old.clusters.values(), *new.clusters.values()]
    return {cluster.name for cluster in clusters if cluster.spec.gitops.branch != name} & new.clusters.keys()


def _require_committed_output(head: git.Snapshot, blobs: dict[str, str], clusters: set[str]) -> None:
    differing = {path for path, _ in blobs.items() ^ head.below(COMPILED).items()} if clusters else set()
    for cluster in sorted(clusters):
        folder = f"{COMPILED}/{cluster}/"
        if any(path.startswith(folder) for path in differing):
            raise Failure(
                f"{cluster} still applies the {folder} that is committed beside the inventory, and that is not "
                f"current; run `sublet compile` and `git add --force {folder}`"
            )
