"""A plan as text, Markdown or JSON."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from decimal import Decimal
from urllib.parse import quote as percent_encoded

from sublet.accounts.cost import money
from sublet.base.findings import listing, printable
from sublet.component import markdown
from sublet.review.changes import ClusterChange, Detail, Span, TenantChange
from sublet.review.hazards import Hazard
from sublet.review.plan import APPROVALS, Plan, split_compiled
from sublet.spec.quantity import plain

MARKER = "<!-- sublet-plan -->"
# GitHub refuses a comment of more than 65,536 characters.
_MOST_BYTES = 60_000

Quote = Callable[[str], str]
Section = tuple[str, list[list[str]]]
"""A title and its items. An item is a line and the lines below it."""


def _detail(detail: Detail, whole: bool, quote: Quote) -> str:
    before, after = (text and quote(text) for text in (detail.before, detail.after))
    if before and after:
        return f"{quote(detail.key)}: {before} -> {after}"
    return f"{quote(detail.key)}: {'' if whole else 'loses ' if before else 'gains '}{before or after}"


def _tenants(tenants: list[TenantChange], quote: Quote) -> Iterator[list[str]]:
    """Tenants that change alike, as when their tier is edited, share an item."""
    alike: dict[tuple[str, Decimal, tuple[Detail, ...]], list[str]] = {}
    for tenant in tenants:
        alike.setdefault((tenant.change, tenant.cost, tuple(tenant.details)), []).append(tenant.name)
    for (change, cost, details), names in alike.items():
        price = f" ({money(cost, '+')} a month reserved{' each' if names[1:] else ''})" if cost else ""
        yield [
            f"{quote(listing(names))} {change}{price}",
            *(_detail(each, change != "changed", quote) for each in details),
        ]


def _span(span: Span, text: Callable[[Decimal], str]) -> str:
    before, after = ("none" if each is None else text(each) for each in (span.before, span.after))
    return after if span.before == span.after else f"{before} -> {after}"


def _cluster(cluster: ClusterChange, quote: Quote) -> Section:
    items = [[f"Note: {quote(text)}"] for text in cluster.attention]
    if cluster.platform:
        items.append(["platform changed", *(_detail(each, False, quote) for each in cluster.platform)])
    items += _tenants(cluster.tenants, quote)
    least, most = cluster.cost["minimum"], cluster.cost["maximum"]
    growth = (least.after or Decimal(0)) - (least.before or Decimal(0))
    trend = money(growth, "+") if growth else "unchanged"
    totals = [[f"Cost a month: {_span(least, money)} ({trend}), at most {_span(most, money)}"]]
    if cluster.headroom:
        totals.append(
            ["Free: " + ", ".join(f"{quote(key)} {_span(span, plain)}" for key, span in cluster.headroom.items())]
        )
    exposed: dict[tuple[str, str], list[str]] = {}
    for each in cluster.preemptible:
        exposed.setdefault((each.offer, each.reason), []).append(each.tenant)
    if exposed:
        lines = (f"{quote(listing(names))} on {quote(offer)}: {reason}" for (offer, reason), names in exposed.items())
        totals.append(["May now be preempted", *lines])
    return cluster.name + ("" if cluster.change == "changed" else f" ({cluster.change})"), totals + items


def _sections(plan: Plan, quote: Quote) -> Iterator[Section]:
    blocking = [
        [
            f"{quote(each.id)}: {each.change}",
            f"lost: {each.lost}",
            f"safe way: {each.safe_way}",
            f"to accept it: add {quote(f'- {each.id}')} to {APPROVALS}, or pass {quote(f'--allow {each.id}')}",
        ]
        for each in plan.hazards
        if not each.is_among(plan.approved)
    ]
    yield "Destructive, and not approved", blocking
    approved = (each for each in plan.hazards if each.is_among(plan.approved))
    yield "Destructive, and approved", [[f"{quote(each.id)}: {each.change}", f"lost: {each.lost}"] for each in approved]
    yield "Notes", [[quote(note)] for note in plan.notes]
    kinds = Counter(split_compiled(path)[1] for path in plan.compiler_changes)
    yield (
        "From a new compiler version, not from this change",
        [[f"{quote(kind)} in {number} of the targets"] for kind, number in kinds.items()],
    )
    yield from (_cluster(cluster, quote) for cluster in plan.clusters)


def _headline(plan: Plan) -> str:
    if not (plan.clusters or plan.hazards):
        return "No changes to the inventory."
    counts = Counter(tenant.change for cluster in plan.clusters for tenant in cluster.tenants)
    blocked = sum(not each.is_among(plan.approved) for each in plan.hazards)
    tenants = ", ".join(f"{counts[change]} {change}" for change in ("added", "changed", "removed"))
    return f"Tenants: {tenants}." + (f" Destructive changes to approve: {blocked}." if blocked else "")


def as_text(plan: Plan) -> str:
    lines = [_headline(plan)]
    for title, items in _sections(plan, printable):
        lines += ["", title] if items else []
        for first, *rest in items:
            lines += [f"  {first}", *(f"      {line}" for line in rest)]
    return "\n".join(lines)


def as_markdown(plan: Plan, link: str | None = None, whole: bool = False) -> str:
    lines = [MARKER, f"## Sublet plan: {'passes' if plan.passes else 'blocked'}", "", _headline(plan)]
    for title, items in _sections(plan, markdown):
        lines += ["", f"### {title}", ""] if items else []
        for first, *rest in items:
            lines += [f"- {first}", *(f"  - {line}" for line in rest)]
    if whole:
        return "\n".join(lines)
    room = _MOST_BYTES
    for index, line in enumerate(lines):
        room -= len(line.encode(errors="backslashreplace")) + 1
        if room < 0:
            where = f"[Read the whole plan]({percent_encoded(link, safe=':/?#&=%@+')})" if link else "Run `sublet plan`"
            notice = f"**This plan is cut: {len(lines) - index:,} more lines do not fit.** {where} before merging."
            return "\n".join([*lines[:3], notice, "", *lines[3:index]])
    return "\n".join(lines)


def _hazard_data(hazard: Hazard, plan: Plan) -> dict[str, object]:
    return {
        "id": hazard.id,
        "change": hazard.change,
        "lost": hazard.lost,
        "safe_way": hazard.safe_way,
        "approved": hazard.is_among(plan.approved),
    }


def as_json(plan: Plan) -> str:
    data = {
        "base": plan.base,
        "passes": plan.passes,
        "destructive": [_hazard_data(hazard, plan) for hazard in plan.hazards],
        "clusters": [asdict(each) for each in plan.clusters],
        "compiler_changes": plan.compiler_changes,
        "notes": plan.notes,
    }
    return json.dumps(data, indent=2, default=float)
