"""Kueue's own objects, and what compiled ones must say for a guarantee to hold."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sublet.kube.objects import Document, Resource, dig, name_of
from sublet.kube.quantity import amount
from sublet.model.cluster import Cluster, Tenant
from sublet.model.pool import Pool
from sublet.model.queues import Queue
from sublet.schedulers.interface import Compiled, Flaw
from sublet.schedulers.kueue import keys, settings, units
from sublet.schedulers.kueue.kinds import (
    CLUSTER_QUEUE,
    COHORT,
    FLAVOR,
    LOCAL_QUEUE,
    TOPOLOGY,
    WORKLOAD,
    gpu_quotas,
    quotas,
)
from sublet.spec.tier import PRIORITIES

GROUPS: tuple[str, ...] = (keys.GROUP,)
QUEUE = CLUSTER_QUEUE
GANG = WORKLOAD
TENANTS_KINDS: tuple[Resource, ...] = (COHORT, CLUSTER_QUEUE, LOCAL_QUEUE)
KINDS: tuple[Resource, ...] = (TOPOLOGY, FLAVOR, *TENANTS_KINDS)
# Flux waits only for the platform's objects, and Kueue reports nothing on those kinds.
FLUX_HEALTH: list[Document] = []
ARGO_CD_HEALTH = Path(__file__).with_name("health")
ADJUSTABLE_VALUES: tuple[str, ...] = ("controllerManager.{replicas,podDisruptionBudget,manager}", "managerConfig")
# That dashboard shows every tenant's work, and asks nobody to sign in.
DEFAULT_VALUES: dict[str, object] = {"enableKueueViz": None}

_CONFIGURATION = ("managerConfig", "controllerManagerConfigYaml")
_GROUPS = ("spec", "resourceGroups")
# Any other field of a ClusterQueue can hold its work back.
_QUEUE_FIELDS = {"cohortName", "namespaceSelector", "queueingStrategy", "preemption", "resourceGroups"}


def priority_classes(cluster: Cluster) -> dict[str, int]:
    return {}


def counted_under(pool: Pool) -> str:
    return keys.flavor(pool)


def parts(queue: Queue) -> list[tuple[Resource, str]]:
    twins = (queue.name, keys.firm(queue.name)) if queue.takes else ()
    return [(COHORT, queue.name), *((kind, name) for kind in (CLUSTER_QUEUE, LOCAL_QUEUE) for name in twins)]


def platform_flaws(cluster: Cluster, documents: Sequence[Document], values: Document | None) -> Iterator[Flaw]:
    compiled = {(document["kind"], name_of(document)): document for document in documents}
    if values is not None:
        yield from _value_flaws(cluster, values)
    for name in PRIORITIES:
        if dig(found := compiled.get(("PriorityClass", name)), "preemptionPolicy") != "Never":
            yield Flaw(f"the PriorityClass {name} needs `preemptionPolicy: Never`, or it evicts guaranteed work", found)
    for pool in cluster.gpu_pools:
        yield from _flavor_flaws(pool, compiled)
    roots = {offer.top_queue: offer for offer in cluster.offers.values()}
    for name, offer in roots.items():
        root = compiled.get((COHORT.kind, name))
        lent = quotas(root or {}).get((keys.flavor(offer.pool), offer.resource), {}).get("nominalQuota")
        if amount(lent) < offer.maximum or dig(root, "spec", "parentName"):
            yield Flaw(f"{offer.key} needs the Cohort {name}, with no parent and all of its units", root, ("spec",))
    flavors = {keys.flavor(pool) for pool in cluster.gpu_pools}
    expected = {(COHORT.kind, name) for name in roots}
    for (kind, name), document in compiled.items():
        is_a_stranger = kind in (COHORT.kind, CLUSTER_QUEUE.kind) and (kind, name) not in expected
        if is_a_stranger and flavors & {flavor for flavor, _ in quotas(document)}:
            yield Flaw(f"the {kind} {name} hands out a pool's nodes, and is no tenant's", document, _GROUPS)


def _value_flaws(cluster: Cluster, values: Document) -> Iterator[Flaw]:
    if dig(values, "controllerManager", "replicas") == 0:
        yield Flaw("without a replica of Kueue, no tenant's pod is made", values, ("controllerManager", "replicas"))
    if (config := settings.parsed(str(dig(values, *_CONFIGURATION, default="")))) is None:
        yield Flaw("Kueue's configuration must be a YAML mapping", values, _CONFIGURATION)
        return
    gates = {gate["name"]: gate["enabled"] for gate in dig(values, "controllerManager", "featureGates", default=())}
    for fault in settings.faults(cluster, config, gates):
        yield Flaw(f"{fault.harm}, unless you {fault.remedy}", values, _CONFIGURATION)


def _flavor_flaws(pool: Pool, compiled: Compiled) -> Iterator[Flaw]:
    name, levels = keys.flavor(pool), keys.levels(pool)
    flavor, topology = compiled.get((FLAVOR.kind, name)), compiled.get((TOPOLOGY.kind, name))
    # Kueue gives a flavor's tolerations to every pod that it admits.
    if dig(flavor, "spec") != {"nodeLabels": {keys.POOL: pool.name}, **({"topologyName": name} if levels else {})}:
        message = f"{pool.name} needs the ResourceFlavor {name}, with its nodes' label, its topology and no more"
        yield Flaw(message, flavor, ("spec",))
    if levels and tuple(level["nodeLabel"] for level in dig(topology, "spec", "levels", default=())) != levels:
        yield Flaw(f"{pool.name} needs the Topology {name}, with the levels {', '.join(levels)}", topology, ("spec",))


def _entry_flaws(queue: Queue, document: Document) -> Iterator[Flaw]:
    flavor, entries = keys.flavor(queue.offer.pool), quotas(document)
    if any(name != flavor for name, _ in entries) or gpu_quotas(document).keys() - {(flavor, queue.offer.resource)}:
        yield Flaw(f"this hands out something else than {queue.offer.key}", document, _GROUPS)
    if any("lendingLimit" in entry for entry in entries.values()):
        yield Flaw("with a `lendingLimit`, a guarantee that is idle here serves nobody", document, _GROUPS)


def _cohort_flaws(queue: Queue, cohort: Document) -> Iterator[Flaw]:
    yield from _entry_flaws(queue, cohort)
    if dig(cohort, "spec", "parentName") != queue.parent:
        yield Flaw(f"this cohort needs the parent {queue.parent}", cohort, ("spec", "parentName"))
    weight = ("spec", "fairSharing", "weight")
    if not 0 < amount(dig(cohort, *weight, default=1)) <= queue.grant.weight:
        yield Flaw(f"this cohort's weight must be {queue.grant.weight}", cohort, weight)
    for resource, (guaranteed, limit) in units.amounts(queue).items():
        entry = quotas(cohort).get((keys.flavor(queue.offer.pool), resource), {})
        # Without a `borrowingLimit`, it has none.
        is_bounded = "borrowingLimit" in entry and amount(entry["borrowingLimit"]) <= limit - guaranteed
        if amount(entry.get("nominalQuota")) or not is_bounded:
            yield Flaw(f"this cohort gives more {resource} than the grant", cohort, _GROUPS)


def _cluster_queue_flaws(tenant: Tenant, queue: Queue, document: Document) -> Iterator[Flaw]:
    yield from _entry_flaws(queue, document)
    spec, is_firm = document["spec"], name_of(document) != queue.name
    wanted: Mapping[str, object] = {
        "cohortName": queue.name,
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": tenant.namespace}},
        "queueingStrategy": "BestEffortFIFO",
        "preemption": {"reclaimWithinCohort": "Any", "withinClusterQueue": "Never" if is_firm else "LowerPriority"},
    }
    for key in (*(key for key in wanted if spec.get(key) != wanted[key]), *sorted(spec.keys() - _QUEUE_FIELDS)):
        yield Flaw(f"{tenant.name}'s guarantee, or another's, rests on this queue's {key}", document, ("spec", key))
    for resource, (guaranteed, _) in units.amounts(queue).items():
        entry = quotas(document).get((keys.flavor(queue.offer.pool), resource))
        if entry is None or amount(entry["nominalQuota"]) != (guaranteed if is_firm else 0):
            yield Flaw(f"this queue's quota of {resource} differs from the grant", document, _GROUPS)
        elif is_firm and amount(entry.get("borrowingLimit", 1)):
            yield Flaw(f"this queue's work is never to be evicted, so it may borrow no {resource}", document, _GROUPS)
        elif not is_firm and "borrowingLimit" in entry:
            yield Flaw(f"this queue must be able to borrow its tenant's guarantee of {resource}", document, _GROUPS)


def queue_flaws(tenant: Tenant, queue: Queue, compiled: Compiled) -> Iterator[Flaw]:
    for kind, name in parts(queue):
        document = compiled[kind.kind, name]
        if kind is COHORT:
            yield from _cohort_flaws(queue, document)
        elif kind is CLUSTER_QUEUE:
            yield from _cluster_queue_flaws(tenant, queue, document)
        elif (document["metadata"].get("namespace"), document.get("spec")) != (
            tenant.namespace,
            {"clusterQueue": name},
        ):
            yield Flaw(f"this must lead from {tenant.namespace} to the ClusterQueue {name}", document, ("spec",))
