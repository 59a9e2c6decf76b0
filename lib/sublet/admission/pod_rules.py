"""What a pod in a tenant's namespace may be. Most of a pod is immutable, so most rules judge its creation."""

from sublet.admission.metadata_rules import GRANTED, KAI_INTERNALS, OWN_QUEUE, PRIORITY_LABELS, VARIABLES
from sublet.admission.policy import Policy, Rule, namespace_list
from sublet.model import names
from sublet.model.names import DEDICATED, FRACTION, GPU, POOL_LABEL, QUEUE_LABEL, SCHEDULER

_SHARED_GPU = "runai/shared-gpu-configmap"
_VISIBLE = "NVIDIA_VISIBLE_DEVICES"
_COREDNS_IMAGE, _HOSTS_IMAGE = "docker.io/coredns/coredns:", "mirror.gcr.io/library/alpine:"


def _containers(spec: str) -> str:
    return f"{spec}.containers + {spec}.?initContainers.orValue([]) + {spec}.?ephemeralContainers.orValue([])"


def _namespace_label(key: str) -> str:
    return f"string(dyn(namespaceObject).metadata.labels[?'{key}'].orValue(''))"


_VARIABLES = VARIABLES | {
    "spec": "variables.new.spec",
    "containers": _containers("variables.spec"),
    "oldContainers": _containers("variables.old.spec"),
    "isolation": _namespace_label(names.ISOLATION_LABEL),
    "state": _namespace_label(names.STATE_LABEL),
    "flags": namespace_list(names.FLAGS),
    "registries": namespace_list(names.REGISTRIES),
    "gpuLimits": """variables.containers.map(c, c.?resources.?limits.orValue({}))
        .filter(l, l.exists(k, k.startsWith('nvidia.com/') && string(l[k]) != '0'))""",
    "fraction": f"variables.annotations.exists(k, k.startsWith('{FRACTION}') || k == 'gpu-memory')",
    "gpu": "variables.fraction || size(variables.gpuLimits) > 0",
    "kai": f"variables.spec.?schedulerName.orValue('') == '{SCHEDULER}'",
    "pool": f"string(variables.labels[?'{POOL_LABEL}'].orValue(''))",
    "selector": "variables.spec.?nodeSelector.orValue({})",
    "runtime": "string(variables.spec.?runtimeClassName.orValue(''))",
    # The syncer gives every pod of the tenant's another service account and its own label.
    "controlPlane": f"""variables.isolation != 'namespace' && !('{names.SYNCED_LABEL}' in variables.labels)
        && variables.spec.?serviceAccountName.orValue('') == 'vc-' + variables.tenant""",
    "coreDns": f"""variables.isolation != 'namespace' && !variables.gpu
        && variables.containers.all(c, c.image.startsWith('{_COREDNS_IMAGE}'))""",
}

_SCHEDULING = (
    Rule(
        "state",
        """!variables.created || variables.state == 'active'
        || (variables.state == 'suspended' && (variables.controlPlane || variables.coreDns))""",
        "nothing new starts until `state: active` is back in the tenant's file. It is now",
        "variables.state",
    ),
    Rule(
        "node-name",
        "!variables.created || variables.spec.?nodeName.orValue('') == ''",
        "remove spec.nodeName; to pick a node, use a nodeSelector on kubernetes.io/hostname.",
    ),
    Rule(
        "scheduler",
        "!variables.created || !variables.gpu || variables.kai",
        f"a pod that uses a GPU needs schedulerName: {SCHEDULER}. Where defaults are filled in, the label "
        f"{POOL_LABEL}=<pool> is enough.",
        GRANTED,
    ),
    Rule(
        "queue",
        f"""!variables.created || !variables.kai || (variables.pool in variables.pools
            && variables.labels[?'{QUEUE_LABEL}'].orValue('') == variables.pool + '.' + variables.tenant)""",
        OWN_QUEUE.message,
        GRANTED,
    ),
    OWN_QUEUE,
    Rule(
        "fraction",
        f"""!variables.created || !variables.fraction || ((variables.pool + '={FRACTION}') in variables.grants
            && variables.annotations[?'{FRACTION}'].orValue('0.5').matches('^0?[.](0[1-9]|[1-9])[0-9]*$'))""",
        f"{FRACTION} (0.01 to 0.99) and gpu-memory work only on a fractions pool; elsewhere set a resource limit.",
        GRANTED,
    ),
    Rule(
        "resource",
        """!variables.created || variables.gpuLimits.all(l, l.all(k, !k.startsWith('nvidia.com/')
            || string(l[k]) == '0' || (variables.pool + '=' + k) in variables.grants))""",
        "ask for a resource that you are granted in this pool.",
        GRANTED,
    ),
    Rule(
        "one-share",
        f"""!variables.created || !(variables.pool in {namespace_list(names.SHARE_POOLS)})
        || variables.gpuLimits.all(l, string(l['{GPU}']) == '1')""",
        f"on a time-sliced or MPS pool, a container takes one share: write {GPU}: 1.",
    ),
    Rule(
        "node-selector",
        f"""!variables.created || (variables.gpu ? variables.selector[?'{POOL_LABEL}'].orValue('') == variables.pool
        : !('dedicated-cpu' in variables.flags)
            || variables.selector[?'{DEDICATED}'].orValue('') == variables.tenant)""",
        f"a GPU pod needs the nodeSelector {POOL_LABEL}=<its pool>; with CPU nodes of your own, "
        f"any other pod needs {DEDICATED}=<tenant>.",
    ),
    Rule(
        "toleration",
        # Some clouds add a toleration without a value for each GPU resource. The selector still binds that pod.
        f"""variables.spec.?tolerations.orValue([]).all(t,
            (!variables.created && t in variables.old.spec.?tolerations.orValue([]))
            || t.?key.orValue('').matches(
                '^node[.]kubernetes[.]io/(not-ready|unreachable|unschedulable|[a-z]+-pressure)$')
            || (t.?key.orValue('') == '{DEDICATED}' && t.?value.orValue('') == variables.tenant)
            || (t.?key.orValue('').startsWith('nvidia.com/') && variables.gpu
                && t.?value.orValue('') in ['', variables.pool]))""",
        f"remove this toleration. Only a pod that uses a GPU may tolerate {GPU}, and only for its own pool.",
    ),
    Rule(
        "frozen",
        f"""variables.created || (
        variables.touchedLabels.all(k, !(k in ['{QUEUE_LABEL}', '{POOL_LABEL}']))
        && variables.touchedAnnotations.all(k, !k.startsWith('{FRACTION}')
            && !(k in ['gpu-memory', '{_SHARED_GPU}'])))""",
        "a pod's queue, pool and GPU fraction cannot change; create a new pod.",
    ),
    KAI_INTERNALS,
    Rule(
        "kai-internal",
        f"""(!variables.kai || !('spark-app-selector' in variables.touchedLabels))
        && (!variables.created || !('{_SHARED_GPU}' in variables.annotations)
            || (variables.fraction && variables.annotations['{_SHARED_GPU}'].endsWith('-shared-gpu')))""",
        f"remove spark-app-selector and {_SHARED_GPU}; KAI names pod groups and ConfigMaps after them.",
    ),
    PRIORITY_LABELS,
    Rule(
        "priority",
        # The default scheduler would evict other tenants' control planes for a pod with a higher class.
        """!variables.created || variables.spec.?priorityClassName.orValue('') == ''
        || (variables.kai ? variables.spec.priorityClassName in variables.classes
            : variables.spec.?priority.orValue(1) <= 0)""",
        "only GPU pods may set priorityClassName, to one of:",
        "variables.classes.join(', ')",
    ),
)

