"""Tables for the checks. A row's inventory is built in memory, and so costs about a millisecond.

An expected finding is written `code at place`, or `code at place: words | more words | !words that it lacks`.
A place is a cluster's or a tenant's name and then the keys, as in `ml.gpu.whole`.
"""

from dataclasses import dataclass, field, replace
from datetime import date

import pytest

from sublet import schedulers
from sublet.checks.registry import CHECKS, Context
from sublet.model.cluster import Cluster, Tenant
from sublet.model.release import merged
from sublet.spec import catalog
from sublet.spec.cluster import ClusterSpec
from sublet.spec.tenant import TenantSpec
from sublet.spec.tier import Tier
from tests.support.repo import EXISTING, OIDC

ACCESS = {"domain": "k8s.example.org", "ingress_class": "nginx", "namespace": "doors", "oidc": OIDC}
INGRESS = {"domain": "apps.example.org", "class": "nginx", "namespace": "edge"}
PUBLISHES = {"ingress_ports": [80]}
FRACTIONS = {"mode": "fractions"}
SLICED = {"mode": "time-slicing", "replicas": 2}
MPS = {"mode": "mps", "replicas": 2}


def tier(name="standard", **settings):
    return f"tier.{name}", {"trust": "trusted", **settings}


STANDARD = tier()
NAMESPACE = tier("namespace", isolation="namespace")
UNTRUSTED = tier("external", trust="untrusted")
PRIVATE_NODES = tier("private", isolation="private-nodes")
VNODE = tier("vnode", isolation="vnode")
AUDIT = tier("audit", isolation="namespace", enforcement="audit")


def cpus(nodes=2, cores=16, memory="64Gi", **settings):
    return {"node": {"cpu": cores, "memory": memory}, "nodes": nodes, **settings}


def gpus(nodes=2, each=4, card="L4", **settings):
    return {"node": {"cpu": 32, "memory": "256Gi", "gpu": card, "gpus": each}, "nodes": nodes, **settings}


def mig_pool(layout=None, nodes=1, each=1, card="H100", **settings):
    layout = {"3g.40gb": 1, "1g.10gb": 4} if layout is None else layout
    return gpus(nodes, each, card, sharing={"mode": "mig", "layout": layout}, **settings)


def holds(guaranteed, limit=None, of="whole"):
    return {of: {"guaranteed": guaranteed, "limit": limit}}


def loan(amount, lender=None, of="whole", starts=None, until="2027-12-31"):
    return {"gpu": of, "amount": amount, "from": lender, "starts": starts, "until": until}


def team(name="ml", tier=STANDARD, inherited=None, **settings):
    """A tenant. `inherited` comes from a class, and the other settings from its own file."""
    return name, tier, inherited or {}, {"owners": [f"{name}-team"], **settings}


@dataclass(frozen=True)
class Inventory:
    teams: tuple
    settings: dict
    name: str = "lab"
    inherited: dict = field(default_factory=dict)
    unsupported: frozenset = frozenset()
    """What its scheduler is made to lack."""
    beside: tuple = ()
    """Other clusters."""
    today: str = "2027-01-10"
    changed: tuple = ()
    unreadable: tuple = ()
    """Tenants that have a file with an error."""
    folder: str | None = None

    def given(self, **circumstances):
        return replace(self, **circumstances)

    def build(self):
        settings = merged(self.inherited, self.settings)
        settings["pools"] = {name: pool for name, pool in settings["pools"].items() if pool}
        spec = ClusterSpec.model_validate(settings)
        scheduler = schedulers.ALL[spec.scheduler]
        traits = replace(scheduler.traits, supports=scheduler.traits.supports - set(self.unsupported))
        written = {"parameters": {"cluster": self.settings}}
        cluster = Cluster(self.name, self.name, spec, catalog.built_in(), {}, traits, written)
        for name, (tier_name, tier_settings), inherited, own in self.teams:
            whole = merged(inherited, own)
            spec, its_tier = TenantSpec.model_validate(whole), Tier.model_validate(tier_settings)
            cluster.tenants[name] = Tenant(name, name, spec, tier_name, its_tier, {"tenant": whole}, cluster, own)
        return cluster

    def findings(self, module):
        cluster = self.build()
        clusters = [cluster, *(other.build() for other in self.beside)]
        files = {(self.name, name) for name in (*cluster.tenants, *self.unreadable)}
        classes = ["tenant", "tier.standard", "tier.namespace", "tier.external"]
        context = Context(date.fromisoformat(self.today), self.changed, self.folder, clusters, files, classes)
        checks = [check for check in CHECKS if check.__module__ == module.__name__]
        assert checks
        return [finding for check in checks for finding in check(cluster, context)]


_COMMON = {"kubernetes": "1.36", "gitops": {"url": "https://git.example.org/fleet.git"}}


def lab(*teams, **settings):
    """An existing cluster, with two nodes in `system` and two of four GPUs in `whole`. None removes a setting."""
    return Inventory(teams, merged({**_COMMON, **EXISTING, "pools": {"system": cpus(), "whole": gpus()}}, settings))


def on_kapsule(*teams, **settings):
    """The same pools, on Kapsule."""
    pools = {"system": {"type": "POP2-16C-64G", "nodes": 2}, "whole": {"type": "L4-4-24G", "nodes": 2}}
    return Inventory(teams, merged({**_COMMON, "scaleway": {"zone": "fr-par-2"}, "pools": pools}, settings))


def case(sentence, inventory, *expected):
    return pytest.param(inventory, expected, id=sentence)


def cases(*rows):
    return pytest.mark.parametrize(("inventory", "expected"), rows)


def _head(finding):
    keys = finding.place.keys[1:] if finding.place.keys[1] == "tier" else finding.place.keys[2:]
    return f"{finding.code} at {'.'.join(map(str, (finding.place.path, *keys)))}"


def assert_finds(module, inventory, expected):
    """The module's checks find these and no others."""
    found = sorted(inventory.findings(module), key=_head)
    wanted = sorted((each.partition(": ") for each in expected), key=lambda parts: parts[0])
    said = [f"{finding.message}. {finding.fix}" for finding in found]
    assert list(map(_head, found)) == [head for head, _, _ in wanted], list(zip(map(_head, found), said, strict=True))
    for text, (_, _, phrases) in zip(said, wanted, strict=True):
        for phrase in phrases.split(" | "):
            assert (phrase.removeprefix("!") in text) != phrase.startswith("!"), f"{phrase!r} against {text!r}"
