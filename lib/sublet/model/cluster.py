"""A cluster and its tenants, each of which knows the other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn, TypeVar

from sublet.kube.objects import dig
from sublet.model import sign_in
from sublet.model.backups import Backup
from sublet.model.egress import Outlet, outlets
from sublet.model.facts import facts
from sublet.model.guarantees import Guarantees
from sublet.model.holding import FROM_OTHERS, Holding
from sublet.model.loans import Loans
from sublet.model.openings import Opening, openings
from sublet.model.platform import Platform
from sublet.model.pool import Grant, Pool
from sublet.model.queue_tree import QueueTree
from sublet.model.queues import Queue
from sublet.model.summary import summary
from sublet.model.team import Team
from sublet.spec.people import Subject
from sublet.spec.tenant import AllowFrom

T = TypeVar("T")


class _Unseen:
    def __getattr__(self, name: str) -> NoReturn:
        raise TypeError("a tenant's files may know of other tenants only what `Holding` marks `@from_others`")

    __contains__ = __getitem__ = __getattr__

    def __len__(self) -> NoReturn:
        self.__getattr__("__len__")


_UNSEEN = _Unseen()


def _made(kind: type[T], attributes: Mapping[str, Any]) -> T:
    """An object with these fields and cached properties."""
    made = object.__new__(kind)
    vars(made).update(attributes)
    return made


@dataclass(frozen=True, eq=False)
class Cluster(Platform):
    """A cluster with its tenants, and what each of them holds."""

    written: Mapping[str, Any] = field(repr=False)
    """Its own file, without the classes that it includes."""
    tenants: dict[str, "Tenant"] = field(default_factory=dict, repr=False)

    @cached_property
    def apart(self) -> "Cluster":
        """The same platform, with the same pools. Asking it about tenants is an error."""
        own = {name: value for name, value in vars(self).items() if name not in vars(Cluster)}
        return _made(Cluster, own | {"pools": self.pools, "tenants": _UNSEEN})

    @cached_property
    def _worked_out(self) -> dict[Callable[..., Any], Any]:
        return {}

    def once(self, work: Callable[["Cluster"], T]) -> T:
        """What `work` makes of this cluster. It is kept for the next who asks, so nobody may change it."""
        if work not in self._worked_out:
            self._worked_out[work] = work(self)
        result: T = self._worked_out[work]
        return result

    @cached_property
    def live_tenants(self) -> list["Tenant"]:
        return [tenant for tenant in self.tenants.values() if not tenant.retired]

    @cached_property
    def by_namespace(self) -> dict[str, "Tenant"]:
        return {tenant.namespace: tenant for tenant in self.tenants.values()}

    @cached_property
    def one_of_each_tier(self) -> dict[str, "Tenant"]:
        return {tenant.tier_name: tenant for tenant in self.tenants.values()}

    def tenants_on(self, pool: Pool) -> list["Tenant"]:
        """The tenants with a grant there, and those whose control plane and CPU pods run there."""
        return [each for each in self.live_tenants if pool in each.pools or pool in each.home_pools]

    def writes_outages_of(self, pool: str) -> bool:
        """Whether its own file lists every outage of the pool. `sublet expire` edits no other."""
        written = dig(self.written, *self.place.keys, "pools", pool, "outages", default=[])
        is_plain = isinstance(written, list) and all(isinstance(entry, dict) for entry in written)
        return is_plain and len(written) == len(self.spec.pools[pool].outages)

    @cached_property
    def loans(self) -> Loans:
        return Loans(self, self.tenants)

    @cached_property
    def guarantees(self) -> Guarantees:
        return Guarantees(self.loans)

    @cached_property
    def queue_tree(self) -> QueueTree:
        return QueueTree(self.guarantees)

    @property
    def departments(self) -> dict[str, dict[str, Grant]]:
        """Each department's grants, after loans and outages."""
        return self.guarantees.departments

    @cached_property
    def owners(self) -> set[str]:
        return {owner for tenant in self.tenants.values() for owner in tenant.spec.owners}

    @cached_property
    def people(self) -> set[Subject]:
        """Every owner and viewer that a tenant's file names, as written and as the host knows them."""
        specs = [tenant.spec for tenant in self.tenants.values()]
        named = {Subject.of(person) for spec in specs for person in (*spec.owners, *spec.viewers)}
        return named | {sign_in.on_host(self.spec.scaleway, subject) for subject in named}

    @property
    def teams_use_iam(self) -> bool:
        """Whether any team signs in through Scaleway's IAM. Kapsule's reader role is then narrowed."""
        return bool(self.spec.scaleway) and any(person.name.startswith(sign_in.IAM_PREFIX) for person in self.people)

    @cached_property
    def paths_from(self) -> dict[str, list[AllowFrom]]:
        """The entries of `allow_from` turned round: by the name that is let in, whether or not a tenant has it."""
        paths: dict[str, list[AllowFrom]] = {}
        for host in self.tenants.values():
            for entry in host.spec.network.allow_from:
                if entry.tenant != host.name:
                    paths.setdefault(entry.tenant, []).append(entry.model_copy(update={"tenant": host.name}))
        return paths

    @cached_property
    def audits(self) -> bool:
        return any(tenant.audited for tenant in self.tenants.values())

    @property
    def image_gates(self) -> dict[str, list["Tenant"]]:
        """The tenants of each policy that checks images' signatures, by its name."""
        found: dict[str, list[Tenant]] = {}
        for tenant in self.tenants.values():
            if gate := tenant.image_gate:
                found.setdefault(gate, []).append(tenant)
        return found


