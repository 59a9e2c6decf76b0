"""What one cluster's tenants claim or open of another's."""

import shutil

from tests.support.repo import OIDC, Repo

ACCESS = {"domain": "gpu.example.com", "ingress_class": "nginx", "namespace": "ingress", "oidc": OIDC}


def neighbour(repo):
    """A second cluster with the same platform file, and no tenant."""
    other = Repo(repo.root, "eu")
    other.file("platform").parent.mkdir()
    shutil.copy(repo.file("platform"), other.file("platform"))
    return other


def test_two_clusters_cannot_give_out_one_host_unseen(repo):
    other = neighbour(repo.set("platform", access=ACCESS)).commit()
    assert other.add("vision").plan().code == 0
    outcome = other.add("genomics").plan()
    assert outcome.code == 1
    assert {hazard["code"] for hazard in outcome.json["destructive"]} == {"name-taken"}
    assert "genomics.gpu.example.com is also the host of genomics in fleet" in outcome.out


def test_one_name_in_two_clusters_is_fine_where_the_hosts_differ(repo):
    other = neighbour(repo.set("platform", access=ACCESS))
    assert other.add("serving").findings("name-taken") == []  # the first `serving` has no vCluster
    assert other.add("genomics").set("platform", access={"domain": "eu.example.com"}).findings("name-taken") == []


def test_egress_to_another_cluster_is_named_in_the_plan(repo):
    neighbour(repo).set("platform", network={"nodes": "172.16.8.0/22"}).commit()
    assert repo.set("customer", network={"egress": [{"cidr": "172.16.12.0/24"}]}).plan().json["warnings"] == []
    (warning,) = repo.set("customer", network={"egress": [{"cidr": "172.16.9.0/24"}]}).plan().json["warnings"]
    assert warning["code"] == "other-cluster"
    assert "eu's nodes range 172.16.8.0/22" in warning["message"]
