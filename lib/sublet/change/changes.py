"""What differs between two versions of a cluster, in the terms that a reviewer thinks in."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from sublet.accounts.budgets import Budget, budgets
from sublet.accounts.calendar import Shortage, days_out, shortages
from sublet.accounts.cost import bill
from sublet.accounts.ledger import Account, ledger
from sublet.describe import settings
from sublet.describe.tenant import describe, is_written, own_settings
from sublet.model.cluster import Cluster, Tenant
from sublet.model.loans import Loan
from sublet.model.platform import CATALOG_CURRENCY
from sublet.model.pool import Grant
from sublet.spec.quantity import bytes_text, cpu_text, plain
from sublet.spec.tenant import AllowFrom

PREEMPTIBLE_CLASSES = ("train", "build-preemptible")
_MOST_CLAIMANTS = 3


@dataclass(frozen=True)
class Detail:
    key: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class TenantChange:
    name: str
    change: str
    details: list[Detail]
    cost: Decimal
    """The change in its reserved cost for a month."""


@dataclass(frozen=True)
class Span:
    before: Decimal | None
    after: Decimal | None


@dataclass(frozen=True)
class Preemption:
    tenant: str
    offer: str
    reason: str


@dataclass(frozen=True)
class LoanChange:
    change: Literal["added", "removed"]
    """A loan whose terms change is removed and added."""
    loan: Loan


@dataclass(frozen=True)
class BudgetChange:
    budget: Budget
    left_before: Decimal | None
    """None if there was no such budget in this currency."""


@dataclass
class ClusterChange:
    name: str
    change: str
    platform: list[Detail] = field(default_factory=list)
    tenants: list[TenantChange] = field(default_factory=list)
    headroom: dict[str, Span] = field(default_factory=dict)
    cost: dict[str, Span] = field(default_factory=dict)
    preemptible: list[Preemption] = field(default_factory=list)
    loans: list[LoanChange] = field(default_factory=list)
    departments: list[Detail] = field(default_factory=list)
    """Their grants, where a loan or an outage moves them."""
    outages: list[Shortage] = field(default_factory=list)
    """What outages take, now and on booked days, where the change bears on that."""
    budgets: list[BudgetChange] = field(default_factory=list)
    currency: str = CATALOG_CURRENCY
    currency_before: str = CATALOG_CURRENCY
    """If it differs, no cost before is subtracted from a cost after."""
    unpriced: list[str] = field(default_factory=list)


def _kind(old: object, new: object) -> str:
    return "added" if old is None else "removed" if new is None else "changed"


def _details(old: dict[settings.Keys, Any], new: dict[settings.Keys, Any]) -> Iterator[Detail]:
    for keys in old | new:
        before, after = old.get(keys), new.get(keys)
        key = ".".join(keys[1:] if keys[0] in ("tenant", "cluster") else keys)
        if isinstance(before, list) and isinstance(after, list) and keys[0] != "cluster":
            lost = [item for item in before if item not in after]
            gained = [item for item in after if item not in before]
            if lost:
                yield Detail(key, settings.text(lost), None)
            if gained:
                yield Detail(key, None, settings.text(gained))
            if before != after and not (lost or gained):
                yield Detail(key, settings.text(before), settings.text(after))
        elif settings.text(before) != settings.text(after):
            yield Detail(key, settings.text(before), settings.text(after))
        elif before != after and (before or after):
            # Such as the text "false" in place of the value.
            yield Detail(key, json.dumps(before, default=str), json.dumps(after, default=str))


def _grant_text(grant: Grant) -> str:
    weight = f", weight {grant.weight}" if grant.weight != 1 else ""
    return f"{grant.offer.amount(grant.guaranteed)} guaranteed, up to {plain(grant.limit)}{weight}"


def _grants(tenant: Tenant) -> dict[str, str]:
    """Its grants after loans, in words. Those of zero and a retired tenant's are listed, since they keep a queue."""
    held = tenant.holding.queued
    if tenant.retired:
        return {key: f"none while retired, of {_grant_text(grant)}" for key, grant in held.items()}
    texts = {key: _grant_text(grant) for key, grant in held.items()}
    for key, units in tenant.cluster.guarantees.lost_by(tenant).items():
        texts[key] += f" ({plain(units)} fewer while nodes are out)"
    for key, grant in tenant.cluster.guarantees.held_by(tenant).items():
        if grant.limit != held[key].limit:
            texts[key] += f" (its part of its department's limit; its file says {plain(grant.limit)})"
    return texts


def _lent(tenant: Tenant) -> list[str]:
    return [loan.as_lent for loan in tenant.cluster.loans.ever_lent_by(tenant)]


def _dedicated(tenant: Tenant) -> list[str]:
    return [pool.name for pool in tenant.dedicated_pools]


