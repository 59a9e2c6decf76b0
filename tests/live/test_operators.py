"""Each real controller turns a small object of its kind into pods, on a host and in a vCluster."""

import pytest

from tests.support import host, operators
from tests.support.controlplane import control_plane
from tests.support.escapes import pod
from tests.support.host import named
from tests.support.vcluster import host_pods, vcluster


def template(container="main", **spec):
    resources = {"limits": {"cpu": "100m", "memory": "64Mi"}}
    return {"spec": pod({"name": container, "resources": resources}, **spec)["spec"]}


def jobset():
    job = {"parallelism": 2, "completions": 2, "template": template()}
    spec = {"replicatedJobs": [{"name": "workers", "template": {"spec": job}}]}
    return named("jobset.x-k8s.io/v1alpha2", "JobSet", "small", spec=spec)


def leader_worker_set():
    spec = {"leaderWorkerTemplate": {"size": 2, "workerTemplate": template()}}
    return named("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "small", spec=spec)


def ray_cluster():
    workers = {"groupName": "workers", "replicas": 1, "minReplicas": 1, "maxReplicas": 1, "template": template()}
    spec = {"headGroupSpec": {"template": template()}, "workerGroupSpecs": [workers]}
    return named("ray.io/v1", "RayCluster", "small", spec=spec)


def pytorch_job():
    replicas = {role: {"replicas": 1, "template": template("pytorch")} for role in ("Master", "Worker")}
    return named("kubeflow.org/v1", "PyTorchJob", "small", spec={"pytorchReplicaSpecs": replicas})


# Each has two pods, which its controller or its webhook gives this label.
CASES = [
    pytest.param(name, workload, label, marks=pytest.mark.live(name), id=name)
    for name, workload, label in (
        ("jobset", jobset(), "jobset.sigs.k8s.io/jobset-uid"),
        ("lws", leader_worker_set(), "leaderworkerset.sigs.k8s.io/group-key"),
        ("kuberay", ray_cluster(), "ray.io/cluster"),
        ("training-operator", pytorch_job(), "training.kubeflow.org/job-name"),
    )
]


@pytest.fixture(scope="module")
def api(real_programs, tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("host"), operators.CONTROLLERS) as api:
        yield api


@pytest.fixture(scope="module")
def inside(api, mixed, tmp_path_factory):
    host.prepare(api, host.definitions())
    host.apply_platform(api, mixed)
    host.apply_tenants(api, mixed, "genomics")
    with vcluster(api, mixed, "genomics", tmp_path_factory.mktemp("vcluster")) as inside:
        yield inside


def submit(api, namespace, workload):
    api.apply([named("v1", "Namespace", namespace)])
    api.apply([workload], "--namespace", namespace)


@pytest.mark.parametrize(("name", "workload", "label"), CASES)
def test_it_makes_pods(api, name, workload, label):
    with operators.running(name, api) as controller:
        submit(api, name, workload)
        controller.until(
            lambda: len(api.get(f"/api/v1/namespaces/{name}/pods?labelSelector={label}")["items"]) == 2, 90
        )


@pytest.mark.live("vcluster")
@pytest.mark.parametrize(("name", "workload", "label"), CASES)
def test_its_pods_reach_the_host_from_a_vcluster(api, inside, mixed, name, workload, label):
    with operators.running(name, inside) as controller:
        submit(inside, name, workload)
        controller.until(lambda: len(host_pods(api, mixed, "genomics", name)) == 2, 90)
    assert all(label in synced["metadata"]["labels"] for synced in host_pods(api, mixed, "genomics", name).values())
