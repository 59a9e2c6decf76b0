"""Guarantees fit the always-on nodes and their department; limits can be reached."""

from collections.abc import Collection, Iterator
from datetime import date
from decimal import Decimal
from math import ceil

from sublet.accounts.ledger import Account, fullest_days, mig_proposal, sold_ledger, written_ledger
from sublet.accounts.mig_plan import add_nodes
from sublet.base import codes
from sublet.base.findings import Finding, Place, listing
from sublet.checks.registry import Context, check
from sublet.model.cluster import Cluster
from sublet.model.loans import Loan, Loans
from sublet.model.pool import Grant, Offer
from sublet.spec.quantity import plain
from sublet.spec.term import on_day

OVERSOLD = codes.error("oversold", "Guarantees exceed a pool's always-on nodes.", of_capacity=True)
DEPARTMENT_OVERSOLD = codes.error(
    "department-oversold", "Members' guarantees exceed their department's.", of_capacity=True
)
UNREACHABLE_LIMIT = codes.warning("unreachable-limit", "A limit is above what the pool or department can ever give.")
PART_OF_A_NODE = codes.error("part-of-a-node", "On a pool of whole nodes, a guarantee or a loan is not whole nodes.")


@check
def guarantees_fit(cluster: Cluster, context: Context) -> Iterator[Finding]:
    if not cluster.layouts_fit:
        return
    # A loan between tenants changes nothing that is free, so the fix is always in a grant or a loan from the pool.
    accounts = cluster.once(sold_ledger)
    suspects = {name for name, tenant in cluster.tenants.items() if tenant.path in context.changed}
    for account in accounts.values():
        if account.free < 0:
            yield _oversold(cluster, account, accounts, suspects)
        yield from _departments(cluster, account, suspects)
    for key, day in fullest_days(cluster).items():
        booked = sold_ledger(cluster, day)
        if booked[key].free < 0:
            yield _oversold(cluster, booked[key], booked, suspects, day)
    # A loan raises a limit whether or not its borrower wants that, so only written ones are judged.
    for account in written_ledger(cluster).values():
        yield from _limits(cluster, account)
    for name, limits in cluster.queue_tree.lowered_limits.items():
        tenant = cluster.tenants[name]
        for key in (key for key, limit in limits.items() if not limit and key in tenant.written_grants):
            message = f"{name} can run nothing on {key}: other members hold all of {tenant.spec.department}'s limit"
            fix = f"give {name} a guarantee, or raise the department's `limit`"
            yield Finding(UNREACHABLE_LIMIT, tenant.place.at("gpu", key), message, fix)


