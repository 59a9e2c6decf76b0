import pytest

from tests.support.repo import OIDC, load_all

ACCESS = {"domain": "gpu.example.com", "namespace": "edge", "oidc": OIDC, "ingress_class": "nginx"}


def test_a_team_sees_real_nodes_and_an_untrusted_one_only_its_own(mixed):
    trusted, untrusted = (mixed.values(name)["sync"]["fromHost"]["nodes"] for name in ("genomics", "customer"))
    assert (trusted["enabled"], trusted["selector"]["all"]) == (True, True)
    assert (untrusted["enabled"], untrusted["selector"]["all"]) == (True, False)


def test_a_namespace_tenant_has_roles_and_no_release(mixed):
    assert [each["name"] for each in mixed.one("serving", "RoleBinding", "sublet-owners")["subjects"]] == ["on-call"]
    assert not any((mixed.output("serving") / folder).exists() for folder in ("values", "release"))


def test_with_oidc_owners_are_admins_inside_and_have_no_rights_on_the_host(repo):
    values = repo.set("platform", access=ACCESS).compiled().values("genomics")
    inside = load_all(values["experimental"]["deploy"]["vcluster"]["manifests"])
    (binding,) = (each for each in inside if each["metadata"]["name"] == "sublet-owners")
    assert [each["name"] for each in binding["subjects"]] == ["oidc:genomics"]
    assert "--oidc-groups-prefix=oidc:" in values["controlPlane"]["distro"]["k8s"]["apiServer"]["extraArgs"]
    assert repo.one("genomics", "RoleBinding", "sublet-owners")["subjects"] == []
    (config,) = load_all((repo.output("genomics") / "kubeconfig").read_text())
    assert list(config["users"][0]["user"]) == ["exec"]
    assert (
        config["clusters"][0]["cluster"]["server"]
        == values["exportKubeConfig"]["server"]
        == "https://genomics.gpu.example.com"
    )


def test_replicas_bring_etcd_and_a_dedicated_cpu_pool_takes_everything(repo):
    repo.set("platform", pools={"own": {"type": "PRO2-S", "nodes": 3, "dedicated_to": "genomics"}})
    plane = repo.set("genomics", control_plane={"replicas": 3}).compiled().values("genomics")["controlPlane"]
    etcd = plane["backingStore"]["etcd"]["deploy"]["statefulSet"]
    assert plane["statefulSet"]["highAvailability"] == etcd["highAvailability"] == {"replicas": 3}
    for placement in (plane["statefulSet"]["scheduling"], etcd["scheduling"], plane["coredns"]["deployment"]):
        assert placement["nodeSelector"] == {"sublet/dedicated": "genomics"}


@pytest.mark.parametrize("isolation", ["private-nodes", "vnode"])
def test_the_licensed_levels_match_the_charts_schema(repo, upstream, isolation):
    values = repo.add_tier("licensed", isolation=isolation).add("apart", "licensed").compiled().values("apart")
    if isolation == "vnode":
        assert values["sync"]["toHost"]["pods"]["runtimeClassName"] == "vnode"
    else:
        assert values["privateNodes"] == {"enabled": True}
        assert "sync" not in values
    assert repo("validate", "--upstream", upstream).code == 0


def test_a_tier_can_pin_another_version_and_the_inventory_can_override_values(repo):
    repo.set("tier.external", vcluster={"version": "0.37.0"})
    repo.set("platform", charts={"vcluster": {"values": {"logging": {"encoding": "json"}}}}).compiled()
    releases = {name: repo.one(name, "HelmRelease", folder="release")["spec"] for name in ("customer", "genomics")}
    assert [spec["chart"]["spec"]["version"] for spec in releases.values()] == ["0.37.0", "0.36.1"]
    assert releases["genomics"]["values"] == repo.values("genomics")
    assert repo.values("genomics")["logging"] == {"encoding": "json"}
