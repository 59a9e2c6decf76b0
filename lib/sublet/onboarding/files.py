"""Where a tenant's file is, and writing it only if the inventory stays valid."""

from sublet.base.findings import Failure, Finding, Refused, errors, listing, shown, suggest
from sublet.inventory.layout import TARGETS, name_problem
from sublet.inventory.load import Fleet
from sublet.model.names import MAX_TENANT_NAME
from sublet.output.tree import write_file
from sublet.pipeline import examine


def _clusters(fleet: Fleet, cluster: str | None) -> list[str]:
    known = list(fleet.layout.clusters)
    if cluster is not None and cluster not in known:
        raise Failure(f"there is no cluster {shown(cluster)}; {suggest(cluster, known)}")
    return [cluster] if cluster else known


def _one(clusters: list[str]) -> str:
    if len(clusters) != 1:
        raise Failure(f"pass --cluster with one of: {listing(clusters)}" if clusters else "there is no cluster yet")
    return clusters[0]


def new_path(fleet: Fleet, cluster: str | None, name: str) -> str:
    if problem := name_problem(name, "tenant", MAX_TENANT_NAME):
        raise Failure("; ".join(problem))
    cluster = _one(_clusters(fleet, cluster))
    if path := fleet.layout.clusters[cluster].tenants.get(name):
        raise Failure(f"{path} exists already, so nothing was written; change it with `sublet tenant set`")
    return f"{TARGETS}/{cluster}/tenants/{name}.yml"


def existing_path(fleet: Fleet, cluster: str | None, name: str) -> str:
    tenants = {each: fleet.layout.clusters[each].tenants for each in _clusters(fleet, cluster)}
    homes = [each for each, its in tenants.items() if name in its]
    if not homes:
        raise Failure(
            f"there is no tenant {shown(name)}; {suggest(name, (n for its in tenants.values() for n in its))}"
        )
    return tenants[_one(homes)][name]


def cluster_of(path: str) -> str:
    return path.split("/")[2]


def save(before: Fleet, drafts: dict[str, bytes], replace: bool = False) -> list[Finding]:
    """Returns the drafts' warnings. Another file's earlier mistake does not stand in the way."""
    cluster = cluster_of(next(iter(drafts)))
    after = examine(before.root, cluster, drafts)
    known = {(each.code, each.place.path, each.message) for each in before.findings}
    caused = [
        each
        for each in after.findings
        if each.place.path in drafts or (each.code, each.place.path, each.message) not in known
    ]
    # Without its cluster or its tier, a draft was never checked.
    unchecked = drafts.keys() - {target.path for target in after.targets}
    if problems := errors(after.findings if unchecked else caused):
        raise Refused(*problems, outcome="Nothing was written.")
    for path, content in drafts.items():
        write_file(before.root / path, content, replace)
    return caused
