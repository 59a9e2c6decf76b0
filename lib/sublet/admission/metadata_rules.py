"""Rules on the labels and annotations that KAI reads, from a pod or else from the pod's topmost owner."""

from sublet.admission.policy import Rule, namespace_list
from sublet.model import names
from sublet.model.names import POOL_LABEL, QUEUE_LABEL

VARIABLES = {
    "labels": "variables.new.metadata.?labels.orValue({})",
    "annotations": "variables.new.metadata.?annotations.orValue({})",
    "oldLabels": "variables.old.metadata.?labels.orValue({})",
    "oldAnnotations": "variables.old.metadata.?annotations.orValue({})",
    # The keys that this request sets, changes or removes. Judging only these keeps a pod editable,
    # and deletable, after its tenant has lost the grant that admitted it.
    "touchedLabels": """variables.labels.filter(k, variables.created
        || !(k in variables.oldLabels) || variables.oldLabels[k] != variables.labels[k])
        + variables.oldLabels.filter(k, !(k in variables.labels))""",
    "touchedAnnotations": """variables.annotations.filter(k, variables.created
        || !(k in variables.oldAnnotations) || variables.oldAnnotations[k] != variables.annotations[k])
        + variables.oldAnnotations.filter(k, !(k in variables.annotations))""",
    "grants": namespace_list(names.GRANTS),
    "pools": "variables.grants.map(g, g.split('=')[0])",
    "classes": namespace_list(names.PRIORITY_CLASSES),
    "byKai": f"variables.user.startsWith('system:serviceaccount:{names.KAI_NAMESPACE}:')",
}
GRANTED = "'Granted: ' + (size(variables.grants) == 0 ? 'no GPUs' : variables.grants.join(', '))"

OWN_QUEUE = Rule(
    "queue",
    f"""variables.touchedLabels.all(k, !(k in variables.labels)
        || (k == '{QUEUE_LABEL}' ? variables.pools.exists(p, variables.labels[k] == p + '.' + variables.tenant)
        : k != '{POOL_LABEL}' || variables.labels[k] in variables.pools))""",
    f"use a pool of your own: label {POOL_LABEL}=<pool> and {QUEUE_LABEL}=<pool>.<tenant>.",
    GRANTED,
)
KAI_INTERNALS = Rule(
    "kai-internal",
    f"""variables.byKai || (
        variables.touchedLabels.all(k, !k.startsWith('runai-gpu-group')
            && (!k.startsWith('kai.scheduler/')
                || k in ['{QUEUE_LABEL}', '{POOL_LABEL}', 'kai.scheduler/preemptibility'])
            && (k != 'app' || variables.labels[?k].orValue('') != 'kai-resource-reservation'))
        && variables.touchedAnnotations.all(k, !(k in ['pod-group-name', 'received-resource-type'])
            && !k.startsWith('nvidia.com/mig-')
            && (!k.startsWith('kai.scheduler/')
                || k.startsWith('kai.scheduler/topology') || k == 'kai.scheduler/batch-min-member')))""",
    "KAI sets pod-group-name, received-resource-type, runai-gpu-group, nvidia.com/mig-* and most "
    "kai.scheduler/* keys itself; do not add, change or remove them.",
)
PRIORITY_LABELS = Rule(
    "priority",
    """variables.touchedLabels.all(k, !(k in variables.labels)
        || (k == 'priorityClassName' ? variables.labels[k] in variables.classes
        : k != 'kai.scheduler/preemptibility' || variables.labels[k] == 'preemptible'
            || variables.classes.exists(c, c in ['build', 'inference'])))""",
    "the labels priorityClassName and kai.scheduler/preemptibility must stay within the classes of your tier:",
    "variables.classes.join(', ')",
)
