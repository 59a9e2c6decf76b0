"""Where an admitted workload would run, and whether it would have to borrow."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Literal

from sublet.kube import amounts
from sublet.kube.amounts import Amounts
from sublet.kube.objects import Document, dig
from sublet.model import names, shapes
from sublet.model.cluster import Tenant
from sublet.model.idle import serving_kinds
from sublet.model.queues import Bounds, Queue
from sublet.predict.admit import nodes
from sublet.predict.admit.pods import Pods
from sublet.schedulers import interface, scheduler_of
from sublet.spec.fields import seconds
from sublet.spec.pool import CLIQUE_LABEL
from sublet.spec.tier import SERVING_CLASS

Fit = Literal["guaranteed", "may-wait", "borrows", "partly", "never", "unknown", "no-gpu"]
FITS: dict[Fit, str] = {
    "guaranteed": "All its pods fit the guarantee, and start whatever other teams run.",
    "may-wait": "Its pods fit the guarantee, but are larger than is sure to find room, or choose their nodes.",
    "borrows": "Its pods fit the limit. It may wait, and may be evicted.",
    "partly": "It can start, but some of its pods, or all of a gang, wait for your other pods to end.",
    "never": "No node can take one of its pods, or it needs more at once than the team may have.",
    "unknown": "Not all of it could be counted, as with a DaemonSet or a kind that Sublet does not know.",
    "no-gpu": "It joins no queue.",
}

_UNITS = "units"


@dataclass(frozen=True)
class Placement:
    pods: int
    fit: Fit
    why: str
    pool: str | None = None
    queue: str | None = None
    priority: str | None = None
    gang: int = 1
    resource: str | None = None
    units: Decimal = Decimal(0)
    guaranteed: Decimal = Decimal(0)
    limit: Decimal = Decimal(0)
    max_runtime_seconds: int | None = None
    """When the first of its GPU pods is stopped."""
    idle_timeout_seconds: int | None = None


@dataclass(frozen=True)
class Workload:
    owner: Document
    members: list[Pods]
    gang: int
    takes_turns: bool
    uncounted: str = ""
    """Why it may have other pods than these."""
    heads: int = 0
    """For a bare pod, the other members of its gang that ask for no GPU."""
    written_kind: str = ""
    """Of what the team wrote. That is not its `owner` in a vCluster."""


@dataclass
class Placed:
    placements: list[Placement] = field(default_factory=list)
    held: dict[str, Amounts] = field(default_factory=dict)
    """By queue, what it would take."""
    full: bool = False
    """One more of its pods could not start."""


def place(tenant: Tenant, workload: Workload, earlier: Iterable[Placed]) -> Placed:
    """One placement for each queue. Pods outside the pools have one if they are all there is, or fit nowhere."""
    placed, earlier = Placed(), list(earlier)
    for queue in tenant.queues:
        if members := [
            pods for pods in workload.members if pods.pool and pods.scheduler.pods.queue_of(pods.pod) == queue.name
        ]:
            taken = amounts.added(*(each.held.get(queue.name, {}) for each in earlier))
            claim = _Claim(tenant, queue, replace(workload, members=members), taken)
            placement = claim.placement()
            placed.placements.append(placement)
            placed.full |= claim.is_full
            if placement.fit != "never":
                placed.held[queue.name] = claim.asked
    if len(placed.placements) > 1 and placed.placements[0].gang > 1:
        pools = Counter(placement.pool for placement in placed.placements)
        why = "a gang waits in one queue, so its pods must ask for one MIG profile, and all take whole nodes or none"
        placed.placements = [
            replace(each, fit="never", why=why) if pools[each.pool] > 1 else each for each in placed.placements
        ]
    if others := [pods for pods in workload.members if pods.pool is None]:
        count = sum(pods.count for pods in others)
        obstacles = [[nodes.obstacle(tenant.cluster, pods, pool) for pool in tenant.home_pools] for pods in others]
        if stuck := [found_in_pools for found_in_pools in obstacles if found_in_pools and all(found_in_pools)]:
            placed.placements.append(Placement(count, "never", "; ".join(stuck[0])))
        elif not placed.placements and workload.uncounted:
            placed.placements.append(Placement(count, "unknown", workload.uncounted))
        elif not placed.placements:
            placed.placements.append(Placement(count, "no-gpu", "it uses no GPU, and joins no queue"))
    return placed


@dataclass(frozen=True)
class _Claim:
    """What a workload asks of one queue."""

    tenant: Tenant
    queue: Queue
    workload: Workload
    taken: Amounts
    """By the objects that came before it."""

    @property
    def _reader(self) -> interface.Pods:
        return scheduler_of(self.tenant.cluster).pods

    def placement(self) -> Placement:
        grant, count = self.queue.grant, sum(pods.count for pods in self.workload.members)
        fit, why = next(self._fits())
        where = grant.pool.name, self.queue.name, self._standing[0], self._gang, grant.offer.resource
        amounts = self.total[_UNITS], grant.guaranteed, grant.limit
        return Placement(count, fit, why, *where, *amounts, *self._time_limits())

    def _time_limits(self) -> tuple[int | None, int | None]:
        """How long its GPU pods may run, and how long they may be idle."""
        holders = [pods.pod for pods in self.workload.members if pods.units(self.queue.offer)]
        deadlines = filter(None, (dig(pod, "spec", "activeDeadlineSeconds") for pod in holders))
        tier = self.tenant.tier
        serves = tier.may_serve and any(_class_of(pod) == SERVING_CLASS for pod in holders)
        serves = serves or self.workload.written_kind in serving_kinds(self.tenant)
        timeout = tier.queue.idle_timeout if holders and not serves else None
        return min(deadlines, default=None), seconds(timeout) if timeout else None

    def _fits(self) -> Iterator[tuple[Fit, str]]:
        """The worst first."""
        members, cluster, pool = self.workload.members, self.tenant.cluster, self.queue.offer.pool
        for cause in (*(nodes.obstacle(cluster, pods, pool) for pods in members), *self._unpackable()):
            if cause:
                yield "never", cause
        for name, most, bound in self._ceilings:
            if self._least[name] > most:
                yield "never", f"it needs {self._text(name, self._least[name])} at once, and {bound}"
        if self.workload.uncounted:
            yield "unknown", self.workload.uncounted
        if any(pods.card_memory for pods in members):
            yield "unknown", "the scheduler turns gpu-memory into a fraction only once it knows the card"
        for name, most, bound in self._ceilings:
            if self._with_earlier(name) > most:
                waits = "it waits whole" if self._least[name] >= self.total[name] else "the other pods wait"
                yield "partly", f"{self._asks(name)}, and {bound}; {waits}"
        if any(pods.count > pool.max_nodes and nodes.one_to_a_node(pods, self.workload.owner) for pods in members):
            yield "partly", f"its pods keep off each other's nodes, and {pool.name} has {pool.max_nodes}"
        if not cluster.scheduler.places_pods and any(map(self._may_be_put_together, members)):
            why = f"its pods keep off each other's nodes, which {cluster.scheduler.title} ignores as it chooses them"
            yield "partly", f"{why}: one that it puts beside another waits. Let each pod take a whole node"
        for name, bounds in self._bounds.items():
            if (borrowed := self._with_earlier(name) - bounds.guaranteed) > 0:
                above = f"{self._text(name, borrowed)} above your guarantee"
                yield "borrows", f"{self._asks(name)}, {above}, and can be preempted"
        within = f"{self._asks(_UNITS)}, within your guarantee of {self._text(_UNITS, self.queue.grant.guaranteed)}"
        for cause in (*self._unsure(), *(nodes.doubt(cluster, pods, pool) for pods in members)):
            if cause:
                yield "may-wait", f"{within}, but {cause}"
        yield "guaranteed", within

    def _may_be_put_together(self, pods: Pods) -> bool:
        fit_one_node = 2 * pods.units(self.queue.offer) <= self.queue.offer.per_node
        return pods.count > 1 and fit_one_node and nodes.one_to_a_node(pods, self.workload.owner)

    def _text(self, name: str, amount: Decimal) -> str:
        return self.queue.offer.amount(amount) if name == _UNITS else f"{amounts.text(name, amount)} of {name}"

    def _with_earlier(self, name: str) -> Decimal:
        return max(self.total[name], self.asked[name] + self.taken.get(name, 0))

    def _asks(self, name: str) -> str:
        beside = f" beside the {self._text(name, self.taken[name])} of earlier objects" if self.taken.get(name) else ""
        return f"it asks for {self._text(name, self.total[name])}{beside}"

    def _of(self, pods: Pods, count: int) -> Amounts:
        each = {name: pods.requests.get(name, Decimal(0)) for name in ("cpu", "memory")}
        return {name: amount * count for name, amount in {_UNITS: pods.units(self.queue.offer), **each}.items()}

    @cached_property
    def _gang(self) -> int:
        members = self.workload.members
        size = max(self.workload.gang, *(self._reader.gang_size(pods.pod) for pods in members))
        is_a_sweep = (
            self._reader.may_be_a_sweep(members[0].pod) and self._of(members[0], size)[_UNITS] > self.queue.grant.limit
        )
        return 1 if is_a_sweep else size

    @cached_property
    def _start(self) -> list[tuple[Pods, int]]:
        """The least that makes a gang: each kind of pod, and how many."""
        chosen, missing = [], max(self._gang - self.workload.heads, 1)
        for pods in sorted(self.workload.members, key=lambda pods: pods.units(self.queue.offer)):
            count = min(missing, pods.count // pods.gangs)
            chosen.append((pods, count))
            missing -= count
        # The rest of a gang of bare pods is in other objects.
        return [*chosen, (chosen[-1][0], missing)]

    @cached_property
    def _least(self) -> Amounts:
        together = amounts.added(*(self._of(pods, count) for pods, count in self._start))
        return amounts.largest(together, *(self._of(pods, 1) for pods in self.workload.members))

    @cached_property
    def asked(self) -> Amounts:
        """By its own pods. A bare pod's gang has its other members in other objects."""
        each = [self._of(pods, pods.count) for pods in self.workload.members]
        return amounts.largest(*each) if self.workload.takes_turns else amounts.added(*each)

    @cached_property
    def total(self) -> Amounts:
        return amounts.largest(self._least, self.asked)

    @cached_property
    def _standing(self) -> tuple[str, bool]:
        """Its class, and whether it may borrow."""
        name, is_preemptible = self._reader.standing(self.workload.owner, self.workload.members[0].pod)
        # Only a scheduler that would spare it after a loan has ended is told that such work is preemptible.
        is_told = self.tenant.cluster.scheduler.spares_firm_work and bool(self.tenant.cluster.host_defaults)
        return name, is_preemptible or (is_told and self.queue.name in self.tenant.holding.queues_on_loan)

    @cached_property
    def _bounds(self) -> dict[str, Bounds]:
        return _bounds_of(self.queue)

    @cached_property
    def _ceilings(self) -> list[tuple[str, Decimal, str]]:
        """Each is a resource, the most of it, and why. The lowest come first."""
        offer, (priority, may_borrow) = self.queue.offer, self._standing
        found = [(name, bounds.limit, "your limit is") for name, bounds in self._bounds.items()]
        found.append((_UNITS, Decimal(offer.maximum), f"all of {offer.pool.name} is"))
        if not may_borrow:
            only = f"work that cannot be preempted ({priority}) may use only your guarantee of"
            found += [(name, bounds.guaranteed, only) for name, bounds in self._bounds.items()]
        found.sort(key=lambda ceiling: (ceiling[0] != _UNITS, ceiling[1]))
        return [(name, most, f"{bound} {self._text(name, most)}") for name, most, bound in found]

    @property
    def is_full(self) -> bool:
        one_more = self._of(self.workload.members[0], 1)
        return any(self._with_earlier(name) + one_more[name] > most for name, most, _ in self._ceilings)

    def _sizes(self, members: Iterable[tuple[Pods, int]]) -> dict[Decimal, int]:
        """For each size of pod, how many are at least that large."""
        sized = [(pods.units(self.queue.offer), count) for pods, count in members]
        return {size: sum(count for units, count in sized if units >= size) for size, some in sized if size and some}

    @cached_property
    def _level(self) -> str | None:
        """The level of the topology that each of its gangs must stay within."""
        if stated := self._reader.required_level(self.workload.owner):
            return stated
        offer = self.queue.offer
        fits_a_domain = offer.per_node < self._least[_UNITS] <= offer.per_node * offer.pool.domain_nodes
        return CLIQUE_LABEL if fits_a_domain and any(pods.has_a_channel for pods in self.workload.members) else None

    def _unpackable(self) -> Iterator[str]:
        offer, pool, owner = self.queue.offer, self.queue.offer.pool, self.workload.owner
        within: dict[str | None, int] = {names.HOSTNAME_LABEL: 1, CLIQUE_LABEL: pool.domain_nodes}
        most_nodes = within.get(self._level) or pool.max_nodes
        for size, count in self._sizes(self._start).items():
            each_node = int(offer.per_node // size) if size >= 1 else offer.per_node * int(1 // size)
            if count > each_node * most_nodes:
                room = f"the nodes of {pool.name} that it may use hold {each_node * most_nodes}"
                yield f"its gang has {count} pods of {offer.amount(size)}, and {room}"
        for pods, count in self._start:
            if count > most_nodes and nodes.one_to_a_node(pods, owner):
                yield f"its gang has {count} pods that keep off each other's nodes, and {pool.name} has {most_nodes}"

    def _unsure(self) -> Iterator[str]:
        grant, amount = self.queue.grant, self.queue.offer.amount
        members = [(pods, pods.count) for pods in self.workload.members]
        sizes = self._sizes([*members, self._start[-1]] if not self.taken else members)
        taken = self.taken.get(_UNITS, Decimal(0))
        left = replace(grant, guaranteed=grant.guaranteed - taken)
        held = self.tenant.cluster.queue_tree.held_by_others(self.tenant, grant.offer.key) + taken
        for size, count in sizes.items():
            if (1 if self.workload.takes_turns else count) > (sure := shapes.sure_pods(left, size, held)):
                largest = f"the largest pod that is sure to start has {amount(shapes.largest_sure_pod(left, held))}"
                room = f"only {sure} pods of {amount(size)} are sure to start" if sure else largest
                yield f"other teams' pods may lie across the nodes, and {room}"
        if self._level == CLIQUE_LABEL and grant.pool.domains:
            gangs, needed = max(pods.gangs for pods, _ in members), self._least[_UNITS]
            # Its own other gangs may lie anywhere too.
            sure = shapes.sure_in_a_domain(left, held + (gangs - 1) * needed)
            if needed > (in_one := sure * grant.offer.per_node):
                yield f"other pods may lie across the NVLink domains, and only {amount(in_one)} are sure to be in one"
        elif self._level:
            yield "other teams' pods may leave no room for it in one part of the topology"


def _bounds_of(queue: Queue) -> dict[str, Bounds]:
    found = {_UNITS: Bounds(queue.grant.guaranteed, queue.grant.limit), "cpu": queue.cpu, "memory": queue.memory}
    return {name: bounds for name, bounds in found.items() if bounds}


def _class_of(pod: Document) -> object:
    return dig(pod, "metadata", "labels", "priorityClassName") or dig(pod, "spec", "priorityClassName")
