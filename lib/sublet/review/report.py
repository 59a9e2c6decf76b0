"""The fleet as one HTML page, with no script and nothing to fetch."""

import os
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from sublet.accounts.ledger import ledger
from sublet.base.findings import Failure
from sublet.describe.tenant import in_force, own_settings, tier_settings
from sublet.describe.ways import ways
from sublet.inventory.load import Fleet
from sublet.model import mig, names
from sublet.model.cluster import Cluster
from sublet.model.pool import Grant, Pool
from sublet.review.capacity import Data, as_data
from sublet.spec.quantity import plain

_HEAD_BYTES = 4096


def _queue(name: str, grants: list[Grant], children: list[Data]) -> Data:
    return {"name": name, "grants": grants, "children": children}


def _queue_tree(cluster: Cluster, pool: Pool) -> Data:
    leaves: dict[str | None, list[Data]] = {}
    for tenant in cluster.live_tenants:
        if grants := [grant for grant in tenant.grants.values() if grant.pool is pool]:
            leaves.setdefault(tenant.department_on(pool), []).append(_queue(tenant.queue(pool), grants, []))
    departments = [
        _queue(names.department_queue(pool.name, name), here, leaves.get(name, []))
        for name, here in cluster.departments_on(pool).items()
    ]
    return _queue(names.root_queue(pool.name), pool.everything, departments + leaves.get(None, []))


def _neighbours(cluster: Cluster) -> list[Data]:
    """By pool, because a table of pairs would have 250,000 cells for 500 tenants."""
    rows = []
    for pool in cluster.pools.values():
        tenants = cluster.tenants_on(pool)
        if pool.shared_in_software:
            shared = f"nodes and GPUs ({pool.mode}: no isolation of faults)"
        else:
            shared = "nodes and GPUs (MIG: isolated in hardware)" if pool.mode == "mig" else "nodes only"
        rows.append({"pool": pool, "shared": shared if tenants[1:] else "nothing", "tenants": tenants})
    return rows


def _cluster(cluster: Cluster) -> Data:
    cards = {
        pool.name: [mig.place(pool.model, layout) for layout in pool.layouts]
        for pool in cluster.gpu_pools
        if pool.model and pool.mode == "mig"
    }
    return {
        "model": cluster,
        "capacity": as_data(cluster),
        "accounts": ledger(cluster),
        "cards": cards,
        "queues": [_queue_tree(cluster, pool) for pool in cluster.gpu_pools],
        "neighbours": _neighbours(cluster),
        "settings": {name: in_force(own_settings(tenant)) for name, tenant in cluster.tenants.items()},
        "ways": {name: ways(tenant) for name, tenant in cluster.tenants.items()},
        "tiers": {tenant.tier_name: in_force(tier_settings(tenant)) for tenant in cluster.tenants.values()},
    }


def replaceable(file: Path) -> Path:
    """A slip in the path must not cost a file that Sublet did not write. An empty one is no loss."""
    if file.is_file():
        with file.open("rb") as stream:
            start = stream.read(_HEAD_BYTES)
        if not start or (start.lstrip().startswith(b"<!doctype html>") and b"<title>Sublet report</title>" in start):
            return file
    if os.path.lexists(file):
        raise Failure(f"{file} is not a report of Sublet's, and is left as it is; choose another name, or remove it")
    return file


def page(fleet: Fleet) -> str:
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"plain": plain, "eur": "{:,.2f}".format}
    clusters = [_cluster(cluster) for cluster in fleet.clusters.values()]
    return environment.get_template("report.html.j2").render(clusters=clusters, warnings=fleet.findings)
