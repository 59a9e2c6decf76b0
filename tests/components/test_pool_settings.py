"""A pool's taints, runtime class, placement and fair share reach everything that needs them."""

import json

import pytest

from tests.support.repo import EXISTING

SKU = {"key": "sku", "value": "gpu", "effect": "NoExecute"}
OURS = {"key": "nvidia.com/gpu", "value": "whole", "effect": "NoSchedule"}


def test_a_pools_taints_reach_terraform_and_the_gpu_operators_pods(repo):
    repo.set("platform", pools={"whole": {"taints": [SKU]}}).compiled()
    pools = json.loads((repo.output() / "terraform/terraform.tfvars.json").read_text())["pools"]
    assert pools["whole"]["taints"] == [OURS, SKU]
    assert SKU not in pools["mig"]["taints"]
    values = repo.values("platform", "gpu-operator")
    for pods in (values["daemonsets"], values["node-feature-discovery"]["worker"]):
        tolerated = {(item["key"], item["effect"]) for item in pods["tolerations"] if item["operator"] == "Exists"}
        assert {(taint["key"], taint["effect"]) for taint in (OURS, SKU)} <= tolerated


def test_the_operators_readme_sets_every_taint(repo):
    repo.set("platform", **EXISTING, pools={"whole": {"taints": [SKU]}}).compiled()
    assert (
        "--overwrite nvidia.com/gpu=whole:NoSchedule sku=gpu:NoExecute\n" in (repo.output() / "README.md").read_text()
    )


def test_taints_that_leave_the_platform_a_node_are_accepted(repo):
    spot = {"type": "PRO2-S", "nodes": 1, "taints": [SKU]}
    soft = [{"key": "spare", "effect": "PreferNoSchedule"}]
    cloud = [{"key": "nvidia.com/gpu", "value": "present"}]
    repo.set("platform", pools={"spot": spot, "system": {"taints": soft}, "whole": {"taints": cloud}})
    assert repo.findings() == []


@pytest.mark.parametrize(("pool", "wanted"), [("parts", "nvidia-cdi"), ("whole", None)])
def test_only_a_pool_of_fractions_gives_kai_its_runtime_class(repo, pool, wanted):
    repo.set("platform", pools={pool: {"runtime_class": "nvidia-cdi"}}).compiled()
    values = repo.values("platform", "kai-scheduler")
    assert values.get("binder", {}).get("runtimeClassName") == wanted
    assert values.get("admission", {}).get("gpuFractionRuntimeClassName") == wanted


@pytest.mark.parametrize(
    ("engine", "max_nodes", "scales", "namespace_is_ours"),
    [("flux", 2, True, True), ("argocd", 2, True, False), ("flux", 1, False, False)],
)
def test_fractions_add_nodes_where_their_pool_can_grow(repo, engine, max_nodes, scales, namespace_is_ours):
    repo.set("platform", gitops={"engine": engine}, pools={"parts": {"max_nodes": max_nodes}}).compiled()
    assert repo.values("platform", "kai-scheduler")["global"].get("clusterAutoscaling", False) is scales
    namespaces = [item["metadata"]["name"] for item in repo.objects("platform", "Namespace", "manifests/base")]
    assert ("kai-scale-adjust" in namespaces) is namespace_is_ours


def test_placement_and_fair_share_are_each_pools_own(repo):
    elsewhere = {"window": "2w", "prometheus": "https://metrics.example.com/prom"}
    pools = {"whole": {"placement": "spread", "fair_share": {}}, "mig": {"fair_share": elsewhere}}
    repo.set("platform", monitoring={"namespace": "metrics"}, pools=pools).compiled()
    whole, mig, mps = (repo.one("platform", "SchedulingShard", name)["spec"] for name in ("whole", "mig", "mps"))
    assert (whole["placementStrategy"]["gpu"], mig["placementStrategy"]["gpu"]) == ("spread", "binpack")
    assert whole["usageDBConfig"]["connectionString"] == "http://prometheus-operated.metrics.svc:9090"
    assert mig["usageDBConfig"]["connectionString"] == elsewhere["prometheus"]
    assert mig["usageDBConfig"]["usageParams"]["windowSize"] == "2w"
    assert "usageDBConfig" not in mps
