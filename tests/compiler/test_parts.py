"""A part whose inputs are the same has the same files. All that skips rendering rests on this."""

import random
import shutil

import pytest

from sublet import bundled
from sublet.base.findings import errors
from sublet.compiler import receipts
from sublet.compiler.build import part_files, target_files
from sublet.compiler.parts import Parts
from sublet.compiler.pipeline import accepted, examine
from tests.support import busy_fleet


def parts_of(repo, like=None):
    """Each part's inputs and files, or None if `check` fails."""
    parts = Parts(examine(repo.root, "site-000", like=like))
    if errors(parts.fleet.findings):
        return None, like
    rendered = part_files(parts, parts.fleet.targets, {})
    return {each.output: (parts.inputs(each), files) for each, files in rendered}, parts.fleet


def test_the_parts_are_the_whole_output_and_each_file_leads_back_to_its_own(repo):
    parts = Parts(accepted(repo.add("kustomization").root))
    by_part = {target.output: files for target, files in part_files(parts, parts.fleet.targets, {})}
    whole = {
        f"compiled/{target.output}/{path}": content
        for target, files in target_files(parts.fleet, parts.fleet.targets, {})
        for path, content in files.items()
    }
    assert parts.grouped(whole) == by_part


@pytest.mark.parametrize("edit", busy_fleet.EDITS)
def test_the_same_inputs_give_the_same_files(tmp_path, edit):
    repo, pick = busy_fleet.create(tmp_path), random.Random(edit)
    before, fleet = parts_of(repo)
    seen, compared = dict(before.values()), 0
    for name in (edit, *pick.sample(sorted(busy_fleet.OF_A_TENANT.keys() - {"departure"}), 3)):
        if name in ("quota", "owners") and not repo.file("team-00005").exists():
            continue
        busy_fleet.EDITS[name](repo, pick)
        after, fleet = parts_of(repo, fleet)
        assert after, name
        for output, (inputs, files) in after.items():
            compared += inputs in seen
            assert seen.setdefault(inputs, files) == files, f"{output} after {name}"
    assert compared


@pytest.mark.parametrize(
    ("edit", "bystander"),
    [("department", 1), ("outage", 5), ("loan", 2), ("booking", 2), ("arrival", 6), ("departure", 6)],
)
def test_these_edits_do_reach_a_tenant_whose_file_stays(tmp_path, edit, bystander):
    repo, output = busy_fleet.create(tmp_path), f"site-000/tenants/team-0000{bystander}"
    before, _ = parts_of(repo)
    busy_fleet.EDITS[edit](repo, random.Random(1))
    after, _ = parts_of(repo)
    assert before[output][1] != after[output][1]


def test_a_built_in_component_cannot_see_other_tenants(mixed):
    cluster = accepted(mixed.root).clusters[mixed.cluster]
    assert cluster.queue_tree.shared is not None and cluster.live_tenants
    tenant = cluster.tenants["genomics"].apart
    assert tenant.grants == cluster.tenants["genomics"].grants
    for look in (
        lambda: list(tenant.cluster.tenants),
        lambda: "serving" in tenant.cluster.tenants,
        lambda: bool(tenant.cluster.tenants),
        lambda: tenant.cluster.live_tenants,
        lambda: tenant.cluster.loans.agreed,
        lambda: tenant.holding.tree.lowered_limits,
    ):
        with pytest.raises(TypeError, match="from_others"):
            look()


def test_every_file_of_the_compiler_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(bundled, "COMPONENTS", shutil.copytree(bundled.COMPONENTS, tmp_path / "components"))
    digest = receipts.this_compiler.__wrapped__
    assert digest() == receipts.this_compiler()
    with (tmp_path / "components/idle/stop.sh").open("a") as script:
        script.write("\n")
    edited = digest()
    (tmp_path / "pydantic-9.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert len({receipts.this_compiler(), edited, digest()}) == 3
