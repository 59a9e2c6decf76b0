"""`plan`, `review` and `publish` skip what a change cannot touch, and end just as if they had skipped nothing."""

import ast
import random
import shutil
from pathlib import Path

import pytest

from sublet import proofs
from sublet.base import git
from sublet.compiler import build, receipts
from sublet.compiler.parts import Parts
from sublet.compiler.pipeline import accepted
from sublet.compiler.render import built_in
from sublet.forge import rework
from sublet.model.cluster import Cluster
from sublet.model.team import Team
from tests.support import busy_fleet
from tests.support.repo import Repo

MEMBER = [f"--member-of=team-{number:05}-owners" for number in range(15)]
QUIET = "compiled/site-001/tenants/team-00012"


@pytest.fixture(scope="module")
def started(tmp_path_factory, upstream):
    """Compiled, committed and published, with the receipts of that compile beside it."""
    top = tmp_path_factory.mktemp("short-way")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(top / "cache"))
        patch.setattr(receipts, "WORTH_KEEPING", 1)
        repo = busy_fleet.create(top / "platform").compiled().commit()
        assert repo("publish", "--branch", "rendered").code == 0
    return top


@pytest.fixture
def repo(started, tmp_path, monkeypatch, no_real_forge, upstream):
    monkeypatch.setenv("SUBLET_UPSTREAM", str(upstream))
    shutil.copytree(started, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(receipts, "WORTH_KEEPING", 1)
    return Repo(tmp_path / "platform", "site-000")


def verdicts(repo):
    """All that the three say of the last commit, and the output that is published for it."""
    tip, form = repo.git("rev-parse", "rendered"), ("--format", "json")
    plan = repo("plan", "--base", "HEAD^", *form)
    review = repo("review", "--base", "HEAD^", "--head", "HEAD", *MEMBER, *form)
    publish = repo("publish", "--branch", "rendered", *form)
    said = [(each.code, each.json | {"commit": None}, each.err) for each in (plan, review, publish)]
    output = repo.git("rev-parse", "rendered:compiled")
    repo.git("branch", "--force", "rendered", tip)
    return said, output


def agreed(repo):
    short = verdicts(repo)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Parts, "inputs", lambda parts, target: None)
        assert verdicts(repo) == short
    return short


def rendered_by(repo, *command):
    outputs, part_files = set(), build.part_files

    def noting(parts, targets, from_kapitan):
        outputs.update(target.output for target in targets)
        return part_files(parts, targets, from_kapitan)

    with pytest.MonkeyPatch.context() as patch:
        for module in (build, rework):
            patch.setattr(module, "part_files", noting)
        outcome = repo(*command)
    assert outcome.code == 0, outcome.text
    return {output.removeprefix("site-000/").removeprefix("tenants/") for output in outputs}


def test_only_what_a_change_touches_is_rendered(repo, tmp_path):
    shutil.copy(tmp_path / "cache/sublet/receipts", tmp_path / "of-the-base")
    repo.set("team-00000", quota={"cpu": 24}).compiled().commit()
    shutil.copy(tmp_path / "of-the-base", tmp_path / "cache/sublet/receipts")
    assert rendered_by(repo, "plan", "--base", "HEAD^") == set()
    assert rendered_by(repo, "review", "--base", "HEAD^", "--head", "HEAD", *MEMBER) == {"platform", "team-00000"}
    assert rendered_by(repo, "publish", "--branch", "rendered") == {"platform", "team-00000"}
    repo.add("fresh", network={"allow_from": [{"tenant": "team-00006"}]}).commit()
    assert rendered_by(repo, "publish", "--branch", "rendered") == {"platform", "fresh"}


def test_publishing_reads_no_untouched_tenants_output(repo, monkeypatch):
    read, read_blobs = set(), git.read_blobs
    monkeypatch.setattr(git, "read_blobs", lambda root, blobs: read.update(blobs) or read_blobs(root, blobs))
    assert repo.set("team-00000", quota={"cpu": 24}).commit()("publish", "--branch", "rendered").code == 0
    assert {path.split("/")[3] for path in read if path.startswith("compiled/site-000/tenants/")} == {"team-00000"}


