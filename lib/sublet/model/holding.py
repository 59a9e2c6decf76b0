"""What one tenant has on the GPU pools, and which part of that the other tenants have a say in."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import TypeVar

from sublet.model import names
from sublet.model.loans import Loan
from sublet.model.pool import Grant, Offer, Pool
from sublet.model.queue_tree import QueueTree
from sublet.model.queues import Queue, tenants_queues
from sublet.model.team import Team

T = TypeVar("T")


class from_others(cached_property[T]):
    """A property that other tenants have a say in. Only these may ask the tree, which a component's tenant lacks."""


@dataclass(frozen=True, eq=False)
class Holding:
    tenant: Team
    tree: QueueTree

    @from_others
    def loans(self) -> list[Loan]:
        """What it borrows and then what it lends, in force or booked."""
        return self.tree.loans.ever_borrowed_by(self.tenant) + self.tree.loans.ever_lent_by(self.tenant)

    @property
    def borrowed(self) -> list[Loan]:
        return [loan for loan in self.loans if loan.borrower == self.tenant.name]

    @property
    def lent(self) -> list[Loan]:
        return [loan for loan in self.loans if loan.lender == self.tenant.name]

    @from_others
    def lost(self) -> dict[str, Decimal]:
        """What outages take of its guarantees, by offer."""
        return self.tree.guarantees.lost_by(self.tenant)

    @from_others
    def held(self) -> dict[str, Grant]:
        """Its grants after loans and outages."""
        return self.tree.guarantees.held_by(self.tenant)

    @from_others
    def lowered_limits(self) -> dict[str, Decimal]:
        """Its part of its department's limits, by offer."""
        return self.tree.lowered_limits.get(self.tenant.name, {})

    @cached_property
    def grants(self) -> dict[str, Grant]:
        """Its grants after loans and outages, within its part of its department's limit. None once it is retired."""
        if self.tenant.retired:
            return {}
        return self.held | {key: replace(self.held[key], limit=limit) for key, limit in self.lowered_limits.items()}

    @cached_property
    def queued(self) -> dict[str, Grant]:
        """The grants that get queues: its own, and one of zero for each other offer that its file has in force.

        A queue that leaves the output stays in the cluster with its last quota, so only zero takes a guarantee back.
        """
        spec, offers = self.tenant.spec, self.tenant.cluster.offers
        named = [key for key in (*spec.gpu, *(loan.gpu for loan in spec.loans if not loan.starts)) if key in offers]
        closed = {
            key: Grant(offers[key], Decimal(0), Decimal(0), 1)
            for key in named
            if len(self.tenant.queue(offers[key].pool)) <= names.MAX_LABEL
        }
        return dict(sorted((closed | self.held | self.grants).items()))

    @cached_property
    def queues(self) -> list[Queue]:
        return [queue for grant in self.queued.values() for queue in tenants_queues(self.tenant, grant)]

    @property
    def open_queues(self) -> list[Queue]:
        """The queues that take new pods."""
        return [queue for queue in self.queues if queue.takes and queue.offer.key in self.grants]

    def queue_for(self, offer: Offer, small: bool = False) -> Queue:
        """The queue of pods that ask for this offer. `small` ones take less than a node of a pool of whole nodes."""
        takes = names.SMALL if small else offer.resource
        return next(queue for queue in self.queues if queue.offer is offer and queue.takes == takes)

    @property
    def queues_on_loan(self) -> list[str]:
        return sorted({self.queue_for(loan.offer).name for loan in self.borrowed if not loan.starts})

    @cached_property
    def pools(self) -> list[Pool]:
        return list(dict.fromkeys(grant.pool for grant in self.grants.values()))

    @cached_property
    def preferred_pools(self) -> list[Pool]:
        """Its pools, in the order in which they take a pod that names none."""
        # An outage does not count, or a dead node would send the team's next pods to another kind of card.
        sold = {key: grant.guaranteed + self.lost.get(key, 0) for key, grant in self.held.items()}

        def rank(pool: Pool) -> tuple[float, ...]:
            here = [grant for grant in self.grants.values() if grant.pool is pool]
            guaranteed = sum(float(sold[grant.offer.key]) * grant.offer.gpu_share for grant in here)
            limit = sum(float(grant.limit) * grant.offer.gpu_share for grant in here)
            return (
                pool.name != self.tenant.spec.default_pool,
                pool.mode == "nodes",  # smaller pods can only borrow there
                not any(grant.guaranteed for grant in here),
                pool.mode == "fractions",  # any small pod there can keep a card from one that asks for all of it
                -guaranteed,
                -limit,
            )

        return sorted(self.pools, key=rank)

    @property
    def whole_node_pools(self) -> list[Pool]:
        """The pools that take a whole-node pod before any other does, unless that would leave a guarantee unused."""
        guaranteed = [grant.pool for grant in self.grants.values() if grant.guaranteed and not grant.offer.profile]
        return [pool for pool in guaranteed or self.pools if pool.mode == "nodes"]


FROM_OTHERS = [name for name, member in vars(Holding).items() if isinstance(member, from_others)]
