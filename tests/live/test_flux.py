"""Flux's own controllers reconcile the output from a git server on loopback, through a tenant's whole life."""

import os
import subprocess
from contextlib import ExitStack
from http.server import SimpleHTTPRequestHandler

import pytest

from tests.support import charts, host
from tests.support.controlplane import control_plane
from tests.support.programs import eventually, free_port, named_by, run, running, serving
from tests.support.repo import Repo, load_all

KUSTOMIZATIONS = "/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/flux-system/kustomizations"
RELEASES = "/apis/helm.toolkit.fluxcd.io/v2/namespaces/flux-system/helmreleases"
SHARDS, QUEUES = "/apis/kai.scheduler/v1/schedulingshards", "/apis/scheduling.run.ai/v2/queues"


class GitAndCharts(SimpleHTTPRequestHandler):
    def do_GET(self):
        return self.do_POST() if "/info/refs" in self.path else super().do_GET()

    def do_POST(self):
        advertises = self.command == "GET"
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        command = [
            "git",
            "upload-pack",
            "--stateless-rpc",
            *["--advertise-refs"] * advertises,
            f"{self.directory}/repo",
        ]
        self.send_response(200)
        self.send_header("Content-Type", f"application/x-git-upload-pack-{'advertisement' if advertises else 'result'}")
        self.end_headers()
        self.wfile.write(b"001e# service=git-upload-pack\n0000" * advertises)
        self.wfile.write(subprocess.run(command, input=request, capture_output=True).stdout)

    def log_message(self, *_):
        pass