def _tenant_settings(tenant: Tenant) -> dict[settings.Keys, Any]:
    flat = {setting.keys: setting.value for setting in describe(tenant) if setting.keys[:2] != ("tenant", "gpu")}
    grants: dict[settings.Keys, str] = {("gpu", key): text for key, text in _grants(tenant).items()}
    derived: dict[settings.Keys, list[str]] = {("lends",): _lent(tenant), ("dedicated pools",): _dedicated(tenant)}
    return {("tier",): tenant.tier_name, **grants, **derived, **flat}


def _summary(tenant: Tenant, paths: list[AllowFrom]) -> dict[str, str]:
    """All that sets a tenant apart from a bare one of its tier."""
    quota = tenant.spec.quota
    facts = {"tier": tenant.tier_name}
    for setting in own_settings(tenant):
        is_in_a_line_below = setting.keys[1] == "gpu" or setting.key in ("quota.cpu", "quota.memory", "quota.storage")
        if not is_in_a_line_below and (is_written(tenant, setting) or not setting.is_default):
            facts[setting.key] = setting.text
    facts |= {f"gpu.{key}": _grant_text(grant) for key, grant in tenant.cluster.guarantees.held_by(tenant).items()}
    if lent := _lent(tenant):
        facts["lends"] = ", ".join(lent)
    facts["quota"] = f"{cpu_text(quota.cpu)} CPU, {bytes_text(quota.memory)}, {bytes_text(quota.storage)} of volumes"
    if tenant.dedicated_pools:
        facts["dedicated pools"] = ", ".join(_dedicated(tenant))
    if paths:
        facts["can reach"] = ", ".join(map(str, paths))
    return facts


def _inputs(tenant: Tenant) -> tuple[object, ...]:
    """All that its settings follow from. Comparing these spares describing the many that are the same."""
    holding = tenant.holding
    offers = [(key, offer.unit) for key, offer in tenant.cluster.offers.items()]
    held = [(key, grant.guaranteed, grant.limit, grant.weight) for key, grant in holding.held.items()]
    gpus = offers, held, holding.lowered_limits, holding.lost, _lent(tenant)
    return tenant.parameters, tenant.tier_name, _dedicated(tenant), gpus


def _tenant_details(old: Tenant | None, new: Tenant | None) -> list[Detail]:
    if old and new:
        return [] if _inputs(old) == _inputs(new) else list(_details(_tenant_settings(old), _tenant_settings(new)))
    paths = new.cluster.paths_from.get(new.name, []) if new else []
    before, after = _summary(old, []) if old else {}, _summary(new, paths) if new else {}
    return [Detail(key, before.get(key), after.get(key)) for key in before | after]


def _platform_settings(cluster: Cluster, whole_pools: set[str]) -> dict[settings.Keys, Any]:
    """The cluster's settings, flat. A pool that comes or goes is one line, not one for each of its keys."""
    flat = {
        keys: value
        for keys, value in settings.of_cluster(cluster).items()
        if keys[:2] != ("cluster", "pools") or keys[2] not in whole_pools
    }
    for name in sorted(whole_pools & cluster.pools.keys()):
        pool = cluster.pools[name]
        size = f"{pool.nodes} to {pool.max_nodes}" if pool.max_nodes > pool.nodes else str(pool.nodes)
        facts = [f"{size} x {pool.spec.type or pool.node.gpu or 'CPU'}", *([pool.mode] if pool.model else [])]
        facts += [f"NVLink domains of {pool.domain_nodes}"] if pool.domain_nodes else []
        if pool.spare_nodes:
            facts.append(f"{pool.spare_nodes} spare")
        facts += map(str, pool.spec.outages)
        flat["pools", name] = ", ".join(facts + ([f"for {pool.spec.dedicated_to}"] if pool.spec.dedicated_to else []))
    return flat


def _unclaimed(account: Account) -> Decimal:
    return account.offer.in_service() - sum((grant.guaranteed for grant in account.tenants.values()), Decimal(0))


def _lowered(tenant: Tenant, grant: Grant) -> str:
    if tenant.retired and not tenant.audited:
        return "it retires, so its pods are deleted"
    reason = f"work above its lower guarantee of {grant.offer.amount(grant.guaranteed)} can be evicted"
    firm = [name for name in tenant.tier.priority_classes if name not in PREEMPTIBLE_CLASSES]
    if firm and not tenant.cluster.scheduler.spares_firm_work:
        reason += ", whatever its class"
    elif firm:
        reason += f", but a non-preemptible pod is never reclaimed ({', '.join(firm)}): that runs until it is deleted"
    return reason


