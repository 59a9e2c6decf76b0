"""Reasons from who asks: the tier must let owners serve themselves, and only with what is theirs."""

import unicodedata
from collections.abc import Iterator

from sublet.base.findings import listing, shown
from sublet.describe.tenant import is_written, own_settings
from sublet.review.self_service.case import Case, Code, Reason, rule

NO_SELF_SERVICE = Code("no-self-service", "The tenant's tier has no `self_service`.")
NOT_OWNER = Code("not-owner", "The author is in no owner group of a tenant, or not in every owner of a new one.")
TENANT_LIMIT = Code("tenant-limit", "An owner would have more tenants of a tier than `self_service.tenants`.")
MORE_TRUST = Code("more-trust", "The owner of an untrusted tenant adds its first trusted one.")
COST_CENTER = Code("cost-center", "A new tenant names a cost centre that only other teams' tenants have.")


@rule
def the_tier_allows_it(case: Case) -> Iterator[Reason]:
    for edit in case.edits:
        sides = {tenant.tier_name: tenant for tenant in (edit.old, edit.new) if tenant}
        for tier, tenant in sides.items():
            if not tenant.tier.self_service:
                yield NO_SELF_SERVICE.because(f"{tenant.name} is in {tier}, which has no `self_service`", tenant.path)


@rule
def the_author_owns_what_changes(case: Case) -> Iterator[Reason]:
    for tenant in (edit.old for edit in case.edits if edit.old):
        if not any(case.is_member(tenant.cluster, group) for group in tenant.owner_groups):
            message = f"the author is not known to be in an owner of {tenant.name}: {listing(tenant.spec.owners)}"
            yield NOT_OWNER.because(message, tenant.path, tenant.spec.owners)


@rule
def the_author_is_every_new_owner(case: Case) -> Iterator[Reason]:
    for tenant in case.newcomers:
        own = {group for group in tenant.owner_groups if case.is_member(tenant.cluster, group)}
        if others := [owner for owner in tenant.spec.owners if owner not in own]:
            message = f"the new tenant {tenant.name} names {listing(others)}, which the author is not known to be in"
            yield NOT_OWNER.because(message, tenant.path, others)


@rule
def an_owner_has_few_tenants(case: Case) -> Iterator[Reason]:
    """Retired ones count, since they keep their volumes."""
    everyone = [*case.old_tenants, *case.newcomers]
    for tenant in case.newcomers:
        if not tenant.tier.self_service:
            continue
        most = tenant.tier.self_service.tenants
        for group in tenant.owner_groups:
            held = sum(other.tier_name == tenant.tier_name and group in other.owner_groups for other in everyone)
            if held > most:
                message = f"{group} would own {held} tenants of {tenant.tier_name}, which allows {most}"
                yield TENANT_LIMIT.because(message, tenant.path)


@rule
def an_untrusted_owner_stays_so(case: Case) -> Iterator[Reason]:
    for tenant in case.newcomers:
        trust = {sibling.tier.trust for sibling in case.siblings(tenant)}
        if tenant.tier.trust == "trusted" and trust == {"untrusted"}:
            yield MORE_TRUST.because(f"{tenant.name} is trusted, and its owners' other tenants are not", tenant.path)


def _as_read(cost_center: str) -> str:
    """Whoever reads a bill takes `CC 47-11` for `cc4711`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", cost_center).casefold())).lstrip("0")


@rule
def a_new_tenant_pays_for_itself(case: Case) -> Iterator[Reason]:
    for tenant in case.newcomers:
        (setting,) = (setting for setting in own_settings(tenant) if setting.key == "cost_center")
        if not (setting.value and is_written(tenant, setting)):
            continue
        named = _as_read(tenant.spec.cost_center)
        users = [
            other for other in case.old_tenants if other.spec.cost_center and _as_read(other.spec.cost_center) == named
        ]
        if users and set(users).isdisjoint(case.siblings(tenant)):
            message = f"{tenant.name} is billed to {shown(setting.value)}, which none of its owners' tenants is"
            yield COST_CENTER.because(message, tenant.path, users[0].owner_groups)
