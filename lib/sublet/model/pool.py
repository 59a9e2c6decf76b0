"""A pool with its hardware resolved, and what it offers to tenants."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from math import ceil, floor

from sublet.model import names
from sublet.model.domains import Rooms
from sublet.model.host import taken
from sublet.model.mig import Layout, compute_slices, fingerprint, fits
from sublet.model.scheduler import Traits
from sublet.spec.hardware import GpuModel, Listing, Node
from sublet.spec.host import HostSpec
from sublet.spec.pool import CLIQUE_LABEL, HOSTNAME_LABEL, PoolSpec, Taint
from sublet.spec.quantity import GI, MI, plain

HOURS_A_MONTH = 730
_GPU_ROOT_VOLUME_GB, _CPU_ROOT_VOLUME_GB = 200, 50
# What DaemonSets request of a node, with the memory that the kubelet keeps free.
_DAEMONS_CPU, _DAEMONS_MEMORY = Decimal("0.5"), 1280 * MI
# Network adapters for RDMA, as the device plugins of NVIDIA, AWS and the SR-IOV project name them.
_FABRIC = re.compile(r"rdma|infiniband|[/_.-]roce|mlnx|mellanox|/hostdev|/efa$", re.IGNORECASE)


def _tolerating(taint: dict[str, str]) -> dict[str, str]:
    return {"key": taint["key"], "operator": "Equal", "value": taint["value"], "effect": taint["effect"]}


@dataclass(frozen=True, eq=False)
class Pool:
    """Nodes that are alike, and whose GPUs are divided in one way."""

    name: str
    spec: PoolSpec
    listing: Listing
    model: GpuModel | None
    beside_cpu_pool: bool
    scheduler: Traits
    currency: str = "EUR"
    _: KW_ONLY
    host: HostSpec
    host_taints: tuple[Taint, ...]
    """Those of `spec.taints` that the host puts on by itself."""
    host_labels: Mapping[str, str]

    def __repr__(self) -> str:
        return f"Pool({self.name})"

    @property
    def node(self) -> Node:
        return self.listing.node

    @property
    def mode(self) -> str:
        return self.spec.sharing.mode

    @property
    def nodes(self) -> int:
        return self.spec.nodes

    @property
    def spare_nodes(self) -> int:
        return self.spec.spare_nodes

    @property
    def dependable_nodes(self) -> int:
        """The nodes that are left with the spare ones down."""
        return self.nodes - self.spare_nodes

    def nodes_out(self, day: date | None = None) -> int:
        """The always-on nodes that outages take out of service: those in force, or those of that day."""
        return min(sum(outage.nodes for outage in self.spec.outages if outage.term.holds_on(day)), self.nodes)

    @property
    def nodes_in_service(self) -> int:
        return self.nodes - self.nodes_out()

    def backing_nodes(self, day: date | None = None) -> int:
        """The nodes that back the guarantees. Those that an outage takes are the spare ones first."""
        return min(self.dependable_nodes, self.nodes - self.nodes_out(day))

    @property
    def max_nodes(self) -> int:
        return self.spec.max_nodes or self.spec.nodes

    @property
    def domain_nodes(self) -> int:
        """The nodes of one NVLink domain. Zero if it has none."""
        return self.spec.nvlink.nodes if self.spec.nvlink else 0

    @property
    def domains(self) -> Rooms:
        """Its always-on NVLink domains."""
        return (self.domain_nodes,) * (self.nodes // self.domain_nodes) if self.domain_nodes else ()

    @property
    def topology(self) -> tuple[str, ...]:
        """The node labels that group its GPUs, widest first. Unless it is listed, a domain is the last above a node."""
        written = self.spec.topology
        if not self.domain_nodes or CLIQUE_LABEL in written:
            return written
        return (*(level for level in written if level != HOSTNAME_LABEL), CLIQUE_LABEL, HOSTNAME_LABEL)

    @property
    def hourly(self) -> Decimal | None:
        return self.listing.price if self.spec.price is None else self.spec.price

    @property
    def monthly(self) -> Decimal:
        """The price of one node for a month; zero where no price is known."""
        return (self.hourly or Decimal(0)) * HOURS_A_MONTH

    @cached_property
    def allocatable_cpu(self) -> Decimal:
        """The cores of a node that are left for tenants' pods."""
        anywhere = Decimal("0.6") + self.node.cpu * Decimal("0.0025")
        on_host = _DAEMONS_CPU + taken(self.host.reserved_cpu, self.node.cpu)
        usual = min(max(anywhere, on_host), self.node.cpu / 2)
        return self.node.cpu - (usual if self.spec.reserved.cpu is None else self.spec.reserved.cpu)

    @cached_property
    def allocatable_memory(self) -> int:
        size = self.node.memory
        anywhere = 3 * GI + (min(size, 128 * GI) + size) * 4 // 100
        on_host = _DAEMONS_MEMORY + ceil(taken(self.host.reserved_memory, Decimal(size) / GI) * GI)
        usual = min(max(anywhere, on_host), size // 2)
        return size - (usual if self.spec.reserved.memory is None else self.spec.reserved.memory)

    @cached_property
    def fabric(self) -> dict[str, int]:
        """Those of a node's devices that come with its GPUs."""
        return {name: count for name, count in self.node.devices.items() if self.model and _FABRIC.search(name)}

    @property
    def card_mib(self) -> int | None:
        """The memory of a card that is shared in fractions, if the catalog knows it. Cards are sold by their GiB."""
        memory_gb = self.model.memory_gb if self.model and self.mode == "fractions" else None
        return memory_gb * 1024 if memory_gb else None

    @property
    def has_whole_gpus(self) -> bool:
        return self.mode in ("whole", "nodes")

    @property
    def shared_in_software(self) -> bool:
        return self.mode in ("time-slicing", "mps", "fractions")

    @cached_property
    def layout_fits(self) -> bool:
        given = self.spec.sharing.layout
        if not given or not self.model:
            return True
        return len(given) in (1, self.node.gpus) and all(fits(self.model, layout) for layout in given)

    @cached_property
    def layouts(self) -> tuple[Layout, ...]:
        """A MIG layout for each GPU of a node, the largest profile first."""
        given = [
            dict(sorted(layout.items(), key=lambda item: (-compute_slices(item[0]), item[0])))
            for layout in self.spec.sharing.layout
        ]
        return tuple(given * self.node.gpus if len(given) == 1 else given)

    @cached_property
    def offers(self) -> dict[str, "Offer"]:
        """What it hands out, keyed as grants are."""
        if self.mode == "mig":
            per_node = sum(map(Counter, self.layouts), Counter[str]())
            offers = [Offer(self, profile, count) for profile, count in per_node.items()]
        else:
            units = self.node.gpus * (self.spec.sharing.replicas or 1)
            offers = [Offer(self, None, units)] if units else []
        return {offer.key: offer for offer in offers}

    @property
    def everything(self) -> list["Grant"]:
        """A grant of all of each offer, which is what its root queue holds."""
        return [Grant(offer, Decimal(offer.in_service()), Decimal(offer.maximum), 1) for offer in self.offers.values()]

    @property
    def plugin_config(self) -> str:
        """The name of its device plugin's config. It holds the parameters, since the plugin only watches the name."""
        if self.spec.sharing.replicas:
            return f"{self.mode}-{self.spec.sharing.replicas}"
        return "mig" if self.mode == "mig" else "whole"

    @property
    def mig_config(self) -> str:
        """The name of its MIG config. It changes with the layout, since the MIG manager only watches the name."""
        if self.mode != "mig":
            return "all-disabled"
        return f"{self.name}-{fingerprint(self.layouts)}"

    @property
    def labels(self) -> dict[str, str]:
        labels = {names.NODE_POOL_LABEL: self.name}
        if self.spec.dedicated_to:
            labels[names.DEDICATED] = self.spec.dedicated_to
        if self.model:
            labels[self.scheduler.pool_label] = self.name
            labels["nvidia.com/device-plugin.config"] = self.plugin_config
            if self.model.mig:
                labels["nvidia.com/mig.config"] = self.mig_config
        return {**self.host_labels, **labels}

    @property
    def taint(self) -> dict[str, str] | None:
        if self.model and (self.beside_cpu_pool or self.spec.dedicated_to):
            # A node has one taint for each key and effect, and some hosts insist on their own.
            is_taken = any((taint.key, taint.effect) == (names.GPU, "NoSchedule") for taint in self.host_taints)
            return {"key": names.POOL_TAINT if is_taken else names.GPU, "value": self.name, "effect": "NoSchedule"}
        if self.spec.dedicated_to:
            return {"key": names.DEDICATED, "value": self.spec.dedicated_to, "effect": "NoSchedule"}
        return None

    @cached_property
    def taints(self) -> list[dict[str, str]]:
        """Sublet's own taint, then those that the nodes have anyway. A node has one taint for each key and effect."""
        taints = [*([self.taint] if self.taint else []), *(taint.model_dump() for taint in self.spec.taints)]
        return list({(taint["key"], taint["effect"]): taint for taint in taints}.values())

    @cached_property
    def tolerations(self) -> list[dict[str, str]]:
        """The tolerations that a pod needs to run on its nodes."""
        return [*([_tolerating(self.taint)] if self.taint else []), *self.own_tolerations]

    @cached_property
    def own_tolerations(self) -> list[dict[str, str]]:
        """The tolerations for the taints that its nodes have besides Sublet's."""
        return [_tolerating(taint.model_dump()) for taint in self.spec.taints]

    @cached_property
    def unusual_tolerations(self) -> list[dict[str, str]]:
        """The tolerations that a GPU pod needs, but for `nvidia.com/gpu=<pool>`, which each is given anyway."""
        return [each for each in self.tolerations if (each["key"], each["value"]) != (names.GPU, self.name)]

    @property
    def root_volume_gb(self) -> int:
        size = self.spec.root_volume.size
        if size:
            return ceil(Fraction(size, 10**9))
        return _GPU_ROOT_VOLUME_GB if self.model else _CPU_ROOT_VOLUME_GB


@dataclass(frozen=True, eq=False)
class Offer:
    """One kind of unit that a pool hands out: its GPUs, its shares, or the slices of one MIG profile."""

    pool: Pool
    profile: str | None
    per_node: int

    def __repr__(self) -> str:
        return f"Offer({self.key})"

    @cached_property
    def key(self) -> str:
        return f"{self.pool.name}/{self.profile}" if self.profile else self.pool.name

    @cached_property
    def resource(self) -> str:
        return f"nvidia.com/mig-{self.profile.replace('+', '.')}" if self.profile else names.GPU

    @cached_property
    def queue_part(self) -> str | None:
        """The part of a queue's name that tells it from its pool's other profiles. None if there are none."""
        return self.resource.removeprefix("nvidia.com/mig-") if len(self.pool.offers) > 1 else None

    @cached_property
    def top_queue(self) -> str:
        """The name of the queue under which all of its queues stand."""
        pool = self.pool.name
        return names.profile_queue(pool, self.queue_part) if self.queue_part else names.root_queue(pool)

    @property
    def step(self) -> Decimal:
        """The least that a pod can ask for."""
        return Decimal("0.01") if self.pool.mode == "fractions" else Decimal(1)

    @property
    def unit(self) -> str:
        if self.profile:
            return "slice"
        return "share" if self.pool.spec.sharing.replicas else "GPU"

    @property
    def total(self) -> int:
        return self.per_node * self.pool.nodes

    @property
    def spare(self) -> int:
        return self.per_node * self.pool.spare_nodes

    @property
    def dependable(self) -> int:
        """The units that can be guaranteed: all that are left with the spare nodes down."""
        return self.per_node * self.pool.dependable_nodes

    def in_service(self, day: date | None = None) -> int:
        return self.per_node * (self.pool.nodes - self.pool.nodes_out(day))

    def backing(self, day: date | None = None) -> int:
        return self.per_node * self.pool.backing_nodes(day)

    @property
    def spare_left(self) -> int:
        return self.in_service() - self.backing()

    @property
    def out(self) -> int:
        return self.total - self.in_service()

    @property
    def maximum(self) -> int:
        return self.per_node * self.pool.max_nodes

    @cached_property
    def compute_slices(self) -> int:
        """The size of one unit beside its pool's other units: a MIG profile's sevenths of a card, or else 1."""
        return compute_slices(self.profile) if self.profile else 1

    @cached_property
    def node_share(self) -> Fraction:
        """The part of a node that one unit stands for. A node's units add up to all of it."""
        offers = self.pool.offers.values()
        return Fraction(self.compute_slices, sum(each.compute_slices * each.per_node for each in offers))

    @cached_property
    def gpu_share(self) -> Fraction:
        return self.node_share * self.pool.node.gpus

    @cached_property
    def cpu_share(self) -> Decimal:
        """The cores that come with one unit. A pod that took more could leave a neighbour's GPU without any."""
        return Decimal(floor(self.node_share * Fraction(self.pool.allocatable_cpu) * 1000)) / 1000

    @cached_property
    def memory_share(self) -> int:
        return floor(self.node_share * self.pool.allocatable_memory / MI) * MI

    def amount(self, units: Decimal | int) -> str:
        return f"{plain(units)} {self.unit}{'' if units == 1 else 's'}"


@dataclass(frozen=True)
class Grant:
    """What a tenant or a department holds of an offer: a guarantee, a limit and a weight."""

    offer: Offer
    guaranteed: Decimal
    limit: Decimal
    weight: int

    @property
    def pool(self) -> Pool:
        return self.offer.pool

    @property
    def gpus(self) -> Fraction:
        """The physical GPUs that it guarantees."""
        return Fraction(self.guaranteed) * self.offer.gpu_share

    @property
    def borrowable(self) -> Decimal:
        return self.limit - self.guaranteed
