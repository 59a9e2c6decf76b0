"""Builds the model from a repository's files."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from sublet import schedulers
from sublet.base import codes
from sublet.base.findings import MAX_MISTAKES, Failure, Finding, Place, Refused, shown, suggest
from sublet.base.parallel import spread
from sublet.inventory import gate, reader
from sublet.inventory.blanks import LEFT_OPEN, left_open
from sublet.inventory.by_tier import resolve_tenants
from sublet.inventory.classes import Resolved, resolve, target_name
from sublet.inventory.layout import TARGETS, ClusterFiles, Layout, discover
from sublet.inventory.origins import Origins
from sublet.inventory.runaway import INVENTORY, included, runaways
from sublet.inventory.validation import S, validate, with_pool_size
from sublet.kube.objects import dig
from sublet.model.cluster import Cluster, Tenant
from sublet.spec import catalog
from sublet.spec.base import Section
from sublet.spec.cluster import ClusterSpec
from sublet.spec.tenant import TenantSpec
from sublet.spec.tier import QueuePolicy, Tier

NO_PLATFORM = codes.error("no-platform", "A cluster has no `platform.yml`.")
UNUSED_CLASS = codes.warning("unused-class", "A file among the classes looks like a tenant.")

_LONGEST_COMPLAINT = 400
_FILES_IN_A_BATCH = 125
_NAMED_KEY = re.compile(r"""(?:parameter '|reference paths \["|^In (?=\S+: ))([^'" ]+)""")


@dataclass
class Fleet:
    """What could be read of a repository, and what is wrong with the rest."""

    root: Path
    layout: Layout
    clusters: dict[str, Cluster] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    left_open: list[Finding] = field(default_factory=list)
    """These errors keep nothing from being read, so they count only once the checks run. Old commits have them."""
    documents: dict[str, Any] = field(default_factory=dict)
    """Each file that passed the gate, as data."""
    origins: Origins = field(default_factory=Origins)
    unwritten: Mapping[str, bytes] = field(default_factory=dict)
    """Files of a commit that were never written below `root`. Reading it again needs them."""

    @property
    def targets(self) -> list[Cluster | Tenant]:
        targets: list[Cluster | Tenant] = []
        for cluster in self.clusters.values():
            targets += [cluster, *cluster.tenants.values()]
        return targets


def load(
    root: Path, only: str | None = None, drafts: Mapping[str, bytes] | None = None, like: Fleet | None = None
) -> Fleet:
    """The fleet, or its cluster `only`. `drafts` stand in for files, so an edit is checked before it is written.

    `like` is another version of the fleet. What is the same in both is not parsed and typed again.
    """
    layout = discover(root)
    for path in drafts or ():
        layout.add(path)
    fleet = Fleet(root, layout, findings=list(layout.findings))
    wanted = _select(fleet, only)

    classes = _read(fleet, list(layout.classes.values()), drafts or {}, trusted=True)
    platforms = _read(fleet, [each.platform for each in wanted.values() if each.platform], drafts or {}, trusted=True)
    tenant_paths = [path for files in wanted.values() for path in files.tenants.values()]
    twins = _twins(fleet, like, tenant_paths, drafts or {}) if like else {}
    tenants = _read(fleet, tenant_paths, drafts or {}, trusted=False, twins=twins)

    for path, finding in runaways(layout.classes, classes | platforms).items():
        fleet.findings.append(finding)
        for documents in (classes, platforms, fleet.documents):
            documents.pop(path, None)

    resolved = _resolve(fleet, classes, platforms, tenants)
    tiers: dict[str, tuple[Any, Tier | None]] = {}
    for name, files in wanted.items():
        _build_cluster(fleet, name, files, resolved, tiers, twins)
    _check_unused_classes(fleet, classes)
    return fleet


def _select(fleet: Fleet, only: str | None) -> dict[str, ClusterFiles]:
    clusters = fleet.layout.clusters
    if only is None:
        if not clusters and not fleet.findings:
            fix = f"describe one in {TARGETS}/<cluster>/platform.yml"
            fleet.findings.append(Finding(NO_PLATFORM, Place(TARGETS), "there is no cluster", fix))
        return dict(sorted(clusters.items()))
    if only not in clusters:
        raise Failure(f"there is no cluster {shown(only)}; {suggest(only, clusters)}")
    others = tuple(f"{TARGETS}/{name}/" for name in clusters if name != only)
    fleet.findings = [finding for finding in fleet.findings if not finding.place.path.startswith(others)]
    return {only: clusters[only]}


