"""Re-reads `compiled/`, checks it against upstream schemas, and proves the isolation rules on it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from traceback import walk_tb

from sublet.base import codes
from sublet.base.findings import Finding, Place
from sublet.base.parallel import Progress, spread
from sublet.checks.adoption import not_isolated
from sublet.compiler.render import Target
from sublet.inventory.load import Fleet
from sublet.model.cluster import Cluster, Tenant
from sublet.model.identity import identity_rests_on_nodes
from sublet.proofs import (
    admission,
    adoption,
    backups,
    datasets,
    expressions,
    gpu_nodes,
    idle,
    openings,
    projects,
    reachability,
    safeguards,
    scheduling,
    tenancy,
    values,
)
from sublet.proofs.manifests import File, Identity, Manifest, Output, read_output
from sublet.proofs.schemas import Schemas, Skipped
from sublet.proofs.upstream import Upstream

UNCHECKED = codes.warning("unchecked", "A schema was not available, so some objects were not checked.")
SCHEMA_UNAVAILABLE = codes.error("schema-unavailable", "With `validate --strict`, a pinned schema could not be had.")

_OF_AN_ODD_SHAPE = (TypeError, AttributeError, LookupError, ValueError, ArithmeticError)


@dataclass
class Result:
    findings: list[Finding] = field(default_factory=list)
    checked: int = 0
    audited: int = 0
    """Tenants of which no isolation is claimed."""
    trusts_an_operator: bool = False
    """Somebody else installed a cluster's GPU Operator, so its values are not in the output."""
    trusts_nodes: bool = False
    """A tenant may ask the metadata service for its own identity, and only a node's settings keep it to that."""
    unchecked: Counter[Skipped] = field(default_factory=Counter)
    applied: list[tuple[Identity, str]] = field(default_factory=list)
    doubted: set[str] = field(default_factory=set)
    """The files with an unchecked object, and the folders of the targets whose proofs found anything.

    Values without a pinned schema are not among them: that warning can be given again without reading them.
    """

    @property
    def is_partial(self) -> bool:
        return any(finding.code == gpu_nodes.UNPROVED for finding in self.findings)

    def add(self, other: "Result") -> None:
        self.findings += other.findings
        self.checked += other.checked
        self.unchecked += other.unchecked
        self.applied += other.applied
        self.doubted |= other.doubted


def validate(
    fleet: Fleet,
    folder: Path | None,
    progress: Progress | None = None,
    strict: bool = False,
    proved: Mapping[str, Collection[str]] | None = None,
) -> Result:
    """`proved` has the files of the targets to pass over, by `output`. A cluster's tenants are passed over with it."""
    schemas, total, proved = Schemas(Upstream(folder)), Result(), proved or {}
    clusters = list(fleet.clusters.values())
    wanted = [cluster for cluster in clusters if cluster.output not in proved]
    for cluster in wanted:
        schemas.prepare(cluster)

    def examine(cluster: Cluster) -> Result:
        tenants = [tenant for tenant in cluster.tenants.values() if tenant.output not in proved]
        return _cluster(fleet.root, cluster, tenants, schemas, progress if len(wanted) == 1 else None)

    for result in spread(examine, wanted, progress, batch=1):
        total.add(result)
    for target in fleet.targets:
        if target.output in proved:
            total.unchecked.update(schemas.unpinned_values(target, proved[target.output]))
    total.findings += [_not_checked(skipped, number, strict) for skipped, number in sorted(total.unchecked.items())]
    audited = [finding for cluster in clusters for finding in not_isolated(cluster)]
    total.findings += audited
    total.audited = len(audited)
    total.trusts_an_operator = any(map(gpu_nodes.rests_on_another_operator, clusters))
    total.trusts_nodes = any(map(identity_rests_on_nodes, clusters))
    return total


def _not_checked(skipped: Skipped, number: int, strict: bool) -> Finding:
    message = f"not checked: {number} x {skipped.what}, as {skipped.why}"
    if strict and skipped.pinned:
        fix = "install what is missing, run again with a network, or pass --upstream a folder that has every schema"
        return Finding(SCHEMA_UNAVAILABLE, Place("compiled"), message, fix)
    fix = "apply them to a test cluster with `kubectl apply --server-side --validate=strict`"
    return Finding(UNCHECKED, Place("compiled"), message, fix)


