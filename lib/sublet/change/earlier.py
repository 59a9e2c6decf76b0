"""The base of a plan: where its platform is, its inventory, and what this compiler would render differently."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from sublet.base import git
from sublet.base.findings import Failure, Refused, errors, listing
from sublet.base.parallel import Progress
from sublet.compiler.build import unlike
from sublet.compiler.kapitan_inputs import has_other_inputs
from sublet.compiler.parts import Parts
from sublet.compiler.pipeline import examine
from sublet.compiler.receipts import Receipts
from sublet.compiler.spared import LOCK_FILE
from sublet.compiler.tree import COMPILED
from sublet.inventory.layout import TARGETS, TENANT_FILE, Layout
from sublet.inventory.load import Fleet
from sublet.repository.migrations import migrate
from sublet.repository.migrations.edits import Edit, edited
from sublet.repository.record import FORMAT, RECORD, format_of


def find(root: Path, ref: str) -> git.Snapshot:
    """The base's platform, followed to its old folder if it has moved. Empty only if it truly had none."""
    base = git.snapshot(root, ref)
    if any(path.startswith(f"{TARGETS}/") for path in base.blobs):
        return base
    folders = {f"/{path}".partition(f"/{TARGETS}/")[0] for path in base.tree if f"/{TARGETS}/" in f"/{path}"}
    prefixes = sorted(f"{folder}/".removeprefix("/") for folder in folders)
    left = [prefix for prefix in prefixes if not _has_platform(base.top / prefix)]
    if len(left) == 1:
        return replace(base, prefix=left[0])
    if left:
        folders_left = listing(prefix or "./" for prefix in left)
        raise Failure(f"the base has platforms in {folders_left}, and all are gone; move one in each pull request")
    has_output = any(path.startswith(f"{COMPILED}/") and "/platform/" in path for path in base.blobs)
    if has_output or any(f"{base.prefix}{TARGETS}/".startswith(f"{path}/") for path in base.links):
        raise Failure(f"the base has a platform, but no files in {TARGETS}; pass --base a commit that compiles")
    return base


def _has_platform(folder: Path) -> bool:
    return any((folder / TARGETS).glob("*/platform.y*ml"))


def load(base: git.Snapshot, scratch: Path, only: str | None, like: Fleet) -> Fleet:
    if not any(path.startswith(f"{TARGETS}/{only}/" if only else f"{TARGETS}/") for path in base.blobs):
        return Fleet(scratch, Layout())
    sources = [path for path in base.blobs if path.startswith(("inventory/", "components/", RECORD))]
    fleet = fleet_of(base, scratch, sources, only, like)
    root = fleet.root
    stored_format = _stored_format(root)
    if _is_whole(fleet, only):
        # Even if today's checks refuse it: it is what the cluster runs, so the plan shows what a migration changes.
        drafts = _engines_as_they_ran(base, fleet, stored_format)
        return examine(root, only, drafts, unwritten=fleet.unwritten) if drafts else fleet
    return migrate(stored_format, lambda drafts: examine(root, only, drafts)).fleet


def fleet_of(
    commit: git.Snapshot, scratch: Path, paths: Collection[str], only: str | None = None, like: Fleet | None = None
) -> Fleet:
    """The fleet of these files. They are written to `scratch`, but for tenants' files that nothing will read there."""
    tenants = commit.read(filter(TENANT_FILE.fullmatch, paths), at_hand=like.origins.contents if like else {})
    root = commit.export(scratch, [path for path in paths if path not in tenants])
    (root / TARGETS).mkdir(parents=True, exist_ok=True)
    fleet = examine(root, only, like=like, unwritten=tenants)
    if errors(fleet.findings) or not all(map(Parts(fleet).is_built_in, fleet.targets)):
        git.write_files(root, tenants)
    return fleet


def _stored_format(root: Path) -> int:
    try:
        return format_of(root)
    except Failure:
        return FORMAT


def to_render(old: Fleet, only: str | None) -> Fleet:
    """The base, or what `upgrade` makes of it if only today's checks refuse it. Any other error is raised."""
    if not errors(old.findings):
        return old
    migrated = migrate(
        _stored_format(old.root), lambda drafts: examine(old.root, only, drafts, unwritten=old.unwritten)
    )
    # What a person must decide was rendered as it stood, and still can be.
    undecided = {finding.code for finding in migrated.undecided} if _is_whole(migrated.fleet, only) else set()
    if broken := [error for error in errors(migrated.fleet.findings) if error.code not in undecided]:
        raise Refused(*broken)
    return migrated.fleet


def _engines_as_they_ran(base: git.Snapshot, fleet: Fleet, stored_format: int) -> dict[str, bytes]:
    """Drafts of platform files that name no engine, with their default at the time: `native` before format 3."""
    drafts = {}
    for name, cluster in fleet.clusters.items():
        if cluster.spec.policy_engine == "native" or cluster.parameters["cluster"].get("policy_engine"):
            continue
        rules = f"{COMPILED}/{name}/platform/manifests/policies/admission.yaml"
        ran_natively = (
            b"policies.kyverno.io" not in base.read([rules])[rules] if rules in base.blobs else stored_format < 3
        )
        if ran_natively:
            edit = Edit(cluster.place.at("policy_engine"), "native", "")
            if isinstance(draft := edited(cluster.path, fleet.origins.contents[cluster.path], [edit]), bytes):
                drafts[cluster.path] = draft
    return drafts


def _is_whole(fleet: Fleet, only: str | None) -> bool:
    clusters = [files for name, files in fleet.layout.clusters.items() if only in (None, name)]
    return len(fleet.targets) == sum(1 + len(files.tenants) for files in clusters)


def split_compiled(path: str) -> tuple[str, str]:
    """The target's folder and the rest, of a path that starts with `compiled/`."""
    parts = path.split("/")[1:]
    is_tenants = parts[1:2] == ["tenants"]
    depth = min(3 if is_tenants else 2, len(parts) - 1)
    return "/".join(parts[:depth]), "/".join(parts[depth:])


def clusters_of(paths: Iterable[str]) -> set[str]:
    """The clusters that have one of these paths among their sources or their output."""
    return {found[2] for path in paths if (found := re.match(f"({TARGETS}|{COMPILED})/([^/]+)/", path))}


def by_cluster(paths: Iterable[str]) -> dict[str, list[str]]:
    """The paths under `compiled/`, grouped by their cluster."""
    grouped: dict[str, list[str]] = {}
    for path in paths:
        if path.startswith(f"{COMPILED}/"):
            grouped.setdefault(path.split("/", 2)[1], []).append(path)
    return grouped


def by_target(paths: Iterable[str]) -> dict[str, list[str]]:
    """The paths under `compiled/`, grouped by their target's folder."""
    grouped: dict[str, list[str]] = {}
    for path in paths:
        if path.startswith(f"{COMPILED}/"):
            grouped.setdefault(split_compiled(path)[0], []).append(path)
    return grouped


def rendered_differently(base: git.Snapshot, old: Fleet, known: Receipts, progress: Progress | None) -> list[str]:
    """Files of the base that this compiler would not give for the base's own inventory."""
    output = {path: blob for path, blob in base.below(COMPILED).items() if not path.endswith(LOCK_FILE)}
    if not output:
        return []
    parts = Parts(old)
    committed = parts.grouped(output)
    differing = []
    for target, given in unlike(parts, committed, base.commit, known, None, progress).items():
        gone = set() if has_other_inputs(target) else committed.get(target.output, {}).keys() - given.keys()
        differing += [*gone, *(path for path, blob in given.items() if base.blobs.get(path) != blob)]
    return sorted(differing)
