"""vCluster's real syncer, with a tenant's compiled values and the chart's RBAC, against a test API server.

Tests that use it are marked `live("vcluster")`. It differs from a real one in two ways: its Kubernetes is the test
server's version, and its store is an etcd beside it.
"""

import base64
import secrets
import shutil
from contextlib import contextmanager

import yaml

from tests.support import built, charts, host
from tests.support.controlplane import MUTATION, Api, self_signed
from tests.support.repo import load_all
from tests.support.sandbox import sandbox

_PROXY_PORT = 8443
_CERTIFICATE, _KEY = "/etc/tls.crt", "/etc/tls.key"
_ETCD = "127.0.0.1:2379"
# A second try, as in a pod: it ends if its API server recreates the `kubernetes` Service just as it replaces that.
_START = "/vcluster start --config=/etc/config.yaml"


@contextmanager
def vcluster(host_api, repo, tenant, folder):
    """Yields the `Api` of the tenant's cluster, as its admin. The tenant's own objects must be on the host already."""
    namespace = host.namespace(repo, tenant)
    objects = charts.vcluster(repo, tenant)
    host_api.apply([item for item in objects if item["kind"] not in ("StatefulSet", "Deployment")])
    config = _decoded(charts.find(objects, "Secret", f"vc-config-{tenant}"), "config.yaml")

    mounts = {f"/binaries/{name}": shutil.which(name) for name in ("etcd", "kube-apiserver", "kube-controller-manager")}
    with sandbox(folder, mounts | {"/vcluster": built.program("vcluster")}) as box:
        api = Api(folder, box.let_in(_PROXY_PORT), secrets.token_hex(16), route_to=box.let_out)
        syncer_token = host.account_token(host_api, namespace, f"vc-{tenant}")
        host_api.write_kubeconfig(box.root / "etc/kubeconfig", syncer_token, box.let_out(host_api.port))
        (box.root / "etc/tokens.csv").write_text(f"{api.token},admin,admin,system:masters\n")
        (box.root / "etc/config.yaml").write_text(yaml.safe_dump(_outside_a_pod(config)))
        _start_etcd(box)
        box.start(
            "vcluster",
            *("sh", "-c", f"{_START} || {_START}"),
            VCLUSTER_NAME=tenant,
            NAMESPACE=namespace,
            POD_NAME=f"{tenant}-0",
            KUBECONFIG="/etc/kubeconfig",
        )

        exported = box.until(lambda: host_api.get(f"/api/v1/namespaces/{namespace}/secrets/vc-{tenant}"))
        (folder / "tls.crt").write_bytes(base64.b64decode(exported["data"]["certificate-authority"]))
        api.write_kubeconfig(api.kubeconfig, api.token)
        box.until(lambda: api.get("/api/v1/namespaces/default/serviceaccounts/default"))
        box.until(lambda: _has_its_manifests(api, config))
        # The syncer holds every other pod back until DNS has an address on the host.
        box.until(lambda: host_api.get(f"/api/v1/namespaces/{namespace}/services/kube-dns-x-kube-system-x-{tenant}"))
        yield api


def host_pods(host_api, repo, tenant, namespace="default"):
    """The host's copies of the pods in one of the tenant's namespaces, by their names inside."""
    selector = f"vcluster.loft.sh/managed-by={tenant},vcluster.loft.sh/namespace={namespace}"
    pods = host_api.get(f"/api/v1/namespaces/{host.namespace(repo, tenant)}/pods?labelSelector={selector}")["items"]
    return {pod["metadata"]["annotations"]["vcluster.loft.sh/object-name"]: pod for pod in pods}


def sync_errors(api, name, namespace="default"):
    """What the tenant is told when the host refuses the object of this name."""
    selector = f"reason=SyncError,involvedObject.name={name}"
    events = api.get(f"/api/v1/namespaces/{namespace}/events?fieldSelector={selector}")["items"]
    return [event["message"] for event in events]


def _decoded(secret, key):
    return yaml.safe_load(base64.b64decode(secret["data"][key]))


def _outside_a_pod(config):
    config["telemetry"] = {"enabled": False}
    plane = config["controlPlane"]
    plane["proxy"]["bindAddress"] = "127.0.0.1"
    plane["statefulSet"]["highAvailability"]["replicas"] = 1
    tls = {"caFile": _CERTIFICATE, "certFile": _CERTIFICATE, "keyFile": _KEY}
    plane["backingStore"] = {"etcd": {"external": {"enabled": True, "endpoint": _ETCD, "tls": tls}}}
    plane["distro"]["k8s"]["apiServer"]["extraArgs"] += [*MUTATION, "--token-auth-file=/etc/tokens.csv"]
    # On a busy machine a missed lease would end the controller manager, and the syncer with it.
    plane["distro"]["k8s"]["controllerManager"]["extraArgs"] += ["--leader-elect=false"]
    deploy = config["experimental"]["deploy"]["vcluster"]
    deploy["manifests"] = yaml.safe_dump_all(host.served(load_all(deploy["manifests"])))
    return config


def _start_etcd(box):
    self_signed(box.root / "etc")
    box.start(
        "etcd",
        "/binaries/etcd",
        "--data-dir=/etcd",
        f"--listen-client-urls=https://{_ETCD}",
        f"--advertise-client-urls=https://{_ETCD}",
        f"--cert-file={_CERTIFICATE}",
        f"--key-file={_KEY}",
    )


def _has_its_manifests(api, config):
    manifests = config["experimental"]["deploy"]["vcluster"]["manifests"]
    return not manifests or api.kubectl("get", "-f", "-", input=manifests, check=False).returncode == 0
