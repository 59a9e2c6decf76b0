"""KAI's own scheduler, binder and pod grouper, on fake GPU nodes with the compiled queues and policies."""

import os
import re
from contextlib import ExitStack
from dataclasses import dataclass, field
from urllib.request import urlopen

import pytest

from sublet.pipeline import accepted
from tests.support import escapes, host
from tests.support.controlplane import Api, control_plane
from tests.support.escapes import asks, gpu_pod
from tests.support.kubelet import kubelet
from tests.support.programs import eventually, free_port, named_by, running
from tests.support.repo import Repo, load_all


@dataclass
class Kai:
    api: Api
    metrics: dict = field(default_factory=dict)

    def start(self, namespace, name, document):
        document["metadata"]["name"] = name
        eventually(lambda: self.api.call("POST", f"/api/v1/namespaces/{namespace}/pods", document).ok, 10)

    def pods(self, namespace):
        return {
            each["metadata"]["name"]: each for each in self.api.get(f"/api/v1/namespaces/{namespace}/pods")["items"]
        }

    def placed(self, namespace):
        return {name: pod for name, pod in self.pods(namespace).items() if pod["status"]["phase"] == "Running"}

    def refusals(self, namespace):
        conditions = (each for pod in self.pods(namespace).values() for each in pod["status"].get("conditions", ()))
        return " ".join(each.get("message", "") for each in conditions if each["status"] == "False")

    def metric(self, source, name, queue):
        with urlopen(f"http://127.0.0.1:{self.metrics[source]}/metrics") as response:
            found = re.search(rf'^{name}{{.*queue_name="{queue}".*}} (\S+)$', response.read().decode(), re.MULTILINE)
        return found and float(found[1])


def add_nodes(api, repo):
    for pool in accepted(repo.root).clusters[repo.cluster].gpu_pools:
        discovered = {"nvidia.com/gpu.count": str(pool.node.gpus), "nvidia.com/gpu.memory": "46068"}
        if pool.mode == "mig":
            discovered["nvidia.com/mig.strategy"] = "mixed"
        resources = {offer.resource: str(offer.per_node) for offer in pool.offers.values()}
        for index in range(pool.nodes):
            host.add_node(
                api, f"{pool.name}-{index}", pool.labels | discovered, [pool.taint] if pool.taint else [], resources
            )


@pytest.fixture(scope="module")
def cluster(real_programs, upstream, tmp_path_factory):
    programs = named_by("SUBLET_KAI", "a folder with KAI's scheduler, binder and podgrouper")
    bench, fleet = (Repo.create(tmp_path_factory.mktemp(name), name) for name in ("one-gpu", "mixed"))
    bench.add("tenths", gpu={"card": {"limit": 0.3}})
    # Its quota adds both pools up, so only KAI can hold it to three whole GPUs.
    fleet.add("borrower", gpu={"whole": {"limit": 3}, "sliced": {"limit": 4}})
    fleet.set("genomics", gpu={"mig/1g.10gb": {"limit": 1}})
    folder = tmp_path_factory.mktemp("kai")
    with control_plane(folder) as api, kubelet(api), ExitStack() as stack:
        crds = [load_all(file.read_text())[0] for file in upstream.glob("kai-scheduler/v0.17.0/crds/*.yaml")]
        host.prepare(api, host.definitions(upstream))
        api.apply([*crds, *(host.named("v1", "Namespace", name) for name in ("kai-resource-reservation", "nvidia"))])
        api.apply([host.named("v1", "ServiceAccount", "kai-resource-reservation", "kai-resource-reservation")])
        for repo in (bench.compiled(), fleet.compiled()):
            host.apply_platform(api, repo)
            host.apply_tenants(api, repo)
            add_nodes(api, repo)
        kai = Kai(api)
        environment = os.environ | {"KUBECONFIG": str(host.make_admin(api, "kai-scheduler", "kai"))}

        def start(name, program, *arguments):
            kai.metrics[name] = free_port()
            arguments = [each.format(f"127.0.0.1:{kai.metrics[name]}") for each in arguments]
            stack.enter_context(running(folder / f"{name}.log", programs / program, *arguments, env=environment))

        quiet = "--metrics-bind-address=0", "--health-probe-bind-address=0"
        start("binder", "binder", *quiet)
        start("podgrouper", "podgrouper", *quiet, "--generic-karta-fallback=false")
        for shard in bench.objects("platform", "SchedulingShard") + fleet.objects("platform", "SchedulingShard"):
            pool = shard["spec"]["partitionLabelValue"]
            if pool in ("card", "whole", "mig", "sliced"):
                ports = "--listen-address={}", f"--plugin-server-port={free_port()}"
                start(pool, "scheduler", f"--partition-label-value={pool}", *ports)
        yield kai


