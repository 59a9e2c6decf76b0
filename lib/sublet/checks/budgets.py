"""Guarantees cost no more than their tenant's and their department's budget."""

from collections.abc import Iterator
from fractions import Fraction

from sublet.accounts.budgets import Budget, budgets
from sublet.accounts.cost import cents, figure
from sublet.base import codes
from sublet.base.findings import Finding, Place, listing
from sublet.checks.registry import Context, check
from sublet.model.cluster import Cluster
from sublet.spec.quantity import plain
from sublet.spec.term import on_day

OVER_BUDGET = codes.error(
    "over-budget", "Guarantees cost more in a month than a tenant's or department's budget.", of_capacity=True
)
BUDGET_UNPRICED = codes.warning("budget-unpriced", "A budget cannot count a guarantee on a pool that has no price.")


@check
def budgets_hold(cluster: Cluster, context: Context) -> Iterator[Finding]:
    if not cluster.layouts_fit:
        return
    for budget in cluster.once(budgets):
        if budget.committed > budget.amount:
            yield _over(budget, context)
        if budget.unpriced:
            message = f"{_whose(budget)} budget does not limit what it holds of {listing(budget.unpriced)}: unpriced"
            fix = f"have the platform team give each such pool a `price`, in {cluster.spec.currency} a node-hour"
            yield Finding(BUDGET_UNPRICED, _place(budget), message, fix)


def _whose(budget: Budget) -> str:
    return f"{budget.name}'s" if budget.holder == "tenant" else f"department {budget.name}'s"


def _place(budget: Budget) -> Place:
    if budget.holder == "tenant":
        return budget.tenants[0].place.at("budget")
    return budget.cluster.place.at("departments", budget.name, "budget")


def _dearest_first(budget: Budget) -> list[str]:
    costs = {offer: Fraction(units) * budget.unit_cost(offer) for offer, units in budget.held.items()}
    return [
        f"{offer.key} ({plain(budget.held[offer])} at {figure(cents(budget.unit_cost(offer)))} each)"
        for offer in sorted(costs, key=costs.__getitem__, reverse=True)
        if costs[offer]
    ]


def _over(budget: Budget, context: Context) -> Finding:
    what = "guarantees and loans" if budget.loans else "guarantees"
    message = (
        f"{_whose(budget)} {what} cost {figure(budget.committed)} {budget.cluster.spec.currency} a month"
        f"{on_day(budget.day)}, "
        f"{figure(budget.committed - budget.amount)} over its budget of {figure(budget.amount)}"
    )
    if budget.dedicated:
        message += f"; that counts all of {listing(pool.name for pool in budget.dedicated)}, which nobody else can use"
    fix = f"raise the budget to {plain(budget.committed)}"
    if holdings := _dearest_first(budget):
        fix = f"hold less of {listing(holdings, 3)}, or {fix}"
    changed = [tenant for tenant in budget.tenants if tenant.path in context.changed]
    place = changed[0].place.at("gpu") if changed and budget.holder == "department" else _place(budget)
    return Finding(OVER_BUDGET, place, message, fix)
