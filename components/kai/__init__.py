"""KAI Scheduler: its values, a shard for each GPU pool, and the tree of queues."""

from sublet.component import REPLACE, Cluster, Document, Files, Pool, Tenant, names, resource

from .queues import shared_queues, tenant_queues

SERVES = ("cluster.departments", "tenant.gpu")


def platform(cluster: Cluster) -> Files:
    files: Files = {
        "manifests/base/kai-scheduler.yaml": resource("v1", "Namespace", names.KAI_NAMESPACE),
        "values/kai-scheduler.yaml": cluster.kai.values(values(cluster)),
    }
    for pool in cluster.gpu_pools:
        # Flux would take `kustomization.yaml` for instructions.
        stem = "kustomization.pool" if pool.name == "kustomization" else pool.name
        files[f"manifests/queues/{stem}.yaml"] = [
            shard(pool),
            *topology(pool),
            *shared_queues(cluster, pool),
        ]
    return files


def tenant(tenant: Tenant) -> Files:
    return {"manifests/queues.yaml": tenant_queues(tenant)}


def values(cluster: Cluster) -> Document:
    return {
        "global": {
            "gpuSharing": "fractions" in cluster.modes,
            "blockNvidiaVisibleDevices": True,
            # KAI's operator makes this account too. The chart's copy would be deleted by every other upgrade.
            "resourceReservation": {"createServiceAccount": False},
        },
        # The default queues are unlimited, and any pod without a label would land in them.
        "defaultQueue": {"createDefaultQueue": False},
        # Render the Config as part of the release, where drift is seen, and not from a hook.
        "kaiConfig": {"render": True},
        "kaiConfigDeployer": {"enabled": False},
    }


def shard(pool: Pool) -> Document:
    spec = {"partitionLabelValue": pool.name, "placementStrategy": {"gpu": "binpack", "cpu": "binpack"}}
    return resource("kai.scheduler/v1", "SchedulingShard", pool.name, spec=spec)


def topology(pool: Pool) -> list[Document]:
    if not pool.spec.topology:
        return []
    # Its levels are immutable, so a change must replace it.
    spec = {"levels": [{"nodeLabel": label} for label in pool.spec.topology]}
    return [resource("kai.scheduler/v1alpha1", "Topology", pool.name, annotations=REPLACE, spec=spec)]
