"""Endpoints, services, datasets and people, from the inventory to what people read."""

import re

import pytest

from sublet.spec.people import Subject
from sublet.spec.tenant import TenantSpec
from tests.support.offers import account, offer_all, user, with_publishers
from tests.support.repo import Repo


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return with_publishers(Repo.create(tmp_path_factory.mktemp("shared"), "mixed")).compiled()


@pytest.mark.parametrize(
    ("written", "subject"),
    [
        ("user:pat", Subject("Group", "user:pat")),
        ({"kind": "Group", "name": "ml@example.com"}, Subject("Group", "ml@example.com")),
        (user("pat@example.com"), Subject("User", "pat@example.com")),
        (account("ci"), Subject("ServiceAccount", "deployer", "ci")),
        ("system:serviceaccount:ci:deployer", Subject("ServiceAccount", "deployer", "ci")),
    ],
)
def test_an_owner_is_text_that_reads_back_as_itself(written, subject):
    (owner,) = TenantSpec(owners=[written]).owners
    assert Subject.of(owner) == subject
    assert TenantSpec(owners=[owner]).owners == (owner,)


@pytest.mark.parametrize(
    "written",
    [
        {"name": "pat"},
        {"kind": "user", "name": "pat"},
        {"kind": "User", "name": "system:kube-scheduler"},
        {"kind": "User", "name": "pat", "namespace": "ci"},
        {"kind": "Group", "name": "system:authenticated"},
        {"kind": "ServiceAccount", "name": "deployer"},
        {"kind": "ServiceAccount", "name": "a,b", "namespace": "ci"},
        "system:serviceaccount:ci",
        "system:serviceaccounts:ci",
    ],
    ids=str,
)
def test_a_malformed_owner_is_refused(written):
    with pytest.raises(ValueError, match="owners"):
        TenantSpec(owners=[written])


def test_an_address_that_is_said_to_be_a_group_draws_no_warning(repo):
    repo.set("serving", owners=[{"kind": "Group", "name": "ml@example.com"}, user("pat@example.com")])
    assert repo.findings("address-as-group") == []


def test_a_closed_dataset_is_reported_at_its_line_with_the_choices(repo):
    (finding,) = offer_all(repo).set("genomics", datasets=["imagenet", "scans"]).findings()
    assert repo.file("genomics").read_text().splitlines()[finding["line"] - 1].endswith("scans")
    assert "imagenet, speech" in finding["fix"]


def test_the_readme_and_the_report_name_every_way(shared, tmp_path):
    shared("report", "--output", tmp_path / "page.html")
    readme = (shared.output("publisher") / "README.md").read_text()
    for text in (readme, (tmp_path / "page.html").read_text()):
        for words in ("*.publisher.apps.example.com (TCP 8000)", "mlflow (TCP 5000)", "can read the dataset"):
            assert words in text
    assert "mlflow.mlflow.svc.cluster.local:5000" in readme


def test_a_retired_tenant_keeps_no_volume_and_no_viewer(repo):
    with_publishers(repo).set("publisher", state="retired").compiled()
    assert repo.objects("publisher", "PersistentVolume") == []
    assert repo.one("publisher", "RoleBinding", "sublet-viewers")["subjects"] == []


def test_a_tenant_cannot_forge_the_series_that_chargeback_reads(shared):
    (endpoint,) = shared.one("serving", "ServiceMonitor")["spec"]["endpoints"]
    (drop,) = endpoint["metricRelabelings"]
    rules = str([shared.objects(target, "PrometheusRule") for target in ("platform", "genomics")])
    read = set(re.findall(r"\b([A-Za-z]+[_:][\w:]+)\{", rules))
    assert drop["action"] == "drop"
    assert read
    assert [name for name in read if not re.fullmatch(drop["regex"], name)] == []


def test_validate_accepts_it_all(shared):
    findings = shared("validate", "--format", "json", "--upstream", shared.root).json["findings"]
    assert [finding for finding in findings if finding["code"] != "unchecked"] == []


NETWORK, VOLUMES, ROLES = (f"manifests/{name}.yaml" for name in ("network", "datasets", "rbac"))
# The tenant, its file, an edit, and what `validate` must say.
WIDER = [
    ("publisher", NETWORK, "port: 8000", "port: 9000", "traefik can reach publisher"),
    ("publisher", NETWORK, "port: 5000", "port: 5432", "publisher can reach mlflow"),
    ("publisher", NETWORK, "name: mlflow", "name: vault", "publisher can reach vault"),
    ("publisher", NETWORK, "name: traefik", "name: other", "opens the path with traefik"),
    ("exhibitor", NETWORK, "k8s-app: metrics-server", "k8s-app: any", "exhibitor can reach kube-system"),
    ("serving", NETWORK, "name: prometheus-agent", "name: grafana", "monitoring can reach serving"),
    ("publisher", VOLUMES, "Retain", "Delete", "persistentVolumeReclaimPolicy"),
    ("publisher", VOLUMES, "- ro\n", "- rw\n", "mountOptions"),
    ("publisher", VOLUMES, "volumeHandle: speech", "volumeHandle: scans", "with this csi"),
    ("publisher", VOLUMES, "sublet.publisher.speech", "sublet.publisher.scans", "outside its namespace"),
    ("publisher", VOLUMES, "sublet/dataset: speech", "other: speech", "can delete this claim"),
    ("publisher", ROLES, "- events\n  - pods\n", "- secrets\n  - pods\n", "secrets as a viewer"),
    ("serving", ROLES, "kind: Group\n  name: on-call", "kind: User\n  name: pat@example.com", "is no owner"),
    ("publisher", ROLES, "name: watcher", "name: other", "lets the ServiceAccount watcher in"),
    ("genomics", "values/vcluster.yaml", "  toHost:\n", "  toHost:\n    ingresses: {enabled: true}\n", "ingresses"),
]


@pytest.mark.parametrize(("tenant", "file", "old", "new", "words"), WIDER, ids=[case[-1] for case in WIDER])
def test_validate_reports_another_path_volume_or_role(shared, tenant, file, old, new, words):
    path = shared.output(tenant) / file
    written = path.read_text()
    assert old in written
    path.write_text(written.replace(old, new))
    try:
        assert words in shared("validate", "--upstream", shared.root).text
    finally:
        path.write_text(written)
