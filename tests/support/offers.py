"""What a platform offers its tenants, for the `mixed` example."""

INGRESS = {"domain": "apps.example.com", "class": "traefik", "namespace": "traefik"}
GATEWAY = {"domain": "apps.example.com", "class": None, "gateway": "public", "namespace": "gateways"}
MLFLOW = {"namespace": "mlflow", "ports": [5000]}
SERVICES = {"mlflow": MLFLOW | {"self_service": True}, "vault": {"namespace": "vault", "ports": [8200]}}
DATASETS = {
    "imagenet": {"nfs": {"server": "nfs.invalid", "path": "/imagenet"}, "self_service": True},
    "scans": {"csi": {"driver": "csi.invalid", "handle": "scans"}, "tiers": ["namespace"]},
    "speech": {"csi": {"driver": "csi.invalid", "handle": "speech"}},
}


def offer_all(repo):
    return repo.set("platform", ingress=INGRESS, services=SERVICES, datasets=DATASETS)


def account(namespace, name="deployer"):
    return {"kind": "ServiceAccount", "namespace": namespace, "name": name}


def user(name):
    return {"kind": "User", "name": name}


def with_publishers(repo):
    """Adds a namespace and a vCluster that use all that is offered."""
    wishes = {
        "network": {"ingress_ports": [8000]},
        "services": ["mlflow"],
        "datasets": ["imagenet", "speech"],
        "viewers": ["auditors", user("kim@example.com"), account("ci", "watcher")],
    }
    for name, tier in (("publisher", "namespace"), ("exhibitor", "standard")):
        repo.add(name, tier, owners=[f"{name}-team", user("pat@example.com"), account("ci")], **wishes)
    return offer_all(repo)
