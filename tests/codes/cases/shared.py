"""People, endpoints, services and datasets."""

from tests.codes.table import Finding, add, edit, platform, steps
from tests.support.offers import INGRESS, MLFLOW, account, offer_all
from tests.support.repo import OIDC

PUBLISHES = {"network": {"ingress_ports": [8000]}}
ACCESS = {"domain": "k8s.apps.example.com", "oidc": OIDC, "ingress_class": "nginx", "namespace": "nginx"}

CASES = [
    Finding("unknown-service", steps(offer_all, edit("serving", services=["mlflw"]))),
    Finding("unknown-dataset", edit("serving", datasets=["imagenet"])),
    Finding("closed-to-tier", steps(offer_all, edit("customer", services=["mlflow"]))),
    Finding("closed-to-tier", steps(offer_all, edit("genomics", datasets=["scans"]))),
    Finding("no-ingress", edit("serving", **PUBLISHES)),
    Finding("tenant-namespace", platform(services={"mlflow": MLFLOW | {"namespace": "tenant-serving"}})),
    Finding("tenant-namespace", platform(ingress=INGRESS | {"namespace": "vcluster-later"})),
    Finding("name-collision", steps(platform(ingress=INGRESS, access=ACCESS), add("k8s", **PUBLISHES))),
    Finding("name-taken", steps(platform(ingress=INGRESS | {"domain": "example.com"}), add("git", **PUBLISHES))),
    Finding("address-as-group", edit("serving", viewers=["pat@example.com"])),
    Finding("wide-group", edit("serving", owners=["scaleway:cluster-read"])),
    Finding("unsafe-subject", edit("serving", viewers=["scaleway:cluster-read"])),
    *(
        Finding("unsafe-subject", edit("genomics", owners=[account(namespace)]))
        for namespace in ("kube-system", "kai-scheduler", "flux-system", "tenant-serving", "vcluster-genomics")
    ),
]
