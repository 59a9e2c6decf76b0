"""What the platform team decides for a class of tenants: `parameters.tier`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from sublet.spec.base import Section
from sublet.spec.fields import DISTINCT, Duration, Host, Text, Version, matching
from sublet.spec.quantity import Bytes, Count, Cpu, Units

# KAI's own classes. It never preempts the last two, so they run only within a guarantee.
PRIORITY_CLASSES = ("train", "build-preemptible", "build", "inference")

Registry = Annotated[
    Text,
    matching(
        r"(localhost|[a-z0-9-]+(\.[a-z0-9-]+)+)(:[0-9]+)?(/[a-z0-9._-]+)*/?",
        "a registry",
        "write a host and an optional path, like registry.example.com/ml",
    ),
]


class Ceilings(Section):
    cpu: Cpu | None = None
    """The most `quota.cpu`, and the most that `control_plane.cpu_limit` can be raised to."""
    memory: Bytes | None = None
    """The most `quota.memory`, and the most that `control_plane.memory_limit` can be raised to."""
    storage: Bytes | None = None
    """The most `quota.storage`, and the most that `control_plane.storage` can be raised to."""
    gpu_guaranteed: Units | None = None
    """The most guaranteed over all pools, in physical GPUs."""
    gpu_limit: Units | None = None
    """The most that limits add up to, in physical GPUs."""


class QueuePolicy(Section):
    priority: Count = 100
    """Queues with a higher priority are offered idle GPUs first."""
    preempt_min_runtime: Duration | None = None
    """How long a job runs before the team's own higher-priority work may evict it."""
    reclaim_min_runtime: Duration | None = None
    """How long a job on borrowed GPUs runs before their owner may take them back."""


class Images(Section):
    registries: tuple[Registry, ...] = ()
    """Where images may come from. Anywhere if absent."""
    require_digest: bool = False
    """Images must be pinned with `@sha256:`."""


class TierChart(Section):
    version: Version | None = None
    """Another chart version than the cluster's, to upgrade a few tenants first."""
    values: dict[str, Any] = Field(default_factory=dict)
    """Helm values merged over the cluster's."""


class Tier(Section):
    trust: Literal["trusted", "untrusted"]
    """Untrusted tenants always get a vCluster and never share a GPU in software."""
    isolation: Literal["namespace", "vcluster", "private-nodes", "vnode"] = "vcluster"
    """`private-nodes` and `vnode` need a licence from vCluster's makers."""
    pod_security: Literal["baseline", "restricted"] = "baseline"
    """The Pod Security level that the host enforces."""
    internet: bool = True
    """Whether pods may reach public addresses."""
    load_balancers: Count = 0
    """Services of type LoadBalancer that a tenant may have."""
    node_ports: Count | None = None
    """Node ports that a tenant may take. Defaults to four for each load balancer, which uses one a port."""
    priority_classes: Annotated[tuple[Host, ...], DISTINCT] = PRIORITY_CLASSES
    """Priority classes that GPU pods may name."""
    ceilings: Ceilings = Field(default_factory=Ceilings)
    """The most that one tenant file may ask for."""
    queue: QueuePolicy = Field(default_factory=QueuePolicy)
    """How KAI treats the tenants' queues."""
    images: Images = Field(default_factory=Images)
    """Which images the host admits."""
    vcluster: TierChart = Field(default_factory=TierChart)
    """The vCluster chart for this tier."""

    @property
    def node_port_quota(self) -> int:
        return 4 * self.load_balancers if self.node_ports is None else self.node_ports
