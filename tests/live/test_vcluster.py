"""What a team creates in its vCluster, carried to the host by the real syncer."""

from dataclasses import dataclass

import pytest

from tests.support import host
from tests.support.controlplane import Api, control_plane
from tests.support.escapes import GPU, POOL, QUEUE, asks, pod
from tests.support.programs import eventually
from tests.support.repo import Repo
from tests.support.vcluster import host_pods, sync_errors, vcluster

pytestmark = pytest.mark.live("vcluster")
PODS = "/api/v1/namespaces/default/pods"


@dataclass
class Team:
    repo: Repo
    host: Api
    inside: Api

    def create(self, name, document):
        document["metadata"]["name"] = name
        reply = self.inside.call("POST", PODS, document)
        assert reply.ok, reply.message

    def on_host(self, namespace="default"):
        return host_pods(self.host, self.repo, "genomics", namespace)


@pytest.fixture(scope="module")
def team(real_programs, mixed, tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("host")) as api:
        host.prepare(api, host.definitions())
        host.apply_platform(api, mixed)
        host.apply_tenants(api, mixed, "genomics")
        with vcluster(api, mixed, "genomics", tmp_path_factory.mktemp("vcluster")) as inside:
            # An API server takes a moment to load a new policy.
            eventually(lambda: QUEUE in str(inside.call("POST", f"{PODS}?dryRun=All", pod(asks())).body))
            yield Team(mixed, api, inside)


def test_a_plain_gpu_pod_reaches_the_host_in_its_queue_and_pool(team):
    team.create("plain", pod(asks()))
    synced = eventually(lambda: team.on_host().get("plain"))
    assert {POOL: "whole", QUEUE: "whole.genomics"}.items() <= synced["metadata"]["labels"].items()
    assert synced["spec"]["schedulerName"] == "kai-scheduler"
    assert synced["spec"]["nodeSelector"] == {POOL: "whole"}
    assert {"key": GPU, "operator": "Equal", "value": "whole", "effect": "NoSchedule"} in synced["spec"]["tolerations"]


def test_the_host_refuses_another_teams_queue_and_the_team_reads_why(team):
    team.create("thief", pod(asks(), {QUEUE: "whole.serving"}))
    errors = eventually(lambda: sync_errors(team.inside, "thief"))
    assert "sublet/queue:" in errors[0]
    assert "thief" not in team.on_host()


def test_the_clusters_own_dns_is_admitted(team):
    eventually(lambda: any(name.startswith("coredns-") for name in team.on_host("kube-system")))


def test_the_teams_token_is_in_a_secret_and_not_on_the_host_pod(team):
    team.create("cpu", pod())
    synced = eventually(lambda: team.on_host().get("cpu"))
    assert not [key for key in synced["metadata"]["annotations"] if "token" in key]
    sources = [source for volume in synced["spec"]["volumes"] for source in volume["projected"]["sources"]]
    assert any("secret" in source for source in sources)
