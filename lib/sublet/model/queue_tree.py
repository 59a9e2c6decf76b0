"""What a cluster's queues share: their parents, and their departments' limits.

A department is no branch: its members stand under the pool, and its limit is dealt out among them. No scheduler keeps
both a branch's limit and its members' guarantees without harm. docs/contributing/architecture.md has the reasons.
"""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from sublet.model import names
from sublet.model.guarantees import Guarantees
from sublet.model.loans import Loans
from sublet.model.pool import Grant
from sublet.model.queues import Queue, sized_queue
from sublet.model.team import Team

_NOTHING = Decimal(0)


@dataclass(frozen=True, eq=False)
class QueueTree:
    guarantees: Guarantees

    @property
    def loans(self) -> Loans:
        return self.guarantees.loans

    @cached_property
    def shared(self) -> list[Queue]:
        """A parent for each MIG profile. Victims are picked by fair share, which would count other profiles in."""
        return [
            sized_queue(offer.top_queue, names.root_queue(offer.pool.name), Grant(offer, most, most, 1))
            for offer in self.loans.cluster.offers.values()
            if offer.queue_part and (most := Decimal(offer.maximum))
        ]

    @cached_property
    def _held(self) -> list[tuple[Team, str, Grant]]:
        live = (team for team in self.loans.teams.values() if not team.retired)
        return [(team, key, grant) for team in live for key, grant in self.guarantees.held_by(team).items()]

    @cached_property
    def lowered_limits(self) -> dict[str, dict[str, Decimal]]:
        """By tenant and offer, each member's part of a department's limit that is less than the pool can hold."""
        departments = self.guarantees.departments
        members: dict[tuple[str, str], dict[str, Grant]] = {
            (name, key): {}
            for name, grants in departments.items()
            for key, grant in grants.items()
            if grant.limit < grant.offer.maximum
        }
        for team, key, grant in self._held:
            if (membership := (team.spec.department or "", key)) in members:
                members[membership][team.name] = grant
        limits: dict[str, dict[str, Decimal]] = {}
        for (department, key), grants in members.items():
            for name, limit in _dealt(departments[department][key], grants).items():
                limits.setdefault(name, {})[key] = limit
        return limits

    @cached_property
    def _guaranteed(self) -> dict[str, Decimal]:
        """By offer, the sum of tenants' guarantees."""
        sums: dict[str, Decimal] = {}
        for _, key, grant in self._held:
            sums[key] = sums.get(key, _NOTHING) + grant.guaranteed
        return sums

    def held_by_others(self, tenant: Team, key: str) -> Decimal:
        """The most units of an offer that a tenant cannot reclaim."""
        return self._guaranteed.get(key, _NOTHING) - self.guarantees.held_by(tenant)[key].guaranteed


def _dealt(shared: Grant, members: dict[str, Grant]) -> dict[str, Decimal]:
    """Members' limits that add up to no more than the department's. What guarantees leave of it goes by weight."""
    step = shared.offer.step
    left = max(int((shared.limit - sum(grant.guaranteed for grant in members.values())) / step), 0)
    weights = sum(grant.weight for grant in members.values())
    limits = {}
    # Those who want least go first, so that the others share what they leave.
    for name, grant in sorted(members.items(), key=lambda item: (item[1].borrowable / item[1].weight, item[0])):
        steps = min(int(grant.borrowable / step), left * grant.weight // weights)
        limits[name] = grant.guaranteed + steps * step
        left, weights = left - steps, weights - grant.weight
    return limits
