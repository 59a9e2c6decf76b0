"""What a platform's README says of a Kueue that Sublet does not install."""

import json
from collections.abc import Iterator

from sublet.model.cluster import Cluster
from sublet.schedulers.kueue.configuration import NEEDED


def earlier_queues() -> str:
    return (
        "Your earlier ClusterQueues go on handing out these nodes, and no guarantee can take GPUs back from them. "
        "Once a team uses its tenant's queues, give its old one `stopPolicy: Hold`, which lets running work finish."
    )


def requirements(cluster: Cluster) -> Iterator[str]:
    release = cluster.scheduler_release
    needs = [
        f"Version {release.chart.version} or later.",
        "`pod` among its `integrations.frameworks`, and a `managedJobsNamespaceSelector` that leaves no tenant out.",
        "No `waitForPodsReady`, and no `resources` that hide or rename GPUs, CPU or memory.",
        "No LocalQueue called `default` in the namespace of a tenant that is enforced.",
        "These settings in its configuration, which hold for your own queues too:",
    ]
    yield "## Check your Kueue"
    yield (
        f"Sublet adds a flavor, cohorts and queues for each GPU pool to the Kueue in `{release.namespace}`. It leaves "
        "your release and your queues alone. `sublet doctor` checks that this Kueue has:"
    )
    yield "\n".join(f"- {need}" for need in needs)
    yield "\n".join(["```yaml", *(f"{key}: {json.dumps(value)}" for key, value in NEEDED.items()), "```"])
