"""The CEL that sends a pod to its pool. It runs inside each vCluster, and on the host for namespace tenants."""

from typing import Any

from sublet.admission import library
from sublet.admission.cel import literal
from sublet.model.names import DEDICATED, FRACTION, GPU, GRANTS, ISOLATION_LABEL, POOL_LABEL, QUEUE_LABEL, SCHEDULER
from sublet.model.tenant import Tenant

ADMISSION = "admissionregistration.k8s.io"
POD_CREATION = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}

_VARIABLES = {
    "meta": "dyn(object).metadata",
    "spec": "dyn(object).spec",
    "labels": "variables.meta.?labels.orValue({})",
    "selector": "variables.spec.?nodeSelector.orValue({})",
    "limits": """(variables.spec.containers + variables.spec.?initContainers.orValue([]))
        .map(c, c.?resources.?limits.orValue({}))""",
    "fraction": f"variables.meta.?annotations.orValue({{}}).exists(k, k in ['{FRACTION}', 'gpu-memory'])",
    "usable": f"""variables.grants.split(',').filter(g, g.endsWith('={FRACTION}') ? variables.fraction :
        variables.limits.exists(l, l.exists(k, g.endsWith('=' + k) && string(l[k]) != '0')))
        .map(g, g.split('=')[0])""",
    # A fractions pool also serves whole GPUs, but is nobody's first choice for them.
    "whole": f"variables.usable.filter(p, !((p + '={FRACTION}') in variables.grants.split(',')))",
    "pools": "size(variables.whole) > 0 ? variables.whole : variables.usable",
    "pool": f"""size(variables.pools) == 0 ? '' :
        '{POOL_LABEL}' in variables.labels ? string(variables.labels['{POOL_LABEL}']) :
        '{POOL_LABEL}' in variables.selector ? string(variables.selector['{POOL_LABEL}']) :
        variables.pools.all(p, p == variables.pools[0]) ? string(variables.pools[0]) : ''""",
    # A GPU pod goes to its pool's nodes; any other, to the tenant's own CPU nodes if it has some.
    "label": f"variables.pool != '' ? '{POOL_LABEL}' : '{DEDICATED}'",
    "taint": f"variables.pool != '' ? '{GPU}' : '{DEDICATED}'",
    "value": "variables.pool != '' ? variables.pool : variables.ownNodes ? variables.tenant : ''",
}


def _add(path: str, value: str, unless: str) -> str:
    return f"({unless} ? [] : [JSONPatch{{op: 'add', path: {path}, value: {value}}}])"


def _label(key: str, value: str) -> str:
    return _add(f"'/metadata/labels/{key.replace('/', '~1')}'", value, f"'{key}' in variables.labels")


# JSONPatch, since an ApplyConfiguration may not touch a selector or a list of tolerations.
_QUEUE_PATCH = [
    _add("'/spec/schedulerName'", f"'{SCHEDULER}'", "variables.spec.schedulerName != 'default-scheduler'"),
    _add("'/metadata/labels'", "{}", "has(variables.meta.labels)"),
    _label(POOL_LABEL, "variables.pool"),
    _label(QUEUE_LABEL, "variables.pool + '.' + variables.tenant"),
]
_NODE_PATCH = [
    _add("'/spec/nodeSelector'", "{}", "has(variables.spec.nodeSelector)"),
    _add(
        "'/spec/nodeSelector/' + variables.label.replace('/', '~1')",
        "variables.value",
        "variables.label in variables.selector",
    ),
    _add("'/spec/tolerations'", "[]", "has(variables.spec.tolerations)"),
    _add(
        "'/spec/tolerations/-'",
        "{'key': variables.taint, 'operator': 'Equal', 'value': variables.value, 'effect': 'NoSchedule'}",
        "variables.spec.?tolerations.orValue([]).exists(t, "
        "t.?key.orValue('') == variables.taint && t.?value.orValue('') == variables.value)",
    ),
]
_SHARED = [{"name": name, "expression": " ".join(cel.split())} for name, cel in _VARIABLES.items()]
_MUTATIONS = [
    {
        "patchType": "JSONPatch",
        "jsonPatch": {"expression": f"variables.{when} == '' ? [] :\n" + " +\n".join(patch)},
    }
    for when, patch in (("pool", _QUEUE_PATCH), ("value", _NODE_PATCH))
]


def policy_spec(tenant: str, grants: str, own_nodes: str, match: dict[str, Any]) -> dict[str, Any]:
    """The first three are CEL for the tenant's name, its `sublet/grants`, and whether it has CPU nodes."""
    own = {"tenant": tenant, "grants": grants, "ownNodes": own_nodes}
    return {
        "matchConstraints": {"resourceRules": [POD_CREATION], **match},
        "failurePolicy": "Fail",
        "reinvocationPolicy": "IfNeeded",
        "variables": [*({"name": name, "expression": cel} for name, cel in own.items()), *_SHARED],
        "mutations": _MUTATIONS,
    }


def defaults_inside(tenant: Tenant) -> dict[str, Any]:
    grants = tenant.admission_facts.get(GRANTS, "")
    return policy_spec(
        tenant=literal(tenant.name), grants=literal(grants), own_nodes=literal(bool(tenant.own_cpu_pools)), match={}
    )


def defaults_on_host() -> dict[str, Any]:
    facts = "dyn(namespaceObject).metadata.?annotations.orValue({})"
    return policy_spec(
        tenant=library.read("variables.yaml")["tenant"],
        grants=f"string({facts}[?'sublet/grants'].orValue(''))",
        own_nodes=f"'dedicated-cpu' in string({facts}[?'sublet/flags'].orValue('')).split(',')",
        match={"namespaceSelector": {"matchLabels": {ISOLATION_LABEL: "namespace"}}},
    )