def _preemptible(cluster: Cluster, old: Account, new: Account) -> Iterator[Preemption]:
    offer = new.offer
    claimants = {
        name
        for name, grant in new.tenants.items()
        if grant.guaranteed > (old.tenants[name].guaranteed if name in old.tenants else 0)
    }
    shrinks = offer.in_service() < old.offer.in_service() and _unclaimed(new) < _unclaimed(old)
    for name, was in old.tenants.items():
        now = new.tenants.get(name)
        if now is None and name in cluster.tenants and offer.key in _grants(cluster.tenants[name]):
            now = Grant(offer, Decimal(0), Decimal(0), 1)
        if now is None:
            continue
        borrows = f"it borrows above {offer.amount(now.guaranteed)}"
        if now.guaranteed < was.guaranteed:
            reason = _lowered(cluster.tenants[name], now)
        elif now.limit == now.guaranteed:
            continue
        elif len(claimants) > _MOST_CLAIMANTS:
            # Each of them has its own item in the plan.
            reason = f"{borrows}, which the tenants whose guarantee rises can now reclaim"
        elif claimants - {name}:
            reason = f"{borrows}, which {', '.join(sorted(claimants - {name}))} can now reclaim"
        elif shrinks:
            reason = f"{borrows}, and the pool shrinks"
        else:
            continue
        yield Preemption(name, offer.key, reason)


def _only_in(loans: list[Loan], others: list[Loan]) -> Iterator[Loan]:
    unmatched = Counter((loan.borrower, loan.as_borrowed) for loan in others)
    for loan in loans:
        unmatched[loan.borrower, loan.as_borrowed] -= 1
        if unmatched[loan.borrower, loan.as_borrowed] < 0:
            yield loan


def _loan_changes(old: Cluster | None, new: Cluster | None) -> list[LoanChange]:
    before, after = (cluster.loans.agreed if cluster else [] for cluster in (old, new))
    removed = [LoanChange("removed", loan) for loan in _only_in(before, after)]
    return removed + [LoanChange("added", loan) for loan in _only_in(after, before)]


def _shortage_changes(old: Cluster | None, new: Cluster) -> Iterator[Shortage]:
    def gist(shortage: Shortage | None) -> object:
        return shortage and (shortage.nodes_out, shortage.tenants)

    previous: dict[str, Shortage] = {}
    for day in days_out(*filter(None, (old, new))):
        before, after = shortages(old, day) if old else {}, shortages(new, day)
        for key, shortage in after.items():
            starts = any(outage.starts == day for outage in shortage.offer.pool.spec.outages)
            if gist(shortage) != gist(before.get(key)) and (starts or gist(shortage) != gist(previous.get(key))):
                yield shortage
        previous = after


def _department_grants(cluster: Cluster | None) -> dict[settings.Keys, Any]:
    departments = cluster.departments if cluster else {}
    return {
        ("cluster", "departments", name, "gpu", key): _grant_text(grant)
        for name, grants in departments.items()
        for key, grant in grants.items()
    }


def _budget_changes(old: Cluster | None, new: Cluster) -> Iterator[BudgetChange]:
    earlier = old.once(budgets) if old and old.spec.currency == new.spec.currency else []
    left = {(budget.holder, budget.name): budget.left for budget in earlier}
    for budget in new.once(budgets):
        before = left.get((budget.holder, budget.name))
        if before != budget.left:
            yield BudgetChange(budget, before)


def compare(name: str, old: Cluster | None, new: Cluster | None, unread: set[str]) -> ClusterChange | None:
    """What differs, or None if nothing does. `unread` names the tenants whose earlier file could not be read."""
    result = ClusterChange(name, _kind(old, new))
    before, after = (cluster.tenants if cluster else {} for cluster in (old, new))
    changed = {
        tenant: details
        for tenant in sorted((before.keys() | after.keys()) - unread)
        if (details := _tenant_details(before.get(tenant), after.get(tenant)))
    }
    old_pools, new_pools = (set(cluster.pools if cluster else ()) for cluster in (old, new))
    flat = [_platform_settings(cluster, old_pools ^ new_pools) if cluster else {} for cluster in (old, new)]
    result.platform = [each for each in _details(*flat) if (old and new) or each.key.startswith("pools.")]
    if not (changed or result.platform):
        return None

    result.loans = _loan_changes(old, new)
    result.outages = list(_shortage_changes(old, new)) if new else []
    if result.loans or any(cluster and cluster.guarantees.losses for cluster in (old, new)):
        result.departments = list(_details(_department_grants(old), _department_grants(new)))
    result.budgets = list(_budget_changes(old, new)) if new else []
    bills = [bill(cluster) if cluster else None for cluster in (old, new)]
    known = [costs for costs in bills if costs]
    result.currency_before, result.currency = known[0].currency, known[-1].currency
    result.unpriced = known[-1].unpriced
    for tenant, details in changed.items():
        was, now = before.get(tenant), after.get(tenant)
        paid, pays = (each.tenants.get(tenant, Decimal(0)) if each else Decimal(0) for each in bills)
        cost = pays - paid if result.currency == result.currency_before else Decimal(0)
        result.tenants.append(TenantChange(tenant, _kind(was, now), details, cost))

    books = [cluster.once(ledger) if cluster else {} for cluster in (old, new)]
    for key in books[0] | books[1]:
        result.headroom[key] = Span(*(each[key].free if key in each else None for each in books))
    for size in ("minimum", "maximum"):
        result.cost[size] = Span(*(getattr(each, size) if each else Decimal(0) for each in bills))
    for key, account in books[1].items():
        if new and key in books[0]:
            result.preemptible += _preemptible(new, books[0][key], account)
    return result
