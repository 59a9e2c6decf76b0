"""Changes after which the GPU Operator reloads the driver on every GPU node."""

from collections.abc import Iterator
from typing import Any

from sublet.change.hazards.charts import Move
from sublet.change.hazards.kind import Hazard, Kind, affected, differing, in_words
from sublet.describe.settings import flat
from sublet.model.cluster import Cluster

GPU_DRIVER = Kind("gpu-driver", "The GPU driver's version, settings or chart change, so every GPU node must reload it.")

DEFAULT_DRIVERS = {"v26.7.0": "595.91.07"}
"""The driver that each version of the chart installs."""
_IN_THE_DRIVERS_POD = ("driver", "gds", "gdrcopy")
# These are not in the digest by which the operator tells a reload from a restart of that pod.
_NO_RELOAD = ("upgradePolicy", "imagePullPolicy", "imagePullSecrets", "startupProbe", "resources")


def _settings(cluster: Cluster, chart_version: str) -> dict[str, Any]:
    """The settings that shape the driver. The chart's version always counts, since it sets the driver's manager."""
    override = cluster.spec.charts.get("gpu-operator")
    written = {
        ".".join(keys): value
        for keys, value in flat(override.values if override else {})
        if keys[0] in _IN_THE_DRIVERS_POD and len(keys) > 1 and keys[1] not in _NO_RELOAD
    }
    if written.pop("driver.enabled", not cluster.host.has_driver) is False:
        return {}
    return {"chart": chart_version, "driver.version": DEFAULT_DRIVERS.get(chart_version), **written}


def _waits_for_a_cordon(cluster: Cluster) -> bool:
    """Whether Sublet's upgrade policy holds: the operator and the driver are its own, and no override lifts it."""
    overrides = dict(flat(cluster.gpu_operator.values({})))
    most_unavailable = overrides.get(("driver", "upgradePolicy", "maxUnavailable"), "0%")
    keeps_its_driver = overrides.get(("driver", "enabled")) is not False
    return (
        cluster.installs_gpu_operator and not cluster.host.has_driver and keeps_its_driver and most_unavailable == "0%"
    )


def of_drivers(old: Cluster, new: Cluster, chart_moves: list[Move]) -> Iterator[Hazard]:
    pools = [pool for pool in new.gpu_pools if pool.name in old.pools]
    version = new.gpu_operator.chart.version
    # A newer Sublet's pin shows only as a move.
    earlier = next((move.before for move in chart_moves if move.chart == "gpu-operator"), version)
    before, after = _settings(old, earlier), _settings(new, version)
    facts = differing(**{key: (before.get(key), after.get(key)) for key in sorted(before | after)})
    if not (facts and pools):
        return
    users = (tenant.name for tenant in new.live_tenants if set(tenant.pools) & set(pools))
    change = f"{new.name}'s GPU Operator changes {in_words(facts)}"
    if _waits_for_a_cordon(new):
        when = "once it is cordoned or restarted"
        safe_way = "merge it, then drain one pool at a time under an outage: docs/how-to/platform/upgrade-the-driver.md"
    else:
        when = "as soon as this is applied"
        facts = {**facts, "at once": (False, True)}  # so that approving an upgrade which waits does not approve this
        safe_way = "tell the teams, and apply it once long jobs have saved their state"
    lost = (
        f"the driver is reloaded on each node of {', '.join(pool.name for pool in pools)}, {when}, which ends the GPU "
        f"work there. {affected(users)}"
    )
    yield GPU_DRIVER.of(new.name, facts, change, lost, safe_way)