def test_values_without_a_pinned_schema_are_counted_but_not_rendered_again(repo):
    repo.set("platform", charts={"vcluster": {"version": "0.36.99"}}).commit()
    assert repo("publish", "--branch", "rendered").code == 0
    (_, _, (_, _, warnings)), _ = agreed(repo.set("team-00002", quota={"cpu": 9}).commit())
    assert "6 x values for vcluster 0.36.99" in warnings
    assert "2 x values for kyverno" in warnings
    assert rendered_by(repo, "publish", "--branch", "rendered") == {"platform", "team-00002"}


def test_a_chart_that_another_compiler_published_is_what_the_upgrade_starts_from(repo):
    release = "compiled/site-001/tenants/team-00010/release/vcluster.yaml"
    version = accepted(repo.root).clusters["site-001"].vcluster.chart.version
    damage_the_branch(repo, lambda _: repo.write(release, (repo.root / release).read_text().replace(version, "0.1.0")))
    plan = repo.set("team-00000", quota={"cpu": 24}).commit()("publish", "--branch", "rendered", "--format=json").json
    assert [hazard["id"].partition("/")[0] for hazard in plan["plan"]["destructive"]] == ["vcluster-version"]


def edit_by_hand(repo):
    repo.write(f"{QUIET}/manifests/rbac.yaml", (repo.root / QUIET / "manifests/rbac.yaml").read_text() + "# ours\n")


DAMAGE = {
    "edited": edit_by_hand,
    "deleted": lambda repo: (repo.root / QUIET / "manifests/network.yaml").unlink(),
    "added": lambda repo: repo.write(f"{QUIET}/manifests/extra.yaml", "{}\n"),
    "unwired": lambda repo: (repo.root / "compiled/site-001/platform/gitops/tenants/team-00012.yaml").unlink(),
    "orphaned": lambda repo: repo.write("compiled/site-001/tenants/nobody/README.md", "Gone\n"),
}


def damage_the_branch(repo, damage):
    """As someone who amends the last publication, and so keeps its message."""
    repo.git("checkout", "--quiet", "rendered")
    damage(repo)
    repo.git("add", "--all")
    repo.git("commit", "--amend", "--no-edit")
    repo.git("checkout", "--quiet", "main")


@pytest.mark.parametrize("seed", range(5))
def test_both_ways_agree_on_random_changes(repo, seed):
    pick = random.Random(seed)
    edits = sorted(busy_fleet.EDITS)[seed::5]
    for name in sorted(edits, key=lambda name: name == "departure"):
        busy_fleet.EDITS[name](repo, pick)
    if pick.random() < 0.7:
        repo.compiled()
    (_, _, (_, published, _)), output = agreed(repo.commit())
    if published["plan"]["passes"]:
        assert output == repo.compiled().commit().git("rev-parse", "HEAD:compiled")


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_far_from_the_change_is_found(repo, damage):
    DAMAGE[damage](repo)
    damage_the_branch(repo.commit(), DAMAGE[damage])
    repo.set("team-00000", quota={"cpu": 24})
    assert repo("compile", "--cluster", "site-000").code == 0
    (_, (code, review, _), _), output = verdicts(repo.commit())
    assert (code, "output-differs" in [reason["code"] for reason in review["reasons"]]) == (1, True)
    assert output == repo.compiled().commit().git("rev-parse", "HEAD:compiled")


def test_a_stale_base_is_found(repo):
    changed = repo.set("team-00004", gpu={"l4": {"limit": 1}}).compiled().git("diff", "--name-only", "compiled")
    bystander = max({path.split("/")[3] for path in changed.split() if "/tenants/team-" in path} - {"team-00004"})
    repo.git("checkout", "--", f"compiled/site-000/tenants/{bystander}")
    repo.commit().set("team-00000", quota={"cpu": 24})
    (_, plan, _), _, _ = verdicts(repo.commit())[0]
    assert {path.split("/")[3] for path in plan["compiler_changes"]} == {bystander}