@pytest.fixture
def kai(cluster):
    yield cluster
    cluster.api.kubectl("delete", "pods", "--all", "--all-namespaces")


def fraction(tenant, name, size):
    """With the annotation that KAI's webhook would add."""
    marks = {"gpu-fraction": size, "runai/shared-gpu-configmap": f"{name}-abc1234-shared-gpu"}
    return escapes.fraction_pod(tenant, "card", annotations=marks, tolerations=[])


def test_three_teams_land_on_one_gpu(kai):
    teams = ["audio", "forecasting", "robotics"]
    for team in teams:
        kai.start(f"vcluster-{team}", team, fraction(team, team, "0.33"))
    pods = [eventually(lambda team=team: kai.placed(f"vcluster-{team}"))[team] for team in teams]
    assert len({(pod["spec"]["nodeName"], pod["metadata"]["labels"]["runai-gpu-group"]) for pod in pods}) == 1


def test_a_tenth_and_two_tenths_fit_a_limit_of_three_tenths_and_no_more_does(kai):
    for name, size in (("one", "0.1"), ("two", "0.2")):
        kai.start("vcluster-tenths", name, fraction("tenths", name, size))
        eventually(lambda name=name: name in kai.placed("vcluster-tenths"))
    kai.start("vcluster-tenths", "more", fraction("tenths", "more", "0.01"))
    eventually(lambda: "quota has reached the allowable limit" in kai.refusals("vcluster-tenths"))


def test_a_team_borrows_up_to_its_limit_and_loses_gpus_when_their_owner_asks(kai):
    for index in range(4):
        kai.start("vcluster-borrower", f"borrowed-{index}", gpu_pod("borrower"))
    eventually(lambda: len(kai.placed("vcluster-borrower")) == 3)
    eventually(lambda: "whole.borrower quota has reached the allowable limit" in kai.refusals("vcluster-borrower"))

    for index in range(2):
        kai.start("vcluster-genomics", f"owned-{index}", gpu_pod("genomics"))
    eventually(lambda: len(kai.placed("vcluster-genomics")) == 2)
    assert len(kai.placed("vcluster-borrower")) == 2
    assert len(kai.pods("vcluster-borrower")) == 3
    eventually(lambda: kai.metric("whole", "kai_queue_fair_share_gpu", "whole.genomics") == 2)


def test_a_slice_costs_its_compute_slices(kai):
    """Two 3g slices use all six units of the department, leaving none for a 1g. Six 1g slices use six too."""
    for index in range(2):
        large = gpu_pod(pool="mig", container=asks("nvidia.com/mig-3g.40gb"), labels={"priorityClassName": "build"})
        kai.start("vcluster-genomics", f"large-{index}", large)
    eventually(lambda: len(kai.placed("vcluster-genomics")) == 2)
    small = asks("nvidia.com/mig-1g.10gb")
    kai.start("vcluster-genomics", "kept", gpu_pod(pool="mig", container=small, labels={"priorityClassName": "build"}))
    eventually(lambda: "currently 6 GPUs allocated and workload requested 1" in kai.refusals("vcluster-genomics"))
    for index in range(6):
        kai.start("vcluster-customer", f"small-{index}", gpu_pod("customer", "mig", small))
    eventually(lambda: len(kai.placed("vcluster-customer")) == 6)


def test_a_share_counts_as_one(kai):
    for index in range(5):
        kai.start("vcluster-borrower", f"share-{index}", gpu_pod("borrower", "sliced"))
    eventually(lambda: len(kai.placed("vcluster-borrower")) == 4)
    eventually(lambda: "sliced.borrower quota has reached the allowable limit" in kai.refusals("vcluster-borrower"))
