"""Re-reads `compiled/`, checks it against upstream schemas, and proves the isolation rules on it."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from sublet.base import codes
from sublet.base.findings import Finding, Place
from sublet.base.parallel import Progress, spread
from sublet.inventory.load import Fleet
from sublet.model.cluster import Cluster
from sublet.model.tenant import Tenant
from sublet.output.render import Target
from sublet.validate import admission, expressions, reachability, tenancy, values
from sublet.validate.manifests import Identity, Manifest, Output, read_output
from sublet.validate.schemas import Schemas, Skipped
from sublet.validate.upstream import Upstream

UNCHECKED = codes.warning("unchecked", "A schema was not available, so some objects were not checked.")
SCHEMA_UNAVAILABLE = codes.error("schema-unavailable", "With `validate --strict`, a pinned schema could not be had.")


@dataclass
class Result:
    findings: list[Finding] = field(default_factory=list)
    checked: int = 0
    unchecked: Counter[Skipped] = field(default_factory=Counter)
    applied: list[tuple[Identity, str]] = field(default_factory=list)

    def add(self, other: "Result") -> None:
        self.findings += other.findings
        self.checked += other.checked
        self.unchecked += other.unchecked
        self.applied += other.applied


def validate(fleet: Fleet, folder: Path | None, progress: Progress | None = None, strict: bool = False) -> Result:
    schemas, total = Schemas(Upstream(folder)), Result()
    clusters = list(fleet.clusters.values())
    for cluster in clusters:
        schemas.prepare(cluster)

    def examine(cluster: Cluster) -> Result:
        return _cluster(fleet.root, cluster, schemas, progress if len(clusters) == 1 else None)

    for result in spread(examine, clusters, progress, batch=1):
        total.add(result)
    total.findings += [_not_checked(skipped, number, strict) for skipped, number in sorted(total.unchecked.items())]
    return total


def _not_checked(skipped: Skipped, number: int, strict: bool) -> Finding:
    message = f"not checked: {number} x {skipped.what}, as {skipped.why}"
    if strict and skipped.pinned:
        fix = "install what is missing, run again with a network, or pass --upstream a folder that has every schema"
        return Finding(SCHEMA_UNAVAILABLE, Place("compiled"), message, fix)
    fix = "apply them to a test cluster with `kubectl apply --server-side --validate=strict`"
    return Finding(UNCHECKED, Place("compiled"), message, fix)


def _cluster(root: Path, cluster: Cluster, schemas: Schemas, progress: Progress | None) -> Result:
    platform = read_output(root, cluster.output)
    total = _against_schemas(cluster, platform, schemas)
    if total.findings:
        return total
    total.findings += [
        *expressions.prove(platform),
        *admission.prove(cluster, platform),
        *tenancy.prove_platform(cluster, platform),
    ]
    # A platform's component can write into a tenant's namespace, so each proof sees those objects too.
    guests: dict[str | None, list[Manifest]] = {}
    for manifest in platform.applied:
        guests.setdefault(manifest.name if manifest.kind == "Namespace" else manifest.namespace, []).append(manifest)
    total.findings += reachability.prove_cluster_wide(cluster, guests.get(None, []))
    parents = {each.name: each for each in platform.of_kind("Queue")}

    def examine(tenant: Tenant) -> Result:
        output = read_output(root, tenant.output)
        result = _against_schemas(tenant, output, schemas)
        if not result.findings:
            result.findings += tenancy.prove_confined(tenant, output)
            output.applied += guests.get(tenant.namespace, [])
            result.findings += [
                *tenancy.prove(tenant, output, parents),
                *reachability.prove(tenant, output),
                *values.prove(tenant, output),
                *expressions.prove(output),
            ]
        return result

    for result in spread(examine, list(cluster.tenants.values()), progress):
        total.add(result)
    owners: dict[Identity, str] = {}
    for identity, path in total.applied:
        if identity in owners:
            message = (
                f"{identity[1]} {identity[3]} is also in {owners[identity]}, so the two would overwrite each other"
            )
            total.findings.append(
                Finding(codes.ISOLATION_BROKEN, Place(path), message, "give one of them another name")
            )
        owners[identity] = path
    total.applied = []
    return total


def _against_schemas(target: Target, output: Output, schemas: Schemas) -> Result:
    result = Result(list(output.findings), applied=[(each.identity, each.path) for each in output.applied])
    for outcome in schemas.check(target, output):
        if isinstance(outcome, Skipped):
            result.unchecked[outcome] += 1
        else:
            result.checked += 1
            result.findings += outcome
    return result