@dataclass
class _File:
    findings: list[Finding]
    content: bytes | None = None
    """None if it is not YAML."""
    data: Any = None
    spec: TenantSpec | None = None


def _content(fleet: Fleet, path: str, limit: int) -> bytes:
    with open(f"{fleet.root}/{path}", "rb") as stream:
        return stream.read(limit + 1)


def _twins(fleet: Fleet, like: Fleet, paths: list[str], drafts: Mapping[str, bytes]) -> dict[str, _File]:
    """The tenants' files that `like` has read whole, with the same bytes and under the same classes."""
    ours, theirs, classes = fleet.origins.contents, like.origins.contents, fleet.layout.classes
    if classes != like.layout.classes or any(ours.get(path) != theirs.get(path) for path in classes.values()):
        return {}
    specs = {tenant.path: tenant.spec for cluster in like.clusters.values() for tenant in cluster.tenants.values()}
    return {
        path: _File([], theirs[path], like.documents[path], specs[path])
        for path in paths
        if path in specs
        and theirs[path] == (drafts[path] if path in drafts else _content(fleet, path, reader.MAX_TENANT_BYTES))
    }


def _read_file(fleet: Fleet, path: str, content: bytes | None, trusted: bool) -> _File:
    limit = reader.MAX_PLATFORM_BYTES if trusted else reader.MAX_TENANT_BYTES
    check = gate.platform_findings if trusted else gate.tenant_findings
    if content is None:
        content = _content(fleet, path, limit)
    try:
        data = reader.parse(path, content, limit)
    except Refused as refusal:
        return _File(list(refusal.findings))
    data = {} if data is None and trusted else data
    if findings := check(path, data, fleet.layout.classes):
        return _File(findings[:MAX_MISTAKES], content)
    if not trusted:
        own = (data.get("parameters") or {}).get("tenant")
        data = {**data, "parameters": {"tenant": gate.without_blanks({} if own is None else own)}}
    return _File([], content, data)


def _read(
    fleet: Fleet, paths: list[str], drafts: Mapping[str, bytes], trusted: bool, twins: Mapping[str, _File] | None = None
) -> dict[str, Any]:
    files = dict(twins or {})
    unread = [path for path in paths if path not in files]
    read = spread(lambda path: _read_file(fleet, path, drafts.get(path), trusted), unread, batch=_FILES_IN_A_BATCH)
    files.update(zip(unread, read, strict=True))
    passed = {}
    for path in paths:
        file = files[path]
        fleet.findings += file.findings
        if file.content is not None:
            fleet.origins.contents[path] = file.content
        if not file.findings:
            passed[path] = file.data
    fleet.documents |= passed
    return passed


def _resolve(
    fleet: Fleet, classes: dict[str, Any], platforms: dict[str, Any], tenants: dict[str, Any]
) -> dict[str, Resolved]:
    class_files = fleet.layout.classes
    simple = resolve_tenants(class_files, classes, tenants)
    targets = {path: document for path, document in (platforms | tenants).items() if path not in simple}
    resolved = {}
    for path, result in (resolve(classes, targets) | simple).items():
        if isinstance(result, Resolved):
            resolved[path] = result
            fleet.origins.classes[path] = [class_files[c] for c in reversed(result.classes) if c in class_files]
            continue
        if len(classes) < len(class_files) and "not found" in result:
            continue  # it needs a class whose own mistake is already reported
        before = len(fleet.findings)
        if "merge" in result and "/tenants/" in path:
            place = Place(path, ("parameters", "tenant"))
            validate(TenantSpec, targets[path]["parameters"]["tenant"], place, fleet.findings)
        if len(fleet.findings) == before:
            fix = "correct the reference, or give the key the same shape in the file and in its classes"
            fleet.origins.classes[path] = list(reversed(included(class_files, fleet.documents, path)))
            complaint = result.removeprefix(f"Error while rendering {target_name(path)}: ")[:_LONGEST_COMPLAINT]
            fleet.findings.append(Finding(INVENTORY, _blamed(path, complaint), complaint, fix))
    return resolved


def _blamed(path: str, complaint: str) -> Place:
    """The key that reclass names in its complaint."""
    named = _NAMED_KEY.search(complaint)
    keys = re.findall(r"[^.:\[\]]+", named[1]) if named else []
    return Place(path, ("parameters", *(int(key) if re.fullmatch("[0-9]{1,4}", key) else key for key in keys)))


def _section(fleet: Fleet, model: type[S], data: Any, place: Place, own: Any = None) -> S | None:
    section = validate(model, data, place, fleet.findings, own)
    if section:
        _check_blanks(fleet, model, data, place)
    return section


