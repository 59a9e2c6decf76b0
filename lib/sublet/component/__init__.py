"""All that a component needs. Names here keep working in every later release; docs/extending.md explains each.

A component is a package under `components/` with one or both of:

    def platform(cluster: Cluster) -> Files
    def tenant(tenant: Tenant) -> Files

Both are pure. Paths are relative to the target's folder under `compiled/`.
"""

from sublet.accounts.cost import reserved_nodes
from sublet.admission import pod_defaults
from sublet.admission.other_rules import CLAIMS, CONFIG_MAPS, OWNERS, SERVICES
from sublet.admission.pod_defaults import ADMISSION, policy_spec
from sublet.admission.pod_rules import PODS
from sublet.admission.policy import TENANT, Policy, namespace_list, namespace_text
from sublet.component.objects import KEEP, REPLACE, Document, Embedded, Files, Inline, markdown, owned, resource
from sublet.component.terraform import backend
from sublet.describe.tenant import in_force, own_settings, tier_settings
from sublet.model import footprint, names
from sublet.model.cluster import Cluster
from sublet.model.network import METADATA, Network
from sublet.model.pool import Grant, Offer, Pool
from sublet.model.release import Release
from sublet.model.tenant import Tenant
from sublet.spec.cluster import Monitoring, Oidc, Scaleway
from sublet.spec.quantity import GI, MI, bytes_text, cpu_text, plain

__all__ = [
    "ADMISSION",
    "CLAIMS",
    "CONFIG_MAPS",
    "GI",
    "KEEP",
    "METADATA",
    "MI",
    "OWNERS",
    "PODS",
    "REPLACE",
    "SERVICES",
    "TENANT",
    "Cluster",
    "Document",
    "Embedded",
    "Files",
    "Grant",
    "Inline",
    "Monitoring",
    "Network",
    "Offer",
    "Oidc",
    "Policy",
    "Pool",
    "Release",
    "Scaleway",
    "Tenant",
    "backend",
    "bytes_text",
    "cpu_text",
    "footprint",
    "in_force",
    "markdown",
    "names",
    "namespace_list",
    "namespace_text",
    "own_settings",
    "owned",
    "plain",
    "pod_defaults",
    "policy_spec",
    "reserved_nodes",
    "resource",
    "tier_settings",
]