def _cluster(
    root: Path, cluster: Cluster, tenants: list[Tenant], schemas: Schemas, progress: Progress | None
) -> Result:
    platform = read_output(root, cluster)
    total = _against_schemas(cluster, platform, schemas)
    if total.findings:
        return total
    backup_proof, idle_proof = backups.Proof(cluster), idle.Proof(cluster)

    cluster_wide = [each for each in platform.applied if not each.namespace]
    total.findings += _run(
        platform,
        {
            "CEL expressions": expressions.prove(platform),
            "admission policies": admission.prove(cluster, platform),
            "charts' values": safeguards.prove(cluster, platform),
            "GPU Operator's values": gpu_nodes.prove(cluster, platform),
            "Argo CD projects": projects.prove(platform),
            "ClusterRoleBindings": tenancy.prove_platform(cluster, platform),
            "backups": backup_proof.of_platform(platform),
            "idle job": idle_proof.of_platform(platform),
            "scheduler's settings": scheduling.prove_platform(cluster, platform),
            "network policies": reachability.prove_cluster_wide(cluster, cluster_wide),
        },
    )
    total.doubted |= {f"{platform.folder}/"} if total.findings else set()
    # A platform's component can write into a tenant's namespace, so each proof sees those objects too.
    guests: dict[str | None, list[Manifest]] = {}
    for manifest in platform.applied:
        guests.setdefault(manifest.name if manifest.kind == "Namespace" else manifest.namespace, []).append(manifest)
    parents = scheduling.queues_in(cluster, platform)

    def examine(tenant: Tenant) -> Result:
        output = read_output(root, tenant)
        result = _against_schemas(tenant, output, schemas)

        if result.findings:
            return result
        result.findings += tenancy.prove_confined(tenant, output)
        output.applied += guests.get(tenant.namespace, [])
        result.findings += _run(
            output,
            {
                "namespace, quotas and roles": tenancy.prove(tenant, output),
                "queues": scheduling.prove(tenant, output, parents),
                "adopted objects": adoption.prove(tenant, output),
                "network policies": () if tenant.audited else reachability.prove(tenant, output),
                "paths to the platform": () if tenant.audited else openings.prove(tenant, output),
                "datasets' volumes": datasets.prove(tenant, output),
                "backups": backup_proof.of_tenant(tenant, output),
                "idle job": idle_proof.of_tenant(tenant, output),
                "vCluster's values": values.prove(tenant, output),
                "CEL expressions": expressions.prove(output),
            },
        )
        result.doubted |= {f"{output.folder}/"} if result.findings else set()
        return result

    for result in spread(examine, tenants, progress):
        total.add(result)
    total.findings += _written_twice(total.applied)
    total.applied = []
    return total


def _written_twice(applied: list[tuple[Identity, str]]) -> Iterator[Finding]:
    paths: dict[Identity, str] = {}
    for identity, path in applied:
        if identity in paths:
            _, kind, _, name = identity
            message = f"{kind} {name} is also in {paths[identity]}, so the two would overwrite each other"
            yield Finding(codes.ISOLATION_BROKEN, Place(path), message, "give one of them another name")
        paths[identity] = path


def _run(output: Output, proofs: dict[str, Iterable[Finding]]) -> Iterator[Finding]:
    """The findings of each proof, which is a generator under the name of what it reads.

    Proofs rely on the shapes that schemas give, so an object without one can trip them. That fails closed.
    """
    for subject, proof in proofs.items():
        try:
            yield from list(proof)
        except _OF_AN_ODD_SHAPE as error:
            message = f"the proof of the {subject} stopped at something unexpected ({type(error).__name__}: {error})"
            fix = "correct the override or component that changes them; if none does, this is a fault of Sublet's"
            if file := _file_in_hand(error):
                yield file.finding(codes.SCHEMA, (), message, fix)
            else:
                yield Finding(codes.SCHEMA, Place(output.folder), message, fix)


def _file_in_hand(error: Exception) -> File | None:
    """The file that the proof was reading when it stopped."""
    _, *frames = walk_tb(error.__traceback__)  # the first is the one that caught it
    held = [value for frame, _ in frames for value in frame.f_locals.values()]
    return next((value for value in reversed(held) if isinstance(value, File)), None)


def _against_schemas(target: Target, output: Output, schemas: Schemas) -> Result:
    result = Result(list(output.findings), applied=[(each.identity, each.path) for each in output.applied])
    for file, outcome in schemas.check(target, output):
        if isinstance(outcome, Skipped):
            result.unchecked[outcome] += 1
            if outcome.pinned or isinstance(file, Manifest):
                result.doubted.add(file.path)
        else:
            result.checked += 1
            result.findings += outcome
    return result
