"""PromQL. Use is measured by what pods request, because a shared GPU's counters cannot be split by tenant."""

import re
from decimal import Decimal
from fractions import Fraction

from sublet.component import Cluster, Document, Grant, Tenant, names, reserved_nodes

_BUSY = 'DCGM_FI_PROF_GR_ENGINE_ACTIVE{pod!=""}'
_GPU_GROUP = "label_runai_gpu_group"
_XID = "max by (UUID, Hostname, hostname) (DCGM_FI_DEV_XID_ERRORS{})"


def _constant(number: Decimal | Fraction | int) -> str:
    return f"vector({float(number):.10g})"


def _record(name: str, expression: str, labels: dict[str, str] | None = None) -> Document:
    return {"record": name, "expr": expression, **({"labels": labels} if labels else {})}


def _group(name: str, rules: list[Document]) -> Document:
    """Sums over time count on one sample a minute."""
    return {"name": name, "interval": "1m", "rules": rules}


def _allocated(tenant: Tenant, grant: Grant) -> str:
    if not grant.offer.profile:
        return f'max(kai_queue_allocated_gpus{{queue_name="{tenant.queue(grant.pool)}"}}) or vector(0)'
    # KAI's gauge leaves MIG out, so kube-state-metrics counts slices. A node's taint tells its pool.
    resource, here = re.sub(r"\W", "_", grant.offer.resource), f'namespace="{tenant.namespace}"'
    pods = (
        "max by (pod, container, node)"
        f' (kube_pod_container_resource_requests{{{here}, resource="{resource}", node!=""}})'
        f' and on (pod) (kube_pod_status_phase{{{here}, phase=~"Pending|Running"}} == 1)'
    )
    if grant.pool.taint in grant.pool.taints:
        pods += f' and on (node) kube_node_spec_taint{{key="{names.GPU}", value="{grant.pool.name}"}}'
    return f"sum({pods}) or vector(0)"


def for_tenant(tenant: Tenant) -> Document:
    who = {"tenant": tenant.name, "cost_center": tenant.spec.cost_center or "none"}
    reserved = sum((nodes * Fraction(pool.hourly or 0) for pool, nodes in reserved_nodes(tenant).items()), Fraction(0))
    rules = [
        _record("sublet:tenant:info", "vector(1)", who | {"namespace": tenant.namespace}),
        _record("sublet:tenant:reserved_eur_per_hour", _constant(reserved), who),
    ]
    for key, grant in tenant.grants.items():
        labels = who | {"offer": key, "queue_name": tenant.queue(grant.pool)}
        rules.append(_record("sublet:grant:guaranteed", _constant(grant.guaranteed), labels))
        rules.append(_record("sublet:grant:allocated", _allocated(tenant, grant), labels))
    for pool in tenant.pools:
        department = tenant.department_on(pool)
        if department and pool.mode == "mig" and pool.spec.fair_share:
            # For the scheduler, which weighs a department by its members' slices.
            member = {"queue_name": tenant.queue(pool), "department": names.department_queue(pool.name, department)}
            rules.append(_record("sublet:queue:department", "vector(1)", member))
    return _group(f"sublet.tenant.{tenant.name}", rules)


def _weighted(by: str, series: str, weight: str) -> str:
    return f"sum by ({by}) (sublet:grant:{series} * on (offer) group_left () sublet:offer:{weight})"


def _busy_with_fractions() -> str:
    """DCGM credits a card that fractions share to the pod that reserves it. A label ties that pod to theirs."""
    grouped = f'max by (namespace, pod, {_GPU_GROUP}) (kube_pod_labels{{{_GPU_GROUP}!=""}})'
    cards = f"max by ({_GPU_GROUP}) ({_BUSY} * on (namespace, pod) group_left ({_GPU_GROUP}) {grouped})"
    running = f'{grouped} and on (namespace, pod) (kube_pod_status_phase{{phase="Running"}} == 1)'
    sharers = f"max by (namespace, {_GPU_GROUP}) ({running})"
    return f"({_BUSY} or {sharers} * on ({_GPU_GROUP}) group_left () {cards})"


def _usage(cluster: Cluster) -> list[Document]:
    busy = _busy_with_fractions() if "fractions" in cluster.modes else _BUSY
    rules = []
    for level, by in (("tenant", "tenant, cost_center"), ("cost_center", "cost_center")):
        owned_by = f"{busy} * on (namespace) group_left (tenant, cost_center) sublet:tenant:info"
        rules += [
            _record(f"sublet:{level}:gpus", _weighted(by, "allocated", "gpus")),
            _record(f"sublet:{level}:eur_per_hour", _weighted(by, "allocated", "eur_per_hour")),
            _record(f"sublet:{level}:gpu_hours_1d", f"sum_over_time(sublet:{level}:gpus[1d]) / 60"),
            _record(f"sublet:{level}:eur_1d", f"sum_over_time(sublet:{level}:eur_per_hour[1d]) / 60"),
            _record(f"sublet:{level}:utilisation", f"avg by ({by}) ({owned_by})"),
        ]
    for series in ("allocated", "guaranteed"):
        rules.append(_record(f"sublet:queue:{series}", _weighted("tenant, queue_name", series, "queue_units")))
    return rules


def _alert(name: str, expression: str, wait: str, severity: str, summary: str) -> Document:
    return {
        "alert": name,
        "expr": expression,
        "for": wait,
        "labels": {"severity": severity},
        "annotations": {"summary": summary},
    }


_ALERTS = [
    _alert(
        "SubletGpuXidError",
        # The gauge keeps the last code for ever, so only a new one counts.
        f"{_XID.format('')} > 0 unless {_XID.format('')} == {_XID.format(' offset 1h')}",
        "1m",
        "critical",
        "GPU {{ $labels.UUID }} reported Xid {{ $value }}.",
    ),
    _alert(
        "SubletGuaranteeIdle",
        "sublet:grant:guaranteed > 0 and sublet:grant:allocated == 0",
        "1d",
        "info",
        "{{ $labels.tenant }} has used none of its guarantee on {{ $labels.offer }} for a day.",
    ),
    _alert(
        "SubletQueueStarved",
        # KAI's fair share never exceeds what a queue asks for, so a gap means that pods are waiting.
        "sublet:queue:allocated + 0.005 < sublet:queue:guaranteed"
        " and on (queue_name) max by (queue_name) (kai_queue_fair_share_gpu)"
        " > on (queue_name) (sublet:queue:allocated + 0.005)",
        "15m",
        "warning",
        "{{ $labels.tenant }} is waiting for GPUs that {{ $labels.queue_name }} guarantees it.",
    ),
]


def for_platform(cluster: Cluster) -> list[Document]:
    weights = [
        _record(f"sublet:offer:{name}", _constant(number), {"offer": key})
        for key, offer in cluster.offers.items()
        for name, number in (
            ("gpus", offer.gpu_share),
            ("eur_per_hour", offer.node_share * Fraction(offer.pool.hourly or 0)),
            ("queue_units", offer.kai_cost),
        )
    ]
    return [_group("sublet.usage", weights + _usage(cluster)), _group("sublet.alerts", _ALERTS)]