@check
def nodes_are_whole(cluster: Cluster, context: Context) -> Iterator[Finding]:
    if "nodes" not in cluster.modes:
        return
    amounts = [(loan.place.at("amount"), loan.offer, loan.amount) for loan in cluster.loans.agreed]
    holders = [(cluster.place.at("departments", name), grants) for name, grants in cluster.written_departments.items()]
    for place, grants in [*holders, *((tenant.place, tenant.written_grants) for tenant in cluster.live_tenants)]:
        amounts += [(place.at("gpu", key, "guaranteed"), each.offer, each.guaranteed) for key, each in grants.items()]
    for place, offer, amount in amounts:
        if offer.pool.mode == "nodes" and amount % offer.per_node:
            fewer = int(amount // offer.per_node) * offer.per_node
            message = f"{offer.key} guarantees whole nodes of {offer.per_node} GPUs, and {plain(amount)} is not that"
            fix = f"use {fewer} or {fewer + offer.per_node}. Smaller pods borrow, between the guarantee and the `limit`"
            yield Finding(PART_OF_A_NODE, place, message, fix)


def _holders(grants: dict[str, Grant], suspects: Collection[str] = ()) -> list[tuple[str, Decimal]]:
    """Each holder's name and guarantee.

    Those whose file just changed come first, then the largest, whose lowering is surest to be enough.
    """
    held = [(name, grant.guaranteed) for name, grant in grants.items() if grant.guaranteed]
    return sorted(held, key=lambda holder: (holder[0] not in suspects, -holder[1]))


def _lowering(account: Account, holder: str, held: Decimal, excess: Decimal) -> str:
    if held < excess:
        return f"lower the guarantees by {account.offer.amount(excess)}"
    left = held - excess
    return (
        f"lower the guarantees by {plain(excess)} "
        f"({account.offer.amount(left)} {'is' if left == 1 else 'are'} free for {holder})"
    )


def _oversold(
    cluster: Cluster, account: Account, accounts: dict[str, Account], suspects: set[str], day: date | None = None
) -> Finding:
    offer, pool = account.offer, account.offer.pool
    tenants = _holders(account.members.get(None, {}), suspects)
    departments = [
        (f"department {name} ({listing(account.members.get(name, ())) or 'no members'})", held)
        for name, held in _holders(account.departments)
    ]
    holders = tenants + departments
    supply = f"{offer.total} always on"
    if offer.spare:
        supply += f", of which `spare_nodes: {pool.spare_nodes}` leaves {offer.dependable}"
    message = (
        f"{offer.key} is oversold{on_day(day)}: {offer.amount(account.guaranteed)} guaranteed, {supply}; "
        f"held by {listing((f'{name}: {plain(held)}' for name, held in holders), 20)}"
    )
    growth = mig_proposal(pool, accounts) or add_nodes(pool, account.missing_nodes)
    fix = f"{_lowering(account, *holders[0], -account.free)}, or {growth}"
    place = cluster.tenants[tenants[0][0]].place.at("gpu", offer.key) if tenants else None
    if loan := _loan_to_blame(cluster.loans.on(day), offer, suspects):
        place, fix = loan.place.at("amount"), f"{_smaller(loan, -account.free)}, or {growth}"
        if loan.starts:
            fix = f"book other days, {fix}"
    return Finding(OVERSOLD, place or cluster.place.at("pools", pool.name, "nodes"), message, fix)


def _loan_to_blame(loans: Loans, offer: Offer, suspects: set[str]) -> Loan | None:
    """The latest loan of this offer from the pool. None if only other tenants' files changed."""
    own = [loan for loan in loans.in_force if loan.offer is offer and loan.lender is None]
    own.sort(key=lambda loan: loan.starts or date.min)
    return next((loan for loan in reversed(own) if loan.borrower in suspects or not suspects), None)


def _smaller(loan: Loan, excess: Decimal) -> str:
    if excess < loan.amount:
        return f"lower {loan.borrower}'s loan to {plain(loan.amount - excess)}"
    return f"name a lender in `from`, or lower the guarantees and loans by {loan.offer.amount(excess)}"


def _departments(cluster: Cluster, account: Account, suspects: set[str]) -> Iterator[Finding]:
    offer = account.offer
    for department, members in account.members.items():
        if department is None or (excess := account.drawn(department) - account.allotted(department)) <= 0:
            continue
        holders = _holders(members, suspects)
        message = (
            f"department {department} is guaranteed {offer.amount(account.allotted(department))} of {offer.key}, "
            f"and its members {plain(account.drawn(department))}: "
            f"{listing((f'{name}: {plain(held)}' for name, held in holders), 20)}"
        )
        written = cluster.written_departments[department].get(offer.key)
        enough = excess + (written.guaranteed if written else 0)
        fix = f"{_lowering(account, *holders[0], excess)}, or raise {department}'s to {plain(enough)}"
        if excess > account.free:
            fix += f" and {add_nodes(offer.pool, ceil((excess - account.free) / offer.per_node))}"
        yield Finding(DEPARTMENT_OVERSOLD, cluster.tenants[holders[0][0]].place.at("gpu", offer.key), message, fix)


def _limits(cluster: Cluster, account: Account) -> Iterator[Finding]:
    offer = account.offer

    def unreachable(owner: Place, name: str, grant: Grant, most: Decimal | int, bound: str, fix: str) -> Finding:
        message = f"{name}'s limit of {offer.amount(grant.limit)} on {offer.key} is above {bound}"
        place = owner.at("gpu", offer.key, "limit")
        return Finding(UNREACHABLE_LIMIT, place, message, f"lower it to {plain(most)}, or {fix}")

    def beyond_pool(owner: Place, name: str, grant: Grant) -> Finding:
        fix = f"set the pool's `max_nodes` to {ceil(grant.limit / offer.per_node)}"
        return unreachable(owner, name, grant, offer.maximum, f"the {offer.maximum} that the pool can grow to", fix)

    for name, grant in account.departments.items():
        if grant.limit > max(Decimal(offer.maximum), grant.guaranteed):
            yield beyond_pool(cluster.place.at("departments", name), name, grant)
    for department, members in account.members.items():
        cap = account.departments.get(department or "")
        for name, grant in members.items():
            if grant.limit > max(Decimal(offer.maximum), grant.guaranteed):
                yield beyond_pool(cluster.tenants[name].place, name, grant)
            elif cap and grant.limit > max(cap.limit, grant.guaranteed):
                bound, fix = f"department {department}'s {plain(cap.limit)}", "raise the department's"
                yield unreachable(cluster.tenants[name].place, name, grant, cap.limit, bound, fix)
