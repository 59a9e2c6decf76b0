"""The policies that fill in what a tenant's objects leave out, for the host and for each vCluster."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sublet.model import datasets, names
from sublet.model.cluster import Cluster, Tenant
from sublet.model.pool import Pool
from sublet.policy import constants
from sublet.policy.cel import literal, needed
from sublet.policy.library import Mutation, is_needed, library_of
from sublet.policy.policy import judged

Spec = dict[str, Any]
GANGS = "sublet-gangs"
_FACTS_INSIDE = (names.GRANTS, names.QUEUES, names.PRIORITY_CLASSES, names.FLAGS, names.MAX_RUNTIME_SECONDS)


@lru_cache(maxsize=32)
def _joined(patches: tuple[str, ...]) -> str:
    """The patches as one expression, so that each is worked out from the object as it came."""
    return "\n+ ".join(f"({patch.strip()})" for patch in patches)


def _only_if(condition: str, patches: Sequence[str]) -> list[str]:
    return [f"!({condition}) ? [] : (\n{_joined(tuple(patches))})"] if patches else []


def _resource_rules(cluster: Cluster, mutation: Mutation) -> Iterator[Spec]:
    acted_on = (mutation.created, ["CREATE"]), (mutation.written, ["CREATE", "UPDATE"]), (mutation.updated, ["UPDATE"])
    for kinds, operations in acted_on:
        by_group: dict[str, list[str]] = {}
        for kind in judged(cluster, *kinds):
            by_group.setdefault(kind.group, []).append(kind.resource)
        for group, resources in by_group.items():
            yield {"apiGroups": [group], "apiVersions": ["*"], "operations": operations, "resources": resources}


def _spec(
    cluster: Cluster, mutation: Mutation, own: Mapping[str, str], patches: Sequence[str], audited: bool, **match: Spec
) -> Spec:
    expression = _joined(tuple(_only_if(str(mutation.in_audit), patches) if audited else patches))
    variables = {**library_of(cluster).mutation_variables, **own, "audited": literal(audited), **mutation.variables}
    conditions = [{"name": "of-sublets-pods", "expression": mutation.only_if.strip()}] if mutation.only_if else []
    return {
        "matchConstraints": {"resourceRules": list(_resource_rules(cluster, mutation)), **match},
        # In audit, not even an error or an engine's outage may refuse a request.
        "failurePolicy": "Ignore" if audited else "Fail",
        "reinvocationPolicy": "IfNeeded",
        "variables": needed(variables, [expression]),
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}],
        **({"matchConditions": conditions} if conditions else {}),
    }


@lru_cache(maxsize=64)
def _of_pools(cluster: Cluster, pools: tuple[Pool, ...]) -> dict[str, str]:
    return constants.of_pools(cluster, list(pools))


def inside(tenant: Tenant) -> dict[str, Spec]:
    """A vCluster's own mutating policies, by name."""
    cluster, claims = tenant.cluster, datasets.through_csi(tenant)
    # A gang needs the host to mutate its group.
    has_gangs = bool(tenant.grants and cluster.host_defaults)
    has = {None: True, "grants": bool(tenant.grants), "gangs": has_gangs, "datasets": bool(claims)}
    own = {
        "tenant": literal(tenant.name),
        "facts": constants.data({key: text for key, text in tenant.admission_facts.items() if key in _FACTS_INSIDE}),
        "homeTolerations": constants.data(constants.own_tolerations(tenant.home_pools)),
        "readOnlyClaims": literal(claims),
        **_of_pools(cluster, tuple(tenant.pools)),
        "gangs": literal(has_gangs),
        "inside": "true",
        "placing": "true",
    }
    with_the_claims = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": datasets.NAMESPACE_INSIDE}}}
    policies = {}
    for mutation in library_of(cluster).mutations:
        if mutation.in_vclusters and has[mutation.needs]:
            patches = [*mutation.placement, *mutation.inside, *mutation.patches]
            match = with_the_claims if mutation.needs == "datasets" else {}
            policies[mutation.name] = _spec(cluster, mutation, own, patches, tenant.audited, **match)
    return policies


def _home_tolerations(cluster: Cluster) -> str:
    """CEL for the tolerations that the tenant's CPU pods need."""
    own_pools = {name: [pool for pool in pools if not pool.model] for name, pools in cluster.dedicated_pools.items()}
    own = {name: constants.own_tolerations(pools) for name, pools in own_pools.items() if pools}
    shared = constants.own_tolerations(cluster.system_pools)
    return f"{constants.data(own)}[?variables.tenant].orValue({constants.data(shared)})"


def on_host(cluster: Cluster, audited: bool = False) -> dict[str, Spec]:
    """The host's mutating policies by name: those for enforced tenants, or those for audited ones."""
    own = {
        "homeTolerations": _home_tolerations(cluster),
        **constants.of_pools(cluster, cluster.gpu_pools),
        **constants.of_scheduler(cluster),
        "gangs": "true",
        "inside": "false",
        # A vCluster has placed its own pods already.
        "placing": "variables.isolation == 'namespace'",
    }
    tenants = names.AUDITED if audited else names.ENFORCED
    has_a_vcluster = {"key": names.ISOLATION_LABEL, "operator": "NotIn", "values": ["namespace"]}
    selectors = {
        "every-tenant": tenants,
        "namespace-tenants": tenants | {"matchLabels": {names.ISOLATION_LABEL: "namespace"}},
        "vcluster-tenants": {"matchExpressions": [*tenants["matchExpressions"], has_a_vcluster]},
    }
    policies = {}
    for mutation in library_of(cluster).mutations:
        if (audited and not mutation.in_audit) or (mutation.needs == "datasets" and not cluster.spec.datasets):
            continue
        if not is_needed(mutation.only_where, cluster):
            continue
        patches = [*_only_if("variables.placing", mutation.placement), *mutation.host, *mutation.patches]
        name = f"{mutation.name}-audit" if audited else mutation.name
        policies[name] = _spec(cluster, mutation, own, patches, audited, namespaceSelector=selectors[mutation.on_host])
    return policies