def test_another_compiler_trusts_nothing_of_the_last(repo, monkeypatch):
    network = built_in("network")
    monkeypatch.setattr(network, "tenant", lambda tenant, was=network.tenant: was(tenant) | {"NEW": "new\n"})
    monkeypatch.setattr(receipts, "this_compiler", lambda: b"a later one")
    (_, plan, _), _, (_, published, _) = verdicts(repo.commit())[0]
    assert len(plan["compiler_changes"]) == len(published["files"]) == 15


def test_a_repositorys_own_component_may_read_anything(repo):
    assert busy_fleet.with_own_component(repo).compiled().commit()("publish", "--branch", "rendered").code == 0
    (_, _, (_, published, _)), _ = agreed(repo.set("team-00000", quota={"cpu": 24}).commit())
    assert "compiled/site-000/tenants/team-00007/others.txt" in published["files"]
    assert repo("publish", "--branch", "rendered").code == 0
    busy_fleet.with_own_component(repo, "CPU").commit()
    assert f"{QUIET}/others.txt" in repo("publish", "--branch", "rendered", "--format", "json").json["files"]


def test_a_newcomer_can_overturn_the_proof_of_a_tenant_whose_files_stay(repo):
    repo.add_tier("keyed", vcluster={"values": {"platform": {"apiKey": {"namespace": "tenant-vault"}}}})
    assert repo.add("keyed", "keyed").commit()("publish", "--branch", "rendered").code == 0
    (_, _, (code, _, error)), _ = agreed(repo.add("vault", "namespace").commit())
    assert (code, "tenants/keyed/values/vcluster.yaml" in error) == (1, True)


def test_warnings_of_untouched_parts_are_given_again(repo, tmp_path, upstream, monkeypatch):
    monkeypatch.setenv("SUBLET_UPSTREAM", str(shutil.copytree(upstream, tmp_path / "upstream")))
    shutil.rmtree(tmp_path / "upstream/vcluster")
    repo.git("branch", "--delete", "--force", "rendered")
    assert repo("publish", "--branch", "rendered").code == 0
    (_, _, (_, _, warnings)), _ = agreed(repo.set("team-00002", quota={"cpu": 9}).commit())
    assert "9 x values for vcluster" in warnings
    assert repo("publish", "--branch", "rendered", "--strict").code == 1


def test_a_cache_that_is_damaged_or_cannot_be_written_only_costs_time(repo, tmp_path):
    (tmp_path / "cache/sublet/receipts").write_bytes(b"\xff" * 1001)
    assert len(rendered_by(repo, "plan", "--base", "HEAD")) == 17
    assert rendered_by(repo, "plan", "--base", "HEAD") == set()
    shutil.rmtree(tmp_path / "cache/sublet")
    (tmp_path / "cache/sublet").write_text("in the way")
    assert len(rendered_by(repo, "plan", "--base", "HEAD")) == 17


def test_proofs_ask_nothing_else_of_other_tenants():
    """If this fails, teach proofs/neighbours.py what the new question depends on."""
    across_tenants = {name for name in (*vars(Cluster), "tenants") if not name.startswith("_")} - set(dir(Team))
    asked = {
        (file.stem, node.attr)
        for file in Path(proofs.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Attribute) and node.attr in across_tenants and file.stem != "neighbours"
    }
    assert asked == {
        *(
            (file, "tenants")
            for file in ("__init__", "adoption", "backups", "idle", "reachability", "schemas", "tenancy")
        ),
        *((file, "by_namespace") for file in ("allowed_values", "own_policies", "reachability")),
        ("adoption", "audits"),
        ("tenancy", "people"),
    }
