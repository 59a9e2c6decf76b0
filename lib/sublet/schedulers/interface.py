"""What Sublet asks of a scheduler. Each protocol here is met by one module of the scheduler's package."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Literal, Protocol

from sublet.base.codes import Code
from sublet.base.findings import Finding
from sublet.kube.objects import Document, Resource
from sublet.model.cluster import Cluster, Tenant
from sublet.model.pool import Offer, Pool
from sublet.model.queues import Queue
from sublet.model.scheduler import Traits
from sublet.model.summary import QueueSummary, Summary
from sublet.schedulers.found import FoundQueues, Installation, Live, Read, Visit

Compiled = Mapping[tuple[str, str], Document]
"""Objects by kind and name."""


@dataclass(frozen=True)
class Flaw:
    """Something in compiled objects under which a guarantee would not hold."""

    message: str
    document: Document | None = None
    """None if the flaw is that an object is missing."""
    keys: tuple[str, ...] = ()


class Objects(Protocol):
    """Its own Kubernetes objects."""

    GROUPS: tuple[str, ...]
    """Their API groups."""
    QUEUE: Resource
    GANG: Resource
    """What it makes in a tenant's namespace for pods that start together."""
    KINDS: tuple[Resource, ...]
    """All the compiled kinds on which a guarantee rests, each after those that it needs."""
    TENANTS_KINDS: tuple[Resource, ...]
    """Those of them that a tenant's files hold."""
    FLUX_HEALTH: list[Document]
    ARGO_CD_HEALTH: Path
    """A folder of Lua scripts."""
    ADJUSTABLE_VALUES: tuple[str, ...]
    """The chart values of Sublet's that an override may change."""
    DEFAULT_VALUES: dict[str, object]
    """The chart's defaults that a guarantee rests on."""

    def priority_classes(self, cluster: Cluster) -> dict[str, int]:
        """The classes that it needs besides the tiers', with their values."""

    def counted_under(self, pool: Pool) -> str:
        """The name under which it counts a pool's running work. If that changes, it starts from nothing."""

    def parts(self, queue: Queue) -> list[tuple[Resource, str]]:
        """The kinds and names of the objects that make up a tenant's queue, each after those that it needs."""

    def platform_flaws(
        self, cluster: Cluster, documents: Sequence[Document], values: Document | None
    ) -> Iterator[Flaw]:
        """The flaws of a platform's compiled objects, and of its chart's values if Sublet installs it."""

    def queue_flaws(self, tenant: Tenant, queue: Queue, compiled: Compiled) -> Iterator[Flaw]:
        """The ways in which a queue's parts differ from its grant. `compiled` has them all, and the platform's."""


class Units(Protocol):
    def charge(self, offer: Offer) -> int:
        """What it charges a queue for one unit."""

    def amounts(self, queue: Queue) -> dict[str, tuple[Decimal, Decimal]]:
        """The guarantee and the limit of each resource that the queue bounds, in the scheduler's units."""

    def is_counted_in_cores(self, offer: Offer) -> bool:
        """Whether a pod must request exactly the cores that come with the offer."""


class Pods(Protocol):
    """How a pod asks it for things."""

    GANG_SIZE: str
    """The annotation that gives a Job's."""
    GANG_NAME: str
    """The annotation that a gang's pods share."""
    FRACTION_KEYS: tuple[str, ...]
    """The annotations that ask for a part of a card."""

    def spec_fields(self, pool: Pool) -> Document:
        """The fields that send a pod to a pool."""

    def near(self, pool: Pool, level: str, required: bool) -> dict[str, str]:
        """The annotations that keep a workload within one level of a pool's topology."""

    def required_level(self, owner: Document) -> str | None:
        """The level of the topology that a workload must stay within."""

    def pool_of(self, pod: Document) -> str | None:
        """The pool of a pod that goes through its queues."""

    def queue_of(self, pod: Document) -> str | None: ...

    def gang_size(self, pod: Document) -> int:
        """The size of the gang that a pod itself says it is in."""

    def may_be_a_sweep(self, pod: Document) -> bool:
        """Whether its gang starts pod by pod if the limit is too low for all."""

    def cards(self, pod: Document) -> int:
        """The number of cards that a pod takes a part of. Zero if it takes whole units."""

    def fraction_of(self, pod: Document) -> tuple[Decimal, Decimal]:
        """What a pod asks for in parts of a card, and what in MiB of one, over all of its cards."""

    def card_memory(self, pod: Document) -> str | None:
        """The MiB that a pod asks for on each card, if it asks in that way."""

    def standing(self, owner: Document, pod: Document) -> tuple[str, bool]:
        """A workload's priority class, and whether it can be preempted."""

    def is_own_key(self, key: str) -> bool:
        """Whether this label or annotation is added to a pod after its author sent it."""