def pretend_workloads_run(api):
    """There are no nodes, so this reports what their controllers would."""
    for plural in ("deployments", "statefulsets"):
        for each in api.get(f"/apis/apps/v1/{plural}")["items"]:
            metadata, counts = (
                each["metadata"],
                ("replicas", "readyReplicas", "availableReplicas", "updatedReplicas", "currentReplicas"),
            )
            status = {"observedGeneration": metadata["generation"], **dict.fromkeys(counts, each["spec"]["replicas"])}
            status["conditions"] = [
                {"type": "Available", "status": "True"},
                {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"},
            ]
            if each["status"].get("observedGeneration") != metadata["generation"]:
                api.call(
                    "PATCH",
                    f"/apis/apps/v1/namespaces/{metadata['namespace']}/{plural}/{metadata['name']}/status",
                    {"status": status},
                )
    for job in api.get("/apis/batch/v1/jobs")["items"]:
        if not job["status"].get("succeeded"):
            metadata, now = job["metadata"], job["metadata"]["creationTimestamp"]
            conditions = [{"type": kind, "status": "True"} for kind in ("SuccessCriteriaMet", "Complete")]
            status = {"succeeded": 1, "startTime": now, "completionTime": now, "conditions": conditions}
            api.call(
                "PATCH",
                f"/apis/batch/v1/namespaces/{metadata['namespace']}/jobs/{metadata['name']}/status",
                {"status": status},
            )


class Flux:
    def __init__(self, api, repo):
        self.api, self.repo = api, repo

    def until(self, condition):
        eventually(lambda: pretend_workloads_run(self.api) or condition(), 120)

    def is_ready(self, path):
        found = self.api.get(path) or {}
        conditions = found.get("status", {}).get("conditions", ())
        is_current = found.get("status", {}).get("lastAppliedRevision", self.head).endswith(self.head)
        return is_current and any(
            (c["type"], c["status"], c["observedGeneration"]) == ("Ready", "True", found["metadata"]["generation"])
            for c in conditions
        )

    def push(self):
        self.head = self.repo.compiled().commit().git("rev-parse", "HEAD")
        poke = f"reconcile.fluxcd.io/requestedAt={self.head}"
        self.api.kubectl("annotate", "gitrepositories", "--all", "--namespace=flux-system", "--overwrite", poke)


@pytest.fixture
def flux(real_programs, tmp_path):
    programs = named_by("SUBLET_FLUX", "a folder with Flux's source, kustomize and helm controllers")
    served = tmp_path / "served"
    for folder in (served / "repo", tmp_path / "artifacts"):
        folder.mkdir(parents=True)
    run("git", "init", "--initial-branch=main", served / "repo")
    run("helm", "package", charts.folder() / "vcluster", charts.folder() / "kai-scheduler", "--destination", served)
    run("helm", "repo", "index", served)
    with serving(served, GitAndCharts) as url, control_plane(tmp_path) as api, ExitStack() as stack:
        repo = Repo.create(served / "repo/infra/gpu", "two-vclusters")
        mirrors = {name: {"repository": url} for name in ("vcluster", "kai-scheduler")}
        repo.set("platform", kubernetes="1.34", gitops={"url": f"{url}/repo", "path": "infra/gpu"}, charts=mirrors)
        crds = [
            each
            for each in load_all(run("flux", "install", "--export").stdout)
            if each["kind"] == "CustomResourceDefinition"
        ]
        cilium = [each for each in host.definitions() if each["spec"]["group"] == "cilium.io"]
        api.apply([*crds, *cilium, host.named("v1", "Namespace", "flux-system")])
        storage = f"127.0.0.1:{free_port()}"
        for name, *flags in (
            (
                "source",
                f"--storage-path={tmp_path / 'artifacts'}",
                f"--storage-addr={storage}",
                f"--storage-adv-addr={storage}",
            ),
            ("kustomize", "--requeue-dependency=1s"),
            ("helm",),
        ):
            command = [programs / f"{name}-controller", "--metrics-addr=0", "--health-addr=0", *flags]
            stack.enter_context(
                running(tmp_path / f"{name}.log", *command, env=os.environ | {"KUBECONFIG": str(api.kubeconfig)})
            )
        yield Flux(api, repo)


def test_a_tenant_joins_is_deleted_by_mistake_retires_and_leaves(flux):
    api, repo = flux.api, flux.repo
    home = "/api/v1/namespaces/vcluster-guest"
    control_plane_path = "/apis/apps/v1/namespaces/vcluster-guest/statefulsets/guest"
    everything = [
        home,
        f"{home}/persistentvolumeclaims/data",
        f"{QUEUES}/l4.guest",
        f"{RELEASES}/vcluster-guest",
        control_plane_path,
    ]
    flux.push()
    api.apply(load_all((repo.output() / "bootstrap/root.yaml").read_text()))

    flux.until(lambda: api.get(f"{SHARDS}/l4"))
    assert flux.is_ready(f"{KUSTOMIZATIONS}/sublet-policies")
    assert not api.get("/api/v1/namespaces/vcluster-training"), "a tenant ran before its pool's scheduler"
    available = {
        "type": "Available",
        "status": "True",
        "reason": "Up",
        "message": "",
        "lastTransitionTime": "2026-01-01T00:00:00Z",
    }
    assert api.call("PATCH", f"{SHARDS}/l4/status", {"status": {"conditions": [available]}}).ok
    flux.until(lambda: flux.is_ready(f"{RELEASES}/vcluster-training"))

    # A tenant whose release cannot render holds up no other.
    repo.add_tier("broken", vcluster={"values": {"noSuchKey": True}}).add("broken", "broken")
    repo.add("guest", gpu={"l4": {"limit": 1}})
    flux.push()
    flux.until(lambda: flux.is_ready(f"{RELEASES}/vcluster-guest"))
    assert not flux.is_ready(f"{RELEASES}/vcluster-broken")
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    api.apply([host.named("v1", "PersistentVolumeClaim", "data", "vcluster-guest", spec=claim)])

    assert api.call("DELETE", control_plane_path).ok
    api.kubectl(
        "annotate", "helmrelease", "vcluster-guest", "--namespace=flux-system", "reconcile.fluxcd.io/requestedAt=now"
    )
    flux.until(lambda: api.get(control_plane_path))

    text = repo.file("guest").read_text()
    repo.file("guest").unlink()
    flux.push()
    flux.until(lambda: all(flux.is_ready(f"{KUSTOMIZATIONS}/{name}") for name in ("sublet-root", "vcluster-training")))
    assert not any("deletionTimestamp" in api.get(path)["metadata"] for path in everything)

    repo.write(repo.file("guest"), text).set("guest", state="retired")
    flux.push()
    flux.until(lambda: api.get(control_plane_path)["spec"]["replicas"] == 0)
    flux.until(lambda: all(flux.is_ready(f"{KUSTOMIZATIONS}/{name}") for name in ("sublet-root", "vcluster-guest")))
    assert api.get("/apis/batch/v1/namespaces/sublet-system/jobs/retire-guest")
    assert not api.get("/apis/rbac.authorization.k8s.io/v1/namespaces/vcluster-guest/rolebindings/sublet-owners").get(
        "subjects"
    )
    assert all(map(api.get, everything))

    repo.file("guest").unlink()
    flux.push()
    gone = [
        *everything,
        f"{KUSTOMIZATIONS}/tenant-guest",
        "/apis/rbac.authorization.k8s.io/v1/clusterroles/vc-guest-v-vcluster-guest",
    ]
    flux.until(lambda: not any(map(api.get, gone)))
    assert api.get("/apis/apps/v1/namespaces/vcluster-training/statefulsets/training")
