"""What the model knows of a scheduler. `sublet.schedulers` has the rest."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sublet.spec.cluster import ChartName


@dataclass(frozen=True)
class Habits:
    """The choices that the promise leaves to a scheduler. `sublet replay` follows them."""

    place: Callable[[int, float, float, str, int], tuple[int, ...]]
    """A waiting job's place in its team's queue, before age: from its priority and units, the team's guarantee, and
    the pool's mode and units to a node. The least goes first."""
    oversized_jobs_preempt: bool
    """Whether a job that is larger than its team's guarantee evicts the team's less urgent work."""
    evicts_own_and_others_together: bool
    """Whether one job may evict both its team's less urgent work and borrowers."""
    evicts_last_started: bool
    """Otherwise the job that was submitted last goes first."""
    evicted_jobs_keep_their_age: bool
    """Otherwise they go to the back of the queue."""
    divides_shares: bool
    """Whether it works out each team's share of the idle GPUs. Otherwise it compares what they have borrowed."""
    passes_over_useless_victims: bool
    """Otherwise it stops at a borrower's first few jobs, even if evicting them frees no place for a pod."""


@dataclass(frozen=True)
class Traits:
    name: str
    """Of its package, its component, and its section of the platform's file."""
    title: str
    """As people write it."""
    chart: ChartName
    image_paths: Mapping[str, str]
    """Each value of its chart that says where images come from, and its path below a mirror."""
    namespaces: frozenset[str]
    """Those that it makes by default."""
    pool_label: str
    """Names a GPU pool, on its nodes and on the pods that go there."""
    queue_label: str
    fraction_annotation: str
    """Asks for a part of a card."""
    supports: frozenset[str]
    """The sharing modes, and the keys of a pool, that it honours."""
    places_pods: bool
    """Whether it binds pods itself. If not, it knows only the resources that a pool lists, and no pod's affinity."""
    has_elastic_gangs: bool
    """Whether a gang can start with the least of its pods, and grow."""
    spares_firm_work: bool
    """Whether work of a class that is never preempted stays even above a guarantee that has shrunk."""
    habits: Habits
    resized: Callable[[Any], Any]
    """From a `Queue` to the same one, with any other bounds on cores and memory that the scheduler needs."""