@dataclass(frozen=True, eq=False)
class Tenant(Team):
    """A tenant on its cluster, with its tier and what it holds."""

    cluster: Cluster = field(repr=False)

    @cached_property
    def holding(self) -> Holding:
        return Holding(self, self.cluster.queue_tree)

    @property
    def from_others(self) -> tuple[dict[str, Any], list[AllowFrom]]:
        """All that `apart` knows of the other tenants."""
        return {name: getattr(self.holding, name) for name in FROM_OTHERS}, self.visitors

    def alone(self) -> "Tenant":
        """The tenant as its own file and the platform's give it. Asking it what others decide is an error."""
        own = {name: value for name, value in vars(self).items() if name not in vars(Tenant)}
        return _made(Tenant, own | {"cluster": self.cluster.apart})

    @cached_property
    def apart(self) -> "Tenant":
        """The tenant `alone`, which is also told `from_others`. Whatever is made from it depends on nothing more."""
        tenant, (held, visitors) = self.alone(), self.from_others
        vars(tenant).update(holding=_made(Holding, held | {"tenant": tenant, "tree": _UNSEEN}), visitors=visitors)
        return tenant

    @property
    def grants(self) -> dict[str, Grant]:
        """What it holds today, by offer. `written_grants` is what its file asks for."""
        return self.holding.grants

    @property
    def pools(self) -> list[Pool]:
        """The pools on which it has a grant."""
        return self.holding.pools

    @property
    def nvlink_pools(self) -> list[Pool]:
        return [pool for pool in self.pools if pool.domain_nodes]

    @property
    def queues(self) -> list[Queue]:
        return self.holding.queues

    @property
    def shared_pools(self) -> list[Pool]:
        """The pools on which its workloads can meet another tenant's."""
        used = () if self.private_nodes else dict.fromkeys((*self.home_pools, *self.pools))
        return [pool for pool in used if not pool.spec.dedicated_to]

    @cached_property
    def admission_facts(self) -> dict[str, str]:
        """The annotations of its Namespace, from which the admission rules learn of it."""
        return facts(self.holding)

    @cached_property
    def summary(self) -> str:
        """What `status` needs to know of it, as JSON."""
        return summary(self.holding).model_dump_json()

    @property
    def caveat(self) -> str | None:
        """The warning on an audited tenant, as the rest of a sentence that starts with its name. None for any other."""
        if not self.audited or self.retired:
            return None
        pools = ", ".join(pool.name for pool in self.pools)
        reach = f"{pools}, and on any other pool that its pods use," if pools else "any pool that its pods use"
        return f"is not isolated: its tier only audits, so guarantees on {reach} rest on its good behaviour"

    @property
    def openings(self) -> list[Opening]:
        """Its network paths to and from the platform's own namespaces."""
        return openings(self)

    @property
    def outlets(self) -> list[Outlet]:
        """Its workloads' paths to addresses outside the cluster."""
        return outlets(self)

    @cached_property
    def visitors(self) -> list[AllowFrom]:
        """The entries of `allow_from` whose tenant exists. Any other would wait for whoever takes that name."""
        return [entry for entry in self.spec.network.allow_from if entry.tenant in self.cluster.tenants]

    @cached_property
    def backup(self) -> Backup | None:
        """Its backups. None if its tier asks for none, and once it is retired."""
        return Backup.of(self)