_DEVICES = (
    Rule(
        "visible-devices",
        f"""variables.containers.all(c, c.?env.orValue([]).all(e, e.name != '{_VISIBLE}'
            || (has(e.valueFrom) ? variables.fraction && '{_SHARED_GPU}' in variables.annotations
                && e.valueFrom.?configMapKeyRef.?name.orValue('').matches('-shared-gpu-i?[0-9]+$')
                && e.valueFrom.configMapKeyRef.name.startsWith(variables.annotations['{_SHARED_GPU}'])
            : e.?value.orValue('') in ['void', 'none'])))""",
        f"remove {_VISIBLE}; the GPUs that a container asks for are visible without it.",
    ),
    Rule(
        "visible-devices",
        # KAI blanks the variable in a fraction's other containers, but not in ephemeral ones.
        f"""variables.runtime != 'nvidia' || variables.spec.?ephemeralContainers.orValue([]).all(c,
            c.?env.orValue([]).exists(e, e.name == '{_VISIBLE}' && e.?value.orValue('') == 'void'))""",
        f"to debug a pod that holds a GPU fraction, pass --env {_VISIBLE}=void.",
    ),
    Rule(
        "runtime-class",
        """!variables.created || (variables.isolation == 'vnode' && !variables.controlPlane
            ? variables.runtime == 'vnode'
            : variables.runtime == '' || (variables.runtime == 'nvidia' && variables.fraction))""",
        "remove runtimeClassName; GPU pods need none, and the platform sets it where one applies.",
    ),
    Rule(
        "cdi",
        "variables.touchedAnnotations.all(k, !k.matches('^([a-z0-9.-]+[.])?cdi[.]k8s[.]io/'))",
        "remove the cdi.k8s.io annotation, and ask for the device in resources.limits.",
    ),
    Rule(
        "resource-claims",
        "!variables.created || size(variables.spec.?resourceClaims.orValue([])) == 0",
        "remove resourceClaims, and ask for GPUs in resources.limits.",
    ),
    Rule(
        "volume",
        # The kubelet mounts these from the node's network, where no NetworkPolicy applies.
        """!variables.created || variables.spec.?volumes.orValue([]).all(v,
            !has(v.nfs) && !has(v.iscsi) && !has(v.rbd) && !has(v.cephfs) && !has(v.glusterfs) && !has(v.fc))""",
        "mount network storage through a PersistentVolumeClaim.",
    ),
)

_IMAGE_IS_EXEMPT = f"""variables.controlPlane || variables.coreDns || variables.containers.all(c,
    (!variables.created && variables.oldContainers.exists(o, o.name == c.name && o.image == c.image))
    || (variables.isolation != 'namespace' && c.name == 'vcluster-rewrite-hosts'
        && c.image.startsWith('{_HOSTS_IMAGE}'))"""
_IMAGES = (
    Rule(
        "registry",
        f"""size(variables.registries) == 0 || {_IMAGE_IS_EXEMPT}
        || variables.registries.exists(r, c.image.startsWith(r)))""",
        "write each image with its full name, starting with one of:",
        "variables.registries.join(', ')",
    ),
    Rule(
        "digest",
        f"""!('require-digest' in variables.flags) || {_IMAGE_IS_EXEMPT}
        || c.image.matches('@sha256:[0-9a-f]{{64}}$'))""",
        "pin each image, as in registry.example.com/app@sha256:<digest>.",
    ),
)

PODS = Policy(
    "pods",
    {"": {"pods": "Pod", "pods/ephemeralcontainers": "Pod"}},
    _VARIABLES,
    _SCHEDULING + _DEVICES + _IMAGES,
)
