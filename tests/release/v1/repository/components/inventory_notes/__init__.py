"""A platform team's own component. It imports all that the first release's built-in components imported."""

from sublet.component import KEEP, REPLACE, Cluster, Document, Embedded, Files, Inline, Tenant, markdown, owned, resource
from sublet.model import footprint, names, pod_defaults
from sublet.model.cluster_spec import Monitoring, Oidc, Scaleway
from sublet.model.cost import reserved_nodes
from sublet.model.names import DEDICATED, FRACTION, GPU, POOL_LABEL, QUEUE_LABEL, SCHEDULER
from sublet.model.network import METADATA, Network
from sublet.model.pod_defaults import ADMISSION, policy_spec
from sublet.model.pool import Grant, Pool
from sublet.model.quantity import GI, MI, bytes_text, cpu_text, plain
from sublet.model.release import Release
from sublet.model.terraform import backend


def tenant(tenant: Tenant) -> Files:
    cluster: Cluster = tenant.cluster
    grant: Grant = next(iter(tenant.grants.values()))
    defaults = policy_spec("'shop'", "''", "false", {})
    facts: Document = {
        "greeting": markdown(tenant.parameters["notes"]["greeting"]),
        "queue": names.tenant_queue(grant.pool.name, tenant.name),
        "grants": tenant.admission_facts[names.GRANTS],
        "guaranteed": plain(grant.guaranteed),
        "cpu": cpu_text(tenant.summed_limits["requests.cpu"]),
        "balancers": tenant.counted_limits["services.loadbalancers"],
        "dns": bytes_text(footprint.COREDNS.memory + GI - MI),
        "nodes": [str(share) for share in reserved_nodes(tenant).values()],
        "state": "example-state" in backend(cluster, "notes"),
        "mutates": [ADMISSION, pod_defaults.POD_CREATION["resources"], defaults["failurePolicy"]],
        "names": [DEDICATED, FRACTION, GPU, POOL_LABEL, QUEUE_LABEL, SCHEDULER, str(METADATA[0])],
        "types": [
            isinstance(cluster.monitoring, Monitoring),
            isinstance(cluster.spec.scaleway, Scaleway),
            isinstance(cluster.spec.access, Oidc),
            isinstance(cluster.network, Network),
            isinstance(grant.pool, Pool),
            isinstance(tenant.release, Release),
        ],
        "annotations": sorted(KEEP | REPLACE),
        "object": resource("v1", "ConfigMap", "example"),
    }
    data = {"facts.yaml": Embedded(facts)}
    return {
        "notes/facts.yaml": facts,
        "notes/copy.yaml": {"facts": Inline("notes/facts.yaml")},
        "manifests/notes.yaml": owned(tenant, "v1", "ConfigMap", "notes", tenant.namespace, data=data),
    }
