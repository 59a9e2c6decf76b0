"""A guarantee is kept, by real KAI with the compiled shards and queues."""

import time

import pytest

from tests.support.kai import NODE, ROOMY, indexed_job, kai_cluster, lab, worker
from tests.support.programs import eventually

MIN_RUNTIME = 20


@pytest.fixture(scope="module")
def cluster(real_programs, upstream, tmp_path_factory):
    pools = {"gpu": {"node": NODE, "nodes": 2}, "wide": {"node": NODE, "nodes": 2, "placement": "spread"}}
    half = {"gpu": {"wide": {"guaranteed": 4, "limit": 8}}}
    repo = lab(tmp_path_factory.mktemp("lab"), pools, departments={"east": half, "west": half})
    repo.add_tier("patient", isolation="namespace", queue={"reclaim_min_runtime": f"{MIN_RUNTIME}s"})
    for name, guaranteed in (("owner", 4), ("steady", 2), ("third", 2), ("borrower", 0)):
        repo.add(name, "namespace", quota=ROOMY, gpu={"gpu": {"guaranteed": guaranteed, "limit": 8}})
    repo.add("frugal", "namespace", quota={"cpu": 3, "memory": "3Gi"}, gpu={"gpu": {"limit": 8}})
    repo.add("patient", "patient", department="east", gpu={"wide": {"limit": 8}})
    repo.add("hasty", "namespace", department="east", gpu={"wide": {"limit": 8}})
    for name, department in (("sibling", "east"), ("claimant", "west")):
        repo.add(name, "namespace", department=department, gpu={"wide": {"guaranteed": 4}})
    with kai_cluster(tmp_path_factory.mktemp("kai"), upstream, repo) as kai:
        yield kai


@pytest.fixture
def kai(cluster):
    yield cluster
    cluster.clear()


def test_reclaim_returns_a_guarantee_and_takes_only_what_was_borrowed(kai):
    kai.run("steady", "own", worker(), 2)
    kai.run("borrower", "lent", worker(), 6)
    kai.run("owner", "back", worker(), 4)
    assert (len(kai.placed("steady")), len(kai.placed("borrower"))) == (2, 2)


BY_THE_OLDEST = pytest.mark.xfail(strict=True, reason="KAI ranks a queue by its first waiting job")


@pytest.mark.parametrize("priority", ["build-preemptible", pytest.param("train", marks=BY_THE_OLDEST)])
def test_a_guarantee_is_reclaimed_while_the_teams_older_gang_waits_to_borrow(kai, priority):
    for tenant, count in (("steady", 3), ("third", 3), ("owner", 2)):
        kai.run(tenant, "own", worker(), count)
    kai.submit("owner", indexed_job("large", 6, worker()))
    eventually(lambda: kai.refusals("owner"))
    kai.settle()
    kai.start("owner", "small", worker(priorityClassName=priority))
    eventually(lambda: "small" in kai.placed("owner"), 30)


@pytest.mark.parametrize("borrowed", [0, 6])
def test_work_within_its_guarantee_is_not_moved_to_free_a_node(kai, borrowed):
    for name, other_node in (("left", "gpu-1"), ("right", "gpu-0")):
        with kai.cordoned(other_node):
            kai.run("steady", name, worker())
    kai.run("borrower", "lent", worker(), borrowed)
    kai.start("owner", "whole-node", worker(gpus=4))
    eventually(lambda: kai.refusals("owner") or kai.placed("owner"))
    kai.settle()
    assert len(kai.placed("steady")) == 2
    # The price: a guarantee counts GPUs, and does not promise them on one node.
    assert not kai.placed("owner")


def test_an_urgent_pod_preempts_the_teams_own_training(kai):
    kai.run("steady", "own", worker(), 2)
    kai.run("third", "own", worker(), 2)
    kai.run("owner", "training", worker(), 4)
    kai.run("owner", "urgent", worker(priorityClassName="inference"))
    assert [len(kai.placed(tenant)) for tenant in ("owner", "steady", "third")] == [4, 2, 2]


@pytest.mark.parametrize(("asks", "words"), [({"cpu": 1}, "CPU"), ({"memory": "1Gi"}, "memory")])
def test_the_queue_holds_running_pods_to_the_quota_and_the_next_waits(kai, asks, words):
    kai.run("frugal", "fits", worker(**asks), 3)
    kai.start("frugal", "next", worker(**asks))
    eventually(lambda: "has reached the allowable limit" in kai.refusals("frugal"))
    assert words in kai.refusals("frugal")
    kai.finish("frugal", "fits-0")
    eventually(lambda: "next" in kai.placed("frugal"))


def test_a_minimum_runtime_holds_against_another_department(kai):
    began = time.monotonic()
    kai.run("patient", "lent", worker(), 8)
    kai.start("claimant", "back", worker())
    eventually(lambda: len(kai.placed("patient")) < 8)
    # KAI records a start to the second.
    assert time.monotonic() - began > MIN_RUNTIME - 1
    eventually(lambda: kai.placed("claimant"))


ONLY_DEPARTMENTS = pytest.mark.xfail(strict=True, reason="across departments, KAI looks only at the department's total")


@pytest.mark.parametrize(
    ("borrower", "priority"),
    [("hasty", "train"), ("patient", "inference"), pytest.param("patient", "train", marks=ONLY_DEPARTMENTS)],
)
def test_a_departments_borrower_is_reclaimed_and_not_its_sibling(kai, borrower, priority):
    kai.run("sibling", "own", worker(priorityClassName=priority), 4)
    kai.run(borrower, "lent", worker(), 4)
    kai.run("claimant", "back", worker(), 2)
    assert len(kai.placed("sibling")) == 4


@pytest.mark.parametrize(("tenant", "nodes"), [("steady", 1), ("sibling", 2)])
def test_a_pool_packs_or_spreads(kai, tenant, nodes):
    kai.run(tenant, "own", worker(), 2)
    assert len({pod["spec"]["nodeName"] for pod in kai.placed(tenant).values()}) == nodes