def _check_blanks(fleet: Fleet, model: type[Section], data: Any, place: Place) -> None:
    for finding in islice(left_open(model, data, place, fleet.origins), MAX_MISTAKES):
        (fleet.left_open if finding.code == LEFT_OPEN else fleet.findings).append(finding)


def _build_cluster(
    fleet: Fleet,
    name: str,
    files: ClusterFiles,
    resolved: dict[str, Resolved],
    tiers: dict[str, tuple[Any, Tier | None]],
    twins: Mapping[str, _File],
) -> None:
    cluster = None
    if files.platform is None:
        known = [other for other, its in fleet.layout.clusters.items() if its.platform]
        fix = f"add {TARGETS}/{name}/platform.yml, or move the tenant: {suggest(name, known)}"
        message = f"the cluster {shown(name)} has no platform.yml"
        fleet.findings += [Finding(NO_PLATFORM, Place(path), message, fix) for path in files.tenants.values()]
    elif files.platform in resolved:
        parameters = resolved[files.platform].parameters
        place = Place(files.platform, ("parameters", "cluster"))
        if spec := _section(fleet, ClusterSpec, parameters.get("cluster"), place):
            traits, in_file = schedulers.ALL[spec.scheduler].traits, fleet.documents[files.platform]
            cluster = Cluster(name, files.platform, spec, catalog.built_in(), parameters, traits, in_file)
            cluster.min_runtimes.update(_durations(fleet, "reclaim_min_runtime"))
            cluster.grace_periods.update(_durations(fleet, "max_grace_period"), [QueuePolicy().max_grace_period])
            fleet.clusters[name] = cluster

    for tenant, path in sorted(files.tenants.items()):
        if path not in resolved:
            continue
        parameters, place = resolved[path].parameters, Place(path, ("parameters",))
        tier_name, written = fleet.documents[path]["classes"][0], parameters.get("tier")
        if tier_name not in tiers or tiers[tier_name][0] != written:
            home = path if written else fleet.layout.classes[tier_name]
            tiers[tier_name] = written, _section(fleet, Tier, written, Place(home, ("parameters", "tier")))
        tier = tiers[tier_name][1]
        in_file = fleet.documents[path]["parameters"]["tenant"]
        before = len(fleet.findings)
        if path in twins:
            own = twins[path].spec
            _check_blanks(fleet, TenantSpec, parameters.get("tenant"), place.at("tenant"))
        else:
            own = _section(fleet, TenantSpec, parameters.get("tenant"), place.at("tenant"), in_file)
        if cluster and not own:
            fleet.findings[before:] = [with_pool_size(finding, cluster) for finding in fleet.findings[before:]]
        if cluster and tier and own:
            cluster.tenants[tenant] = Tenant(tenant, path, own, tier_name, tier, parameters, cluster, in_file)
            cluster.min_runtimes.add(tier.queue.reclaim_min_runtime or "0s")
            cluster.grace_periods.add(tier.queue.max_grace_period)


def _durations(fleet: Fleet, key: str) -> Iterator[str]:
    """Each value of that key of a tier's `queue` that a class spells out."""
    for path in fleet.layout.classes.values():
        written = dig(fleet.documents, path, "parameters", "tier", "queue", key)
        if isinstance(written, str) and re.fullmatch(r"([0-9]{1,9}[hms])+", written):
            yield written


def _check_unused_classes(fleet: Fleet, classes: dict[str, Any]) -> None:
    """Adds the mistakes of classes that nobody uses yet, which would surface in the first team's pull request."""
    used = {path for paths in fleet.origins.classes.values() for path in paths}
    for path in sorted(classes.keys() - used):
        parameters = classes[path].get("parameters") or {}
        tenant = parameters.get("tenant")
        if isinstance(tenant, dict) and "owners" in tenant and "tier" not in parameters:
            message = "this looks like a tenant, but is among the classes, where nothing uses it"
            fix = f"move it to {TARGETS}/<cluster>/tenants/"
            fleet.findings.append(Finding(UNUSED_CLASS, Place(path), message, fix))
        elif "tier" in parameters and "${" not in str(parameters["tier"]):
            found: list[Finding] = []
            place = Place(path, ("parameters", "tier"))
            validate(Tier, parameters["tier"], place, found)
            mistakes = [finding for finding in found if finding.code != codes.MISSING_KEY]
            fleet.findings += mistakes
            if not mistakes:
                _check_blanks(fleet, Tier, parameters["tier"], place)
