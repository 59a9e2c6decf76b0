"""Each limit lies where it is said to: the last value passes, and the next one is reported."""

import pytest

from sublet.spec.tier import Ceilings
from tests.codes.table import edit, platform, pool, steps

GI = 2**30


def quota(key):
    return lambda value: {"quota": {key: value}}


def control_plane(key):
    return lambda value: {"control_plane": {key: value}}


def grant(offer, key):
    return lambda value: {"gpu": {offer: {key: value}}}


# The ceiling, its value, what the tenant sets, the most that passes, and the smallest step above.
CEILINGS = [
    ("cpu", 10, quota("cpu"), 10, "10001m"),
    ("cpu", 10, control_plane("cpu_limit"), 10, "10001m"),
    ("memory", "40Gi", quota("memory"), "40Gi", 40 * GI + 1),
    ("memory", "40Gi", control_plane("memory_limit"), "40Gi", 40 * GI + 1),
    ("storage", "200Gi", quota("storage"), "200Gi", 200 * GI + 1),
    ("storage", "200Gi", control_plane("storage"), "200Gi", 200 * GI + 1),
    ("gpu_guaranteed", 0.3, grant("parts", "guaranteed"), 0.3, 0.31),
    ("gpu_guaranteed", 0.5, grant("sliced", "guaranteed"), 2, 3),
    ("gpu_limit", 0.3, grant("parts", "limit"), 0.3, 0.31),
    ("gpu_limit", 1, grant("sliced", "limit"), 4, 5),
]


def test_every_ceiling_has_a_boundary():
    assert {ceiling for ceiling, *_ in CEILINGS} == set(Ceilings.model_fields)


@pytest.mark.parametrize(("ceiling", "value", "asking", "most", "above"), CEILINGS)
def test_a_tenant_may_reach_a_ceiling_and_not_pass_it(repo, ceiling, value, asking, most, above):
    repo.add_tier("capped", ceilings={ceiling: value})
    assert repo.add("team", "capped", **asking(most)).findings() == []
    assert [finding["code"] for finding in repo.add("team", "capped", **asking(above)).findings()] == ["ceiling"]


def egress(cidr):
    return edit("serving", network={"egress": [{"cidr": cidr}]})


def egress_without_internet(cidr):
    return steps(edit("tier.namespace", internet=False), egress(cidr))


def replicas(name):
    return lambda count: pool(name, sharing={"replicas": count})


def always_on(name):
    return lambda nodes: pool(name, nodes=nodes, max_nodes=2)


def granted(tenant, offer, key):
    return lambda amount: edit(tenant, gpu={offer: {key: amount}})


def layer_named(length):
    return platform(layers=["x" * (length - len("sublet-"))])


def vnode_with(offer):
    return lambda repo: repo.add_tier("vnode", isolation="vnode").add("team", "vnode", gpu={offer: {"limit": 1}})


def own_small_nodes(nodes):
    """One such node cannot hold a control plane."""
    node_type = {"TINY": {"cpu": 4, "memory": "1280Mi"}}
    pools = {"own": {"type": "TINY", "nodes": nodes, "dedicated_to": "genomics"}}
    return steps(
        platform(catalog={"node_types": node_type}, pools=pools),
        edit("genomics", control_plane={"memory_limit": "1Gi"}),
    )


# The code, the change for a value, the last value that passes, and the first that does not.
LIMITS = {
    "public IPv4 egress": ("egress", egress_without_internet, "198.51.100.0/24", "198.51.100.0/23"),
    "public IPv6 egress": ("egress", egress_without_internet, "2001:db8::/64", "2001:db8::/63"),
    "link-local egress": ("egress", egress, "169.253.255.255/32", "169.254.0.0/32"),
    "API range": ("network", lambda cidr: platform(network={"api": cidr}), "169.254.42.40/31", "169.254.42.40/30"),
    "DNS range": ("network", lambda cidr: platform(network={"dns": cidr}), "169.254.42.40/31", "169.254.42.40/30"),
    "fewest replicas": ("sharing", replicas("mps"), 2, 1),
    "most MPS clients": ("sharing", replicas("mps"), 48, 49),
    "fractions from zero": ("scale-from-zero", always_on("parts"), 1, 0),
    "MIG from zero": ("scale-from-zero", always_on("mig"), 1, 0),
    "fraction in a limit": ("fraction", granted("genomics", "whole", "limit"), 3, 2.5),
    "a pool's guarantees": ("oversold", granted("serving", "mps", "guaranteed"), 3, 4),
    "a department's guarantees": ("department-oversold", granted("genomics", "whole", "guaranteed"), 3, 4),
    "a derived name": ("name-length", layer_named, 63, 64),
    "vNode and fractions": ("isolation", vnode_with, "mps", "parts"),
    "nodes for a control plane": ("control-plane-fit", own_small_nodes, 2, 1),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_the_last_value_passes_and_the_next_is_reported(repo, limit):
    code, change, last, beyond = LIMITS[limit]
    change(last)(repo)
    assert repo.findings() == []
    change(beyond)(repo)
    assert repo.findings(code)
