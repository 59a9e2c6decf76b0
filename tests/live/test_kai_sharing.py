"""What real KAI charges a queue for fractions, slices and shares."""

import pytest

from tests.support import escapes
from tests.support.escapes import asks, gpu_pod
from tests.support.kai import kai_cluster
from tests.support.programs import eventually
from tests.support.repo import Repo


@pytest.fixture(scope="module")
def cluster(real_programs, upstream, tmp_path_factory):
    bench, fleet = (Repo.create(tmp_path_factory.mktemp(name), name) for name in ("one-gpu", "mixed"))
    bench.add("tenths", gpu={"card": {"limit": 0.3}})
    fleet.add("borrower", gpu={"whole": {"limit": 3}, "sliced": {"limit": 4}})
    fleet.set("genomics", gpu={"mig/1g.10gb": {"limit": 1}})
    pools = ("card", "whole", "mig", "sliced")
    with kai_cluster(tmp_path_factory.mktemp("kai"), upstream, bench, fleet, pools=pools) as kai:
        yield kai


@pytest.fixture
def kai(cluster):
    yield cluster
    cluster.clear()


def fraction(tenant, name, size):
    """With the annotation that KAI's webhook would add."""
    marks = {"gpu-fraction": size, "runai/shared-gpu-configmap": f"{name}-abc1234-shared-gpu"}
    return escapes.fraction_pod(tenant, "card", annotations=marks, tolerations=[])


def test_three_teams_land_on_one_gpu(kai):
    teams = ["audio", "forecasting", "robotics"]
    for team in teams:
        kai.start(team, team, fraction(team, team, "0.33"))
    pods = [eventually(lambda team=team: kai.placed(team))[team] for team in teams]
    assert len({(pod["spec"]["nodeName"], pod["metadata"]["labels"]["runai-gpu-group"]) for pod in pods}) == 1


def test_a_tenth_and_two_tenths_fit_a_limit_of_three_tenths_and_no_more_does(kai):
    for name, size in (("one", "0.1"), ("two", "0.2")):
        kai.start("tenths", name, fraction("tenths", name, size))
        eventually(lambda name=name: name in kai.placed("tenths"))
    kai.start("tenths", "more", fraction("tenths", "more", "0.01"))
    eventually(lambda: "quota has reached the allowable limit" in kai.refusals("tenths"))


def test_a_team_borrows_up_to_its_limit_and_loses_gpus_when_their_owner_asks(kai):
    for index in range(4):
        kai.start("borrower", f"borrowed-{index}", gpu_pod("borrower"))
    eventually(lambda: len(kai.placed("borrower")) == 3)
    eventually(lambda: "whole.borrower quota has reached the allowable limit" in kai.refusals("borrower"))

    for index in range(2):
        kai.start("genomics", f"owned-{index}", gpu_pod("genomics"))
    eventually(lambda: len(kai.placed("genomics")) == 2)
    assert len(kai.placed("borrower")) == 2
    assert len(kai.pods("borrower")) == 3
    eventually(lambda: kai.metric("whole", "kai_queue_fair_share_gpu", "whole.genomics") == 2)


def test_a_slice_costs_its_compute_slices(kai):
    """Two 3g slices use all six units of the department, leaving none for a 1g. Six 1g slices use six too."""
    for index in range(2):
        large = gpu_pod(pool="mig", container=asks("nvidia.com/mig-3g.40gb"), labels={"priorityClassName": "build"})
        kai.start("genomics", f"large-{index}", large)
    eventually(lambda: len(kai.placed("genomics")) == 2)
    small = asks("nvidia.com/mig-1g.10gb")
    kai.start("genomics", "kept", gpu_pod(pool="mig", container=small, labels={"priorityClassName": "build"}))
    eventually(lambda: "currently 6 GPUs allocated and workload requested 1" in kai.refusals("genomics"))
    for index in range(6):
        kai.start("customer", f"small-{index}", gpu_pod("customer", "mig", small))
    eventually(lambda: len(kai.placed("customer")) == 6)


def test_a_share_counts_as_one(kai):
    for index in range(5):
        kai.start("borrower", f"share-{index}", gpu_pod("borrower", "sliced"))
    eventually(lambda: len(kai.placed("borrower")) == 4)
    eventually(lambda: "sliced.borrower quota has reached the allowable limit" in kai.refusals("borrower"))
