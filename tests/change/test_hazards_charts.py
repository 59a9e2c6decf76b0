"""Charts that jump to a version which they cannot upgrade to, and settings that reload the GPU driver."""

import pytest

from sublet.change.hazards import charts
from sublet.change.hazards.charts import Move
from tests.cli.table import add, edit, nothing, platform, pool, steps
from tests.support.hazards import (
    ON_PREMISES,
    Says,
    affects,
    between,
    clusters,
    retire,
)

OWN_DRIVER = platform(host="own", catalog={"hosts": {"own": {"has_driver": True}}})
OLDER = {"version": "580.126.20"}
NO_GPUS = platform(pools=dict.fromkeys(("whole", "sliced", "mps", "parts", "mig", "reserved")))
ADDED = pool("added", type="L4-1-24G", nodes=1)


def version(chart, number):
    return platform(charts={chart: {"version": number}})


def values(**settings):
    return platform(charts={"gpu-operator": {"values": settings}})


def reloads(*phrases):
    return Says("gpu-driver/fleet", *phrases)


# The base, the change, and each of its hazards.
CASES = {
    "vCluster's next version": (version("vcluster", "0.35.0"), version("vcluster", "0.36.1")),
    "vCluster skips one, where there is a vCluster": (
        version("vcluster", "0.34.0"),
        steps(version("vcluster", "0.36.1"), add("lab")),
        Says("vcluster-version/fleet", affects("customer, genomics, playground")),
    ),
    "one tier skips one": (
        steps(version("vcluster", "0.35.0"), edit("tier.standard", vcluster={"version": "0.34.0"})),
        steps(version("vcluster", "0.36.1"), edit("tier.standard", vcluster=None)),
        Says("vcluster-version/fleet", "from 0.34.0", affects("genomics, playground")),
    ),
    "the scheduler skips one": (
        version("kai-scheduler", "v0.17.0"),
        version("kai-scheduler", "v0.19.0"),
        Says("chart-version/fleet/kai-scheduler"),
    ),
    "another's scheduler skips one": (
        steps(platform(kai={"managed": False}), version("kai-scheduler", "v0.17.0")),
        version("kai-scheduler", "v0.19.0"),
    ),
    "another chart's move reloads no driver": (
        steps(ON_PREMISES, version("kai-scheduler", "v0.18.0")),
        version("kai-scheduler", "v0.19.0"),
    ),
    "the operator's chart does, with the same driver": (
        steps(ON_PREMISES, values(driver=OLDER), version("gpu-operator", "v26.3.3")),
        version("gpu-operator", "v26.7.0"),
        reloads("chart from v26.3.3 to v26.7.0\n"),
    ),
    "another driver names the live tenants with GPUs": (
        steps(add("lab"), retire("customer")),
        values(driver=OLDER),
        reloads("to 580.126.20", affects("genomics, playground, serving")),
    ),
    "a tenant of a new pool has no work to lose": (
        nothing,
        steps(values(driver=OLDER), ADDED, add("lab", gpu={"added": {"guaranteed": 1}})),
        reloads(affects("customer, genomics, playground, serving")),
    ),
    "another driver comes with the first GPUs": (NO_GPUS, steps(values(driver=OLDER), ADDED)),
    "GPUDirect Storage": (nothing, values(gds={"enabled": True}), reloads("gds.enabled")),
    "GDRCopy": (nothing, values(gdrcopy={"enabled": True}), reloads("gdrcopy.enabled")),
    "a nested setting": (nothing, values(driver={"rdma": {"enabled": True}}), reloads("driver.rdma.enabled")),
    "a setting goes": (values(gds={"enabled": True}), platform(charts=None), reloads("from True to unset")),
    "a section that is no mapping": (nothing, values(gds=False)),
    "the upgrade policy": (nothing, values(driver={"upgradePolicy": {"autoUpgrade": False}})),
    "the pull policy": (nothing, values(driver={"imagePullPolicy": "Always"})),
    "the pull secrets": (nothing, values(driver={"imagePullSecrets": ["registry"]})),
    "the startup probe": (nothing, values(driver={"startupProbe": {"periodSeconds": 5}})),
    "the driver's resources": (nothing, values(driver={"resources": {"limits": {"cpu": 1}}})),
    "another of the operator's pods": (nothing, values(toolkit={"version": "v1.0.0"})),
    "the driver is enabled, as it was": (nothing, values(driver={"enabled": True})),
    "the driver is switched off": (nothing, values(driver={"enabled": False}), reloads()),
    "a version, where the host brings the driver": (steps(ON_PREMISES, OWN_DRIVER), values(driver=OLDER)),
    "the operator's driver is switched on there": (
        steps(ON_PREMISES, OWN_DRIVER),
        values(driver={"enabled": True}),
        reloads(),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_hazards(tmp_path, name):
    base, change, *expected = CASES[name]
    assert between(tmp_path, base, change) == expected


def test_approving_a_driver_upgrade_that_waits_for_a_cordon_approves_none_that_does_not(tmp_path):
    at_once = values(driver=OLDER | {"upgradePolicy": {"maxUnavailable": "100%"}})
    (waiting,) = between(tmp_path / "waits", ON_PREMISES, values(driver=OLDER))
    (sudden,) = between(tmp_path / "sudden", ON_PREMISES, at_once)
    assert waiting.change == sudden.change
    assert waiting.id != sudden.id


@pytest.mark.parametrize(
    ("chart", "before", "now", "is_safe"),
    [
        ("kyverno", "3.4.1", "3.4.2", True),
        ("kyverno", "3.4.2", "3.4.1", True),
        ("kyverno", "3.4.1", "3.5.7", True),
        ("kyverno", "3.4.1", "3.6.0", False),
        ("kyverno", "3.4.1", "3.3.9", False),
        ("kyverno", "3.4.1", "4.0.2", True),
        ("kyverno", "3.4.1", "4.1.0", False),
        ("kyverno", "3.4.1", "4.4.1", False),
        ("kyverno", "3.4.1", "4.5.0", False),
        ("kyverno", "3.4.1", "5.0.0", False),
        ("kyverno", "3.4.1", "3.0.0", False),
        ("kyverno", "v3.4.1-own.build", "3.5.0-own.build", True),
        ("kyverno", "latest", "3.5.0", False),
        ("gpu-operator", "v25.3.4", "v25.3.2", True),
        ("gpu-operator", "v25.3.4", "v25.10.0", True),
        ("gpu-operator", "v25.10.0", "v25.3.4", False),
        ("gpu-operator", "v25.10.0", "v26.3.0", True),
        ("gpu-operator", "v26.3.0", "v25.10.0", False),
        ("gpu-operator", "v24.9.0", "v26.3.0", False),
        ("gpu-operator", "v25.3.4-own.build", "v26.7.0-own.build", True),
        ("gpu-operator", "latest", "v26.7.0", False),
    ],
)
def test_how_far_a_chart_can_move(chart, before, now, is_safe):
    expected = [] if is_safe else [Says(f"chart-version/fleet/{chart}", f"from {before} to {now}")]
    assert list(charts.of_charts("fleet", [Move(chart, before, now, [])])) == expected


def test_the_version_that_was_applied_counts_over_the_bases_inventory(tmp_path):
    old, new = clusters(tmp_path, version("kai-scheduler", "v0.18.0"), version("kai-scheduler", "v0.19.0"))
    applied = {(None, "kai-scheduler"): "v0.17.0", ("genomics", "vcluster"): "0.1.0"}
    expected = [("kai-scheduler", "v0.17.0", []), ("vcluster", "0.1.0", ["genomics"])]
    for base in (old, None):
        assert [(move.chart, move.before, move.tenants) for move in charts.moves(base, new, applied)] == expected
    assert charts.moves(None, new, {}) == []
