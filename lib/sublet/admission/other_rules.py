"""Rules for what a tenant can put on the host besides pods."""

from sublet.admission.metadata_rules import KAI_INTERNALS, OWN_QUEUE, PRIORITY_LABELS, VARIABLES
from sublet.admission.policy import Policy, Rule

# KAI takes a pod's queue and priority from its topmost owner first, and can read all of these.
OWNERS = Policy(
    "owners",
    {
        "": {"configmaps": "ConfigMap"},
        "apps": {"deployments": "Deployment", "replicasets": "ReplicaSet", "statefulsets": "StatefulSet"},
        "batch": {"cronjobs": "CronJob", "jobs": "Job"},
    },
    VARIABLES,
    (OWN_QUEUE, KAI_INTERNALS, PRIORITY_LABELS),
)

SERVICES = Policy(
    "services",
    {"": {"services": "Service"}},
    {},
    (
        Rule(
            "external-ips",
            "size(variables.new.spec.?externalIPs.orValue([])) == 0",
            "remove spec.externalIPs, which would capture other pods' traffic to those addresses.",
        ),
    ),
)

CLAIMS = Policy(
    "claims",
    {"": {"persistentvolumeclaims": "PersistentVolumeClaim"}},
    {"volume": "variables.new.spec.?volumeName.orValue('')"},
    (
        Rule(
            "host-volume",
            """variables.created ? variables.volume == '' && !has(variables.new.spec.selector)
            : variables.byPlatform || variables.volume == variables.old.spec.?volumeName.orValue('')""",
            "remove volumeName and selector; give a size and a storage class, and a volume is made for you.",
        ),
        Rule(
            "data-source",
            "!variables.created || (!has(variables.new.spec.dataSource) && !has(variables.new.spec.dataSourceRef))",
            "remove dataSource and dataSourceRef; copy the data with a Job.",
        ),
    ),
)

CONFIG_MAPS = Policy(
    "gpu-configmaps",
    {"": {"configmaps": "ConfigMap"}},
    {},
    (
        Rule(
            "visible-devices",
            """variables.byPlatform
            || !variables.new.metadata.?name.orValue('').matches('-shared-gpu-i?[0-9]+(-evar)?$')""",
            "KAI tells a fraction its GPU in the ConfigMaps named *-shared-gpu-*; pick another name.",
        ),
    ),
)
