"""Queues, as any scheduler has them."""

from dataclasses import dataclass, replace
from decimal import Decimal

from sublet.model import names
from sublet.model.pool import Grant, Offer
from sublet.model.team import Team
from sublet.spec.quantity import GI

_NOTHING = Decimal(0)
# What admission lets any pod have, however small its part of a node.
_LEAST_CPU, _LEAST_MEMORY = Decimal("0.5"), GI


@dataclass(frozen=True)
class Bounds:
    """Of cores or bytes."""

    guaranteed: Decimal
    limit: Decimal


@dataclass(frozen=True)
class Queue:
    """One of a tenant's queues in the scheduler."""

    name: str
    parent: str
    grant: Grant
    cpu: Bounds | None
    """None if the queue does not bound it."""
    memory: Bounds | None
    takes: str | None = None
    """The pods that wait in it: those that ask for this resource, or `names.SMALL`. None for a branch."""

    @property
    def offer(self) -> Offer:
        return self.grant.offer

    @property
    def largest_pod(self) -> int:
        """The most whole units in one pod. A container gets one share of a GPU that is time-sliced or under MPS."""
        return min(int(self.grant.limit), 1 if self.offer.pool.spec.sharing.replicas else self.offer.per_node)


def sized_queue(name: str, parent: str, grant: Grant, takes: str | None = None) -> Queue:
    """A queue with the cores and memory that come with its GPUs. More would leave another team's GPUs without."""
    offer, cpu, memory = grant.offer, None, None
    if not grant.pool.spec.dedicated_to:
        with_a_head = grant.limit + 1 if grant.limit else _NOTHING
        cpu = Bounds(grant.guaranteed * offer.cpu_share, with_a_head * max(offer.cpu_share, _LEAST_CPU))
        memory = Bounds(grant.guaranteed * offer.memory_share, with_a_head * max(offer.memory_share, _LEAST_MEMORY))
    queue: Queue = grant.pool.scheduler.resized(Queue(name, parent, grant, cpu, memory, takes))
    return queue


def tenants_queues(tenant: Team, grant: Grant) -> list[Queue]:
    """The queues for one of its grants, each after its parent."""
    if tenant.retired:
        # They stay, at zero: only as part of the output can they lose their protection from pruning.
        grant = replace(grant, guaranteed=_NOTHING, limit=_NOTHING)
    name = names.tenant_queue(grant.pool.name, tenant.name, grant.offer.queue_part)
    own = sized_queue(name, grant.offer.top_queue, grant, grant.offer.resource)
    return _with_small_pods(tenant, own) if grant.pool.mode == "nodes" else [own]


def _with_small_pods(tenant: Team, whole: Queue) -> list[Queue]:
    """Its queues on a pool of whole nodes. That of smaller pods has no guarantee, so they never hold up a node."""
    grant, pool = whole.grant, whole.offer.pool.name
    above = replace(grant, guaranteed=_NOTHING, limit=grant.borrowable)
    small = sized_queue(names.tenant_queue(pool, tenant.name, names.SMALL), whole.parent, above, names.SMALL)
    if grant.guaranteed:
        return [whole, small]
    both = sized_queue(names.tenant_queue(pool, tenant.name, "all"), whole.parent, grant)
    return [both, replace(whole, parent=both.name), replace(small, parent=both.name)]
