"""What a team writes: `parameters.tenant`."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sublet.spec.base import Mistake, Section
from sublet.spec.fields import DISTINCT, POSITIVE, Cidr, Group, Host, Name, Ports, Text, between
from sublet.spec.quantity import GI, MI, Bytes, Count, Cpu, Units, bytes_text, cpu_text

# An empty list would mean every port, so that removing the last one would open them all.
SomePorts = Annotated[Ports, Field(min_length=1)]


class GrantSpec(Section):
    guaranteed: Units = Decimal(0)
    """Always available, in the pool's unit: GPUs, shares or slices."""
    limit: Units | None = None
    """The most in use at once, borrowing idle units. Defaults to `guaranteed`."""
    weight: Annotated[Count, between(1, 1000)] = 1
    """Share of idle GPUs, relative to the other borrowers."""

    @property
    def most(self) -> Decimal:
        return self.guaranteed if self.limit is None else self.limit

    @model_validator(mode="after")
    def _limit_covers_guarantee(self) -> Self:
        if self.most < self.guaranteed:
            raise Mistake(
                f"the limit of {self.limit} is under the guarantee of {self.guaranteed}",
                f"raise the limit to {self.guaranteed}, or lower the guarantee",
                "limit",
            )
        return self


class Quota(Section):
    cpu: Annotated[Cpu, POSITIVE] = Decimal(8)
    """CPU that the team's pods may request in total."""
    memory: Annotated[Bytes, POSITIVE] = 32 * GI
    """Memory that the team's pods may request in total."""
    cpu_limit: Cpu | None = None
    """Total of CPU limits. When set, a container without a limit gets 1 CPU."""
    memory_limit: Bytes | None = None
    """Total of memory limits. When set, a container without a limit gets 2Gi."""
    storage: Bytes = 100 * GI
    """Total size of volume claims."""
    pods: Annotated[Count, POSITIVE] = 200
    """Pods that may exist at once, finished ones aside."""

    @model_validator(mode="after")
    def _limits_cover_requests(self) -> Self:
        if self.cpu_limit is not None and self.cpu_limit < self.cpu:
            cpu, limit = cpu_text(self.cpu), cpu_text(self.cpu_limit)
            fix = f"set `cpu_limit: {cpu}`, or lower cpu"
            raise Mistake(f"the cpu_limit of {limit} is under the cpu of {cpu}", fix, "cpu_limit")
        if self.memory_limit is not None and self.memory_limit < self.memory:
            memory, limit = bytes_text(self.memory), bytes_text(self.memory_limit)
            fix = f"set `memory_limit: {memory}`, or lower memory"
            raise Mistake(f"the memory_limit of {limit} is under the memory of {memory}", fix, "memory_limit")
        return self


class ControlPlane(Section):
    cpu_limit: Cpu = Decimal(2)
    """CPU limit of each replica."""
    memory_limit: Bytes = 4 * GI
    """Memory limit of each replica."""
    storage: Annotated[Bytes, POSITIVE] = 5 * GI
    """Size of each data volume. Fixed once the vCluster exists."""
    storage_class: Host | None = None
    """Class of the data volumes; the cluster's default if absent. Fixed once the vCluster exists."""
    replicas: Annotated[Count, between(1, 5)] = 1
    """More than one needs etcd."""
    backing_store: Literal["sqlite", "etcd"] | None = None
    """Defaults to `sqlite` for one replica and `etcd` (three members) for more. Fixed once it exists."""

    @property
    def store(self) -> str:
        return self.backing_store or ("sqlite" if self.replicas == 1 else "etcd")

    @model_validator(mode="after")
    def _can_start(self) -> Self:
        if self.replicas > 1 and self.store == "sqlite":
            raise Mistake("SQLite serves one replica only", "use `backing_store: etcd`", "backing_store")
        if self.cpu_limit < Decimal("0.1"):
            raise Mistake("an API server cannot start on so little CPU", "give it 100m or more", "cpu_limit")
        if self.memory_limit < 512 * MI:
            fix = "give it 512Mi or more"
            raise Mistake("an API server cannot start in so little memory", fix, "memory_limit")
        return self


def _on(protocol: str, ports: tuple[int, ...]) -> str:
    return f"({protocol} {', '.join(map(str, ports))})" if ports else "(every port)"


class Egress(Section):
    cidr: Cidr
    """Addresses outside the cluster that the team's pods may reach."""
    ports: SomePorts = ()
    """Every port if absent."""
    protocol: Literal["TCP", "UDP"] = "TCP"
    """The protocol of `ports`."""

    def __str__(self) -> str:
        return f"{self.cidr} {_on(self.protocol, self.ports)}"


class AllowFrom(Section):
    tenant: Name
    """Another tenant of this cluster, whose pods may reach this one's."""
    ports: SomePorts = ()
    """TCP ports of the pods, not of their Services. Every port if absent."""

    def __str__(self) -> str:
        return f"{self.tenant} {_on('TCP', self.ports)}"


class TenantNetwork(Section):
    egress: tuple[Egress, ...] = ()
    """Private ranges are closed unless listed."""
    allow_from: tuple[AllowFrom, ...] = ()
    """Other tenants are shut out unless listed."""
    public_ports: Ports = ()
    """TCP ports of the pods open to load balancers and node ports, where the tier allows those."""


class TenantSpec(Section):
    owners: Annotated[tuple[Group, ...], Field(min_length=1), DISTINCT]
    """Identity-provider groups that administer the tenant."""
    description: Text = ""
    """What the team runs here."""
    cost_center: Text = ""
    """Who pays."""
    department: Name | None = None
    """One of the cluster's departments."""
    state: Literal["active", "suspended", "retired"] = "active"
    """`suspended` starts nothing new; `retired` stops everything and keeps the volumes."""
    quota: Quota = Field(default_factory=Quota)
    """The team's allowance. The control plane's needs come on top."""
    control_plane: ControlPlane = Field(default_factory=ControlPlane)
    """The vCluster's own size."""
    gpu: dict[str, GrantSpec] = Field(default_factory=dict)
    """Grants, keyed by `<pool>` or `<pool>/<MIG profile>`."""
    network: TenantNetwork = Field(default_factory=TenantNetwork)
    """Exceptions to default deny."""
