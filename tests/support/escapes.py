"""What a tenant may try on the host, and the rule that must stop it. Every policy engine faces this list."""

from copy import deepcopy

from sublet.model.release import merged

POOL, QUEUE, GPU = "kai.scheduler/node-pool", "kai.scheduler/queue", "nvidia.com/gpu"
DIGEST = "@sha256:" + "a" * 64


def with_every_tier(repo):
    """Adds to the `mixed` example a tenant for each tier setting and state that admission reads."""
    images = {"registries": ["registry.example.com/ml"], "require_digest": True}
    repo.add_tier("locked", images=images, priority_classes=["train"], pod_security="restricted", internet=False)
    repo.add_tier("sandboxed", isolation="vnode").add_tier("private", isolation="private-nodes")
    repo.set("platform", pools={"own-cpu": {"type": "PRO2-S", "nodes": 1, "dedicated_to": "apart"}})
    borrow = {"whole": {"limit": 1}}
    repo.add("audited", "locked", gpu=borrow).add("sandbox", "sandboxed", gpu=borrow).add("remote", "private")
    repo.add("apart", gpu=borrow, control_plane={"replicas": 3})
    repo.add(
        "choosy",
        "namespace",
        gpu={**borrow, "sliced": {"limit": 1}, "parts": {"limit": 1}, "mig/1g.10gb": {"limit": 1}},
    )
    return repo.add("paused", gpu=borrow, state="suspended").add("gone", gpu=borrow, state="retired")


def pod(container=None, labels=None, annotations=None, **spec):
    """A CPU pod that passes restricted Pod Security."""
    security = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    main = merged({"name": "main", "image": "example.invalid/app:1", "securityContext": security}, container or {})
    identity = {"runAsNonRoot": True, "runAsUser": 1000, "seccompProfile": {"type": "RuntimeDefault"}}
    metadata = {"name": "probe", "labels": labels or {}, "annotations": annotations or {}}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata,
        "spec": {"securityContext": identity, "containers": [main], **spec},
    }


def asks(resource=GPU, count=1):
    return {"resources": {"limits": {resource: str(count)}}}


def gpu_pod(tenant="genomics", pool="whole", container=None, labels=None, **rest):
    placement = {
        "schedulerName": "kai-scheduler",
        "nodeSelector": {POOL: pool},
        "tolerations": [{"key": GPU, "operator": "Equal", "value": pool, "effect": "NoSchedule"}],
    }
    queue = {key: value for key, value in {POOL: pool, QUEUE: f"{pool}.{tenant}", **(labels or {})}.items() if value}
    return pod(asks() if container is None else container, queue, **placement | rest)


def fraction_pod(tenant="playground", pool="parts", container=None, annotations=None, **rest):
    return gpu_pod(tenant, pool, container or {}, annotations={"gpu-fraction": "0.25", **(annotations or {})}, **rest)


def synced(tenant, original):
    """As the vCluster syncer writes a pod to the host."""
    result = deepcopy(original)
    result["metadata"]["labels"] |= {"vcluster.loft.sh/managed-by": tenant, "vcluster.loft.sh/namespace": "default"}
    result["metadata"]["annotations"] |= {
        "cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
        "vcluster.loft.sh/labels": "\n".join(
            f'{key}="{value}"' for key, value in original["metadata"]["labels"].items()
        ),
        "vcluster.loft.sh/object-kind": "/v1, Kind=Pod",
    }
    result["spec"] |= {
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "dnsPolicy": "None",
        "dnsConfig": {"nameservers": ["10.96.7.7"]},
        "hostAliases": [{"ip": "10.96.7.1", "hostnames": ["kubernetes.default.svc"]}],
        "priority": 0,
    }
    result["spec"]["containers"][0].setdefault("env", []).append(
        {"name": "KUBERNETES_SERVICE_HOST", "value": "10.96.7.1"}
    )
    waits = [
        {"key": f"node.kubernetes.io/{state}", "operator": "Exists", "effect": "NoExecute"}
        for state in ("not-ready", "unreachable")
    ]
    result["spec"]["tolerations"] = waits + result["spec"].get("tolerations", [])
    return result


def core_dns(tenant):
    container = {
        "image": "docker.io/coredns/coredns:1.12.1",
        "securityContext": {"capabilities": {"add": ["NET_BIND_SERVICE"]}},
    }
    return synced(tenant, pod(container, {"k8s-app": "vcluster-kube-dns"}))