class Metrics(Protocol):
    SOURCE: str
    """A series that exists while it reports."""
    PREFIX: str
    """Of all its series."""
    CARD_LABEL: str | None
    """The label of `kube_pod_labels` that ties a fraction to the pod that reserves its card, if it has fractions."""
    DEMAND: str
    """By `queue_name`, the least that a queue would hold if all that it may start were running."""
    PODS: str
    """By `namespace`, `pod` and `uid`, the pods that go through its queues."""

    def allocated(self, queue: Queue) -> str | None:
        """PromQL for the units that a queue holds. None if its series leave out that kind of unit."""

    def scrapes(self, cluster: Cluster) -> Iterable[tuple[str, Document, Document]]:
        """For each ServiceMonitor: its name, its selector and its endpoint."""


class Checks(Protocol):
    TOO_OLD: Code

    def check(self, cluster: Cluster) -> Iterator[Finding]:
        """The findings in a cluster's settings that only this scheduler has."""

    def is_too_old(self, version: str) -> bool: ...


class Running(Protocol):
    """What `doctor` and the importer read of an installation."""

    CODE: Code
    READS: Mapping[Resource, str | None]
    """The kinds that `doctor` lists, each with the one object that it needs, if that has a usual name."""
    CHECKS: tuple[Callable[[Visit], Iterator[Finding]], ...]
    """Of its settings, and of others' objects that hand out the pools' nodes."""
    PROGRAMS: tuple[str, ...]
    """The usual names of its Deployments."""
    HARM_OF_AGE: str
    """What a version that is too old does, to follow "which"."""

    def installation(self, live: Live, namespace: str) -> Installation | None:
        """None if it is not there. `namespace` is where the inventory expects it."""

    def found_queues(self, read: Read, api_versions: Mapping[str, list[str]]) -> FoundQueues:
        """The queues that a cluster has. `api_versions` are those that it serves, by group."""


class Manual(Protocol):
    """What to tell a platform team that runs the scheduler itself."""

    def requirements(self, cluster: Cluster) -> Iterator[str]:
        """Paragraphs for the platform's README."""

    def earlier_queues(self) -> str:
        """What becomes of the queues that it had, once nodes are labelled for the pools."""


class Admission(Protocol):
    FOLDER: Path
    """Its rules, mutations and variables, laid out as in `sublet.policy`."""

    def constants(self, cluster: Cluster) -> Mapping[str, object]:
        """By name, the values that its CEL knows of a cluster."""


@dataclass(frozen=True)
class Obstacle:
    """What kept a pod from starting, the last time that the scheduler tried."""

    kind: Literal[
        "own-limit",
        "guarantee",
        "pool-full",
        "no-room",  # the pool has enough units, on no one node
        "no-fit",  # either of those two
        "no-match",
        "topology",
        "delay",
        "evicting",  # other work is giving way to it
        "shut",  # its queue is missing or stopped
        "untold",  # it is in its queue, and the scheduler's word cannot be read from here
    ]
    resource: str = ""
    """`cpu` or `memory`, if that ran out before the GPUs did."""


class Verdicts(Protocol):
    def obstacle(self, pod: Document, summary: Summary, queue: QueueSummary) -> Obstacle | None:
        """What keeps a pod that waits in this queue from starting. None until the scheduler has tried it."""


class Waits(Protocol):
    """Why pods wait, and in which order."""

    GATES: tuple[str, ...]
    """The scheduling gates that it lifts itself."""
    READS: tuple[Resource, ...]
    """The kinds besides pods that hold its verdicts."""

    def verdicts(self, read: Read) -> Verdicts:
        """Its verdicts in one cluster. They read what they need besides pods, once and only if a pod waits."""

    def place(self, summary: Summary, queue: QueueSummary, priority: int, units: Decimal) -> tuple[int, ...]:
        """A key that sorts a queue's waiting work in the order in which it is tried. Age breaks ties."""


@dataclass(frozen=True, eq=False)
class Scheduler:
    traits: Traits
    objects: Objects
    units: Units
    pods: Pods
    admission: Admission
    checks: Checks
    metrics: Metrics
    manual: Manual
    waits: Waits
    running: Running
