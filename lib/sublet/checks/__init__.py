"""Checks over a whole cluster. Each is a pure function from the model to findings."""

from collections.abc import Collection
from datetime import date

from sublet.base.findings import Finding
from sublet.checks import (
    capacity,
    control_planes,
    hardware,
    mig,
    naming,
    network,
    references,
    tiers,
    versions,
    wiring,
)
from sublet.model.cluster import Cluster


def run(cluster: Cluster, today: date, changed: Collection[str] = ()) -> list[Finding]:
    """A finding that several tenants cause together is placed in one of the `changed` files, if it can be."""
    findings = [
        *naming.check(cluster),
        *hardware.check(cluster),
        *versions.check(cluster, today),
        *network.check(cluster),
        *tiers.check(cluster),
        *wiring.check(cluster),
    ]
    layouts = list(mig.check_layouts(cluster))
    # A pool whose layout is wrong has no meaningful capacity; what follows from that is noise.
    sound = not layouts
    findings += [*layouts, *references.check(cluster, profiles_known=sound), *control_planes.check(cluster)]
    if sound:
        findings += [*capacity.check(cluster, changed), *mig.check_sharing(cluster)]
    return findings