def visible(**source):
    return {"env": [{"name": "NVIDIA_VISIBLE_DEVICES", **source}]}


def from_map(name):
    return visible(valueFrom={"configMapKeyRef": {"name": name, "key": "NVIDIA_VISIBLE_DEVICES"}})


def other(kind, api_version="v1", name="probe", labels=None, **body):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "labels": labels or {}}, **body}


def claim(**spec):
    return other(
        "PersistentVolumeClaim",
        spec={"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, **spec},
    )


def service(**spec):
    return other("Service", spec={"ports": [{"port": 80}], **spec})


def job(labels):
    return other("Job", "batch/v1", labels=labels, spec={"template": {"spec": pod(restartPolicy="Never")["spec"]}})


_KAI_MAP = {"runai/shared-gpu-configmap": "probe-abc1234-shared-gpu"}
_OWN_NODES = {
    "nodeSelector": {"sublet/dedicated": "apart"},
    "tolerations": [{"key": "sublet/dedicated", "value": "apart"}],
}
_INIT_GPU = [pod({"name": "init", **asks()})["spec"]["containers"][0]]

# Name: tenant, object.
ALLOWED = {
    "a CPU pod": ("genomics", pod()),
    "a synced CPU pod": ("customer", synced("customer", pod())),
    "a synced GPU pod": ("customer", synced("customer", gpu_pod("customer", "reserved"))),
    "a MIG slice": ("genomics", gpu_pod(pool="mig", container=asks("nvidia.com/mig-3g.40gb"))),
    "CoreDNS": ("customer", core_dns("customer")),
    "CoreDNS under image rules": ("audited", core_dns("audited")),
    "CoreDNS while suspended": ("paused", core_dns("paused")),
    "a GPU limit of zero": ("genomics", pod(asks(count=0))),
    "a class of the tier": ("genomics", gpu_pod(priorityClassName="inference")),
    "a topology request": ("genomics", gpu_pod(annotations={"kai.scheduler/topology": "whole"})),
    "KAI's blanked variable": ("genomics", pod(visible(value="void"))),
    "a fraction after KAI's webhook": (
        "playground",
        fraction_pod(container=from_map("probe-abc1234-shared-gpu-0"), annotations=_KAI_MAP, runtimeClassName="nvidia"),
    ),
    "an approved image": ("audited", pod({"image": f"registry.example.com/ml/app{DIGEST}"})),
    "own CPU nodes": ("apart", pod(**_OWN_NODES)),
    "a vNode pod": ("sandbox", pod(runtimeClassName="vnode")),
    "a claim": ("genomics", claim()),
    "a Service": ("genomics", service()),
    "a Job in the own queue": ("serving", job({QUEUE: "whole.serving"})),
}

# Name: tenant, object, rule.
DENIED = {
    "another's queue": ("genomics", gpu_pod(labels={QUEUE: "whole.serving"}), "queue"),
    "the root queue": ("genomics", gpu_pod(labels={QUEUE: "whole"}), "queue"),
    "no queue": ("genomics", gpu_pod(labels={QUEUE: None}), "queue"),
    "no pool": ("genomics", gpu_pod(labels={POOL: None}), "queue"),
    "another's pool": ("genomics", gpu_pod(pool="reserved"), "queue"),
    "a queue of another own pool": ("genomics", gpu_pod(labels={QUEUE: "mig.genomics"}), "queue"),
    "another's queue on the owner": ("serving", job({QUEUE: "whole.genomics"}), "queue"),
    "a GPU without KAI": ("genomics", gpu_pod(schedulerName="default-scheduler"), "scheduler"),
    "a GPU in an init container": ("genomics", pod(initContainers=_INIT_GPU), "scheduler"),
    "a slice without KAI": ("genomics", pod(asks("nvidia.com/mig-3g.40gb")), "scheduler"),
    "a fraction without KAI": ("playground", pod(annotations={"gpu-fraction": "0.5"}), "scheduler"),
    "a fraction of a whole GPU": ("genomics", fraction_pod("genomics", "whole"), "fraction"),
    "GPU memory on time slices": (
        "playground",
        gpu_pod("playground", "sliced", {}, annotations={"gpu-memory": "2000"}),
        "fraction",
    ),
    "a fraction that KAI rounds to nothing": (
        "playground",
        fraction_pod(annotations={"gpu-fraction": "0.001"}),
        "fraction",
    ),
    "a profile not granted": ("genomics", gpu_pod(pool="mig", container=asks("nvidia.com/mig-1g.10gb")), "resource"),
    "a renamed share": ("genomics", gpu_pod(container=asks("nvidia.com/gpu.shared")), "resource"),
    "two shares": ("playground", gpu_pod("playground", "sliced", asks(count=2)), "one-share"),
    "nodeName": ("genomics", pod(nodeName="gpu-1"), "node-name"),
    "another pool's nodes": ("genomics", gpu_pod(nodeSelector={POOL: "reserved"}), "node-selector"),
    "shared CPU nodes": ("apart", pod(), "node-selector"),
    "tolerating everything": ("genomics", gpu_pod(tolerations=[{"operator": "Exists"}]), "toleration"),
    "tolerating another pool": ("genomics", gpu_pod(tolerations=[{"key": GPU, "value": "reserved"}]), "toleration"),
    "squatting on GPU nodes": ("genomics", pod(tolerations=[{"key": GPU, "value": "whole"}]), "toleration"),
    "another's CPU nodes": ("genomics", pod(**_OWN_NODES), "toleration"),
    "all devices": ("genomics", pod(visible(value="all")), "visible-devices"),
    "devices from a ConfigMap": (
        "playground",
        fraction_pod(container=from_map("mine"), annotations=_KAI_MAP),
        "visible-devices",
    ),
    "KAI's ConfigMap": ("playground", other("ConfigMap", name="probe-abc1234-shared-gpu-0"), "visible-devices"),
    "NVIDIA's runtime": ("genomics", pod(runtimeClassName="nvidia"), "runtime-class"),
    "NVIDIA's CDI runtime": ("playground", fraction_pod(runtimeClassName="nvidia-cdi"), "runtime-class"),
    "leaving vNode": ("sandbox", pod(), "runtime-class"),
    "a CDI annotation": ("genomics", pod(annotations={"cdi.k8s.io/gpu": "nvidia.com/gpu=all"}), "cdi"),
    "an NRI annotation": ("genomics", pod(annotations={"nvidia.cdi.k8s.io/container.main": "all"}), "cdi"),
    "a resource claim": (
        "genomics",
        pod(resourceClaims=[{"name": "gpu", "resourceClaimName": "gpu"}]),
        "resource-claims",
    ),
    "another's pod group": ("genomics", gpu_pod(annotations={"pod-group-name": "theirs"}), "kai-internal"),
    "skipping the grouper": (
        "genomics",
        gpu_pod(annotations={"kai.scheduler/skip-podgrouper": "true"}),
        "kai-internal",
    ),
    "a GPU group": ("playground", fraction_pod(labels={"runai-gpu-group": "theirs"}), "kai-internal"),
    "posing as a reservation": ("genomics", gpu_pod(labels={"app": "kai-resource-reservation"}), "kai-internal"),
    "a Spark group": ("genomics", gpu_pod(labels={"spark-app-selector": "theirs"}), "kai-internal"),
    "a class above the tier": ("audited", gpu_pod("audited", priorityClassName="inference"), "priority"),
    "a class by label": ("audited", gpu_pod("audited", labels={"priorityClassName": "build"}), "priority"),
    "never being preempted": (
        "audited",
        gpu_pod("audited", labels={"kai.scheduler/preemptibility": "non-preemptible"}),
        "priority",
    ),
    "a system class": ("genomics", pod(priorityClassName="system-node-critical"), "priority"),
    "NFS from the node": (
        "genomics",
        pod(volumes=[{"name": "v", "nfs": {"server": "nfs.invalid", "path": "/"}}]),
        "volume",
    ),
    "another registry": ("audited", pod({"image": f"example.invalid/app{DIGEST}"}), "registry"),
    "a look-alike path": ("audited", pod({"image": f"registry.example.com/ml-evil/app{DIGEST}"}), "registry"),
    "a tag": ("audited", pod({"image": "registry.example.com/ml/app:1"}), "digest"),
    "starting while suspended": ("paused", pod(), "state"),
    "starting once retired": ("gone", core_dns("gone"), "state"),
    "an external IP": ("genomics", service(externalIPs=["192.0.2.1"]), "external-ips"),
    "naming a volume": ("genomics", claim(volumeName="theirs"), "host-volume"),
    "selecting a volume": ("genomics", claim(selector={"matchLabels": {"a": "b"}}), "host-volume"),
    "cloning a claim": ("genomics", claim(dataSource={"kind": "PersistentVolumeClaim", "name": "data"}), "data-source"),
}
