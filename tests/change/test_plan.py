import pytest

from sublet.base import git
from tests.support.offers import offer_all
from tests.support.programs import run
from tests.support.repo import EXISTING, Repo, contents


@pytest.fixture
def repo(repo):
    return repo.commit()


def platform(**settings):
    return lambda repo: repo.set("platform", **settings)


def pool(name, **settings):
    return platform(pools={name: settings})


def control_plane(**settings):
    return lambda repo: repo.set("genomics", control_plane=settings)


def vcluster(version):
    return platform(charts={"vcluster": {"version": version}})


DESTRUCTIVE = [
    ("remove-tenant", lambda repo: repo.file("serving").unlink(), "state: retired"),
    ("rename-tenant", lambda repo: repo.file("serving").rename(repo.file("inference")), "renamed to inference"),
    ("isolation", lambda repo: repo.replace("serving", "tier.namespace", "tier.standard"), "namespace to vcluster"),
    ("isolation", lambda repo: repo.set("tier.external", isolation="vnode"), "customer"),
    ("backing-store", control_plane(replicas=3), "sqlite to etcd"),
    ("control-plane-volume", control_plane(storage="20Gi"), "5Gi to 20Gi"),
    ("control-plane-volume", control_plane(storage_class="fast"), "fast"),
    ("vcluster-version", vcluster("0.38.0"), "customer, genomics, playground"),
    ("vcluster-version", vcluster("0.35.0"), "never go back"),
    ("replace-pool", pool("whole", type="L4-4-24G"), "Affected: genomics, serving"),
    ("replace-pool", pool("system", root_volume={"size": "100G"}), "drain"),
    (
        "remove-pool",
        lambda repo: repo.set("platform", pools={"mps": None}).set("serving", gpu={"mps": None}),
        "serving",
    ),
    ("mig-layout", pool("mig", sharing={"layout": {"1g.10gb": 3}}), "Affected: customer, genomics"),
    ("sharing-mode", pool("sliced", sharing={"mode": "mps"}), "Affected: playground"),
    ("sharing-mode", pool("sliced", sharing={"replicas": 8}), "Affected: playground"),
    ("replace-cluster", platform(network={"nodes": "172.16.8.0/22"}), "network.nodes"),
    ("replace-cluster", platform(network={"pods": "100.96.0.0/15"}), "network.pods"),
    ("replace-cluster", platform(network={"services": "10.48.0.0/20"}), "network.services"),
    ("replace-cluster", platform(scaleway={"zone": "pl-waw-2"}), "region"),
    ("replace-pools", platform(scaleway={"private_nodes": True}), "private nodes"),
    ("move-state", platform(scaleway={"state_bucket": "state"}), "migrate-state"),
    ("leave-terraform", platform(**EXISTING, gpu_operator={"managed": False}), "still pay"),
    ("kubernetes-version", platform(kubernetes="1.35"), "1.36 to 1.35"),
    ("move-gitops", platform(gitops={"engine": "argocd"}), "two engines"),
    ("policy-engine", platform(policy_engine="kyverno"), "unguarded"),
    (
        "remove-cluster",
        lambda repo: repo.file("platform").parent.rename(repo.root / "inventory/targets/other"),
        "fleet",
    ),
]


@pytest.mark.parametrize(("kind", "change", "words"), DESTRUCTIVE)
def test_a_destructive_change_fails_until_it_is_allowed(repo, kind, change, words):
    change(repo)
    outcome = repo.plan()
    assert outcome.out, outcome.err
    (found,) = outcome.json["destructive"]
    assert (outcome.code, found["id"].partition("/")[0]) == (1, kind)
    assert words in " ".join(found[key] for key in ("change", "lost", "safe_way"))
    assert f"--allow {found['id']}" in repo("plan", "--base", "HEAD").out
    assert repo.plan("--allow", found["id"]).code == 0


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("move-gpu-operator", {}, {"gpu_operator": {"namespace": "nvidia"}}),
        ("move-gpu-operator", {"gpu_operator": {"managed": False}}, {"gpu_operator": {"managed": True}}),
        ("policy-engine", {"policy_engine": "kyverno"}, {"policy_engine": "native"}),
        ("policy-engine", {"policy_engine": "kyverno"}, {"policy_engine_installed": True}),
        ("kubernetes-version", {"kubernetes": "1.34"}, {"kubernetes": "1.36"}),
        ("move-gitops", {"gitops": {"namespace": "gitops"}}, {"gitops": {"engine": "argocd"}}),
    ],
)
def test_a_destructive_change_to_an_existing_cluster(repo, kind, before, after):
    plan = repo.set("platform", **EXISTING, **before).commit().set("platform", **after).plan().json
    assert [each["id"].partition("/")[0] for each in plan["destructive"]] == [kind]


@pytest.mark.parametrize(("listed", "hazards"), [(["imagenet"], ["dataset-source"]), ([], [])])
def test_a_dataset_may_move_until_a_tenant_has_its_volume(repo, listed, hazards):
    offer_all(repo).set("serving", datasets=listed).commit().set("serving", datasets=["imagenet"])
    plan = repo.set("platform", datasets={"imagenet": {"nfs": {"path": "/v2"}}}).plan().json
    assert [each["code"] for each in plan["destructive"]] == hazards


def test_it_shows_a_dedicated_pool_and_a_new_tenants_control_plane(repo):
    repo.set("platform", pools={"sliced": {"dedicated_to": "playground"}, "system": {"dedicated_to": "genomics"}})
    (change,) = repo.add("big", control_plane={"storage": "10Ti"}).plan().json["clusters"]
    tenants = {each["name"]: each for each in change["tenants"]}
    assert tenants["playground"]["details"] == [{"key": "dedicated pools", "before": None, "after": "sliced"}]
    assert tenants["playground"]["cost"] == pytest.approx(1149.75 * 3 / 8, abs=0.02)
    assert {"key": "control_plane.storage", "before": None, "after": "10Ti"} in tenants["big"]["details"]
    assert "whole" in change["attention"][-1]


@pytest.mark.parametrize(
    "change",
    [
        pool("whole", nodes=3, max_nodes=6),
        pool("new", type="L4-1-24G", nodes=1),
        pool("mig", sharing={"layout": [{"1g.10gb": 4, "3g.40gb": 1}] * 2}),
        control_plane(storage="5120Mi", memory_limit="8Gi"),
        vcluster("0.37.2"),
        lambda repo: repo.file("serving").rename(repo.file("serving").with_suffix(".yaml")),
    ],
)
def test_a_safe_change_passes(repo, change):
    change(repo)
    assert repo.plan().json["destructive"] == []


def test_an_approval_counts_for_one_change_in_one_pull_request(repo):
    def blocked():
        return [each["id"] for each in repo.plan().json["destructive"] if not each["approved"]]

    control_plane(storage="20Gi")(repo)
    (grow,) = blocked()
    repo.write("approvals.yml", f"- {grow}\n")
    assert not blocked()
    control_plane(storage="30Gi")(repo)
    assert blocked()
    control_plane(storage="5Gi")(repo).commit()
    control_plane(storage="20Gi")(repo)
    assert blocked() == [grow]
    repo.write("approvals.yml", f"- {grow}\n- {grow}\n")
    assert not blocked()


def test_it_says_who_gains_what_and_touches_nothing(repo):
    repo.set("platform", pools={"whole": {"nodes": 3}}).add("vision", gpu={"whole": {"guaranteed": 1}})
    repo.set("playground", owners=["interns"], quota={"cpu": 10}, gpu={"sliced": {"guaranteed": 2}})
    repo.set("genomics", network={"allow_from": [{"tenant": "serving"}]})
    before = contents(repo.root)
    (change,) = repo.plan().json["clusters"]
    assert contents(repo.root) == before

    tenants = {each["name"]: each for each in change["tenants"]}
    assert {name: each["change"] for name, each in tenants.items()} == {
        "genomics": "changed",
        "playground": "changed",
        "vision": "added",
    }
    details = {(name, *each.values()) for name, tenant in tenants.items() for each in tenant["details"]}
    assert {
        ("playground", "owners", "engineers", None),
        ("playground", "owners", None, "interns"),
        ("playground", "quota.cpu", "8", "10"),
        ("genomics", "network.allow_from", None, "serving (every port)"),
        ("vision", "gpu.whole", None, "1 GPU guaranteed, up to 1"),
    } <= details
    assert change["headroom"]["whole"] == {"before": 0, "after": 1}
    assert change["headroom"]["sliced"] == {"before": 3, "after": 6}
    growth = change["cost"]["minimum"]["after"] - change["cost"]["minimum"]["before"]
    assert growth == pytest.approx(2 * tenants["vision"]["cost"], abs=0.02) == pytest.approx(1149.75, abs=0.02)
    assert {(each["tenant"], each["offer"]) for each in change["preemptible"]} == {
        ("genomics", "whole"),
        ("playground", "sliced"),
    }


def test_a_more_trusted_tier_is_called_out(repo):
    repo.replace("customer", "tier.external", "tier.standard")
    assert "customer becomes trusted" in repo.plan().json["clusters"][0]["attention"][0]


def test_what_another_compiler_rendered_is_shown_apart(repo):
    quota = repo.compiled().output("serving") / "manifests/namespace.yaml"
    repo.write(quota, quota.read_text() + "# as an earlier version wrote it\n").commit()
    plan = repo.set("genomics", quota={"cpu": 30}).compiled().plan().json
    assert plan["compiler_changes"] == [str(quota.relative_to(repo.root))]
    assert [each["name"] for each in plan["clusters"][0]["tenants"]] == ["genomics"]


def test_markdown_fits_a_comment_and_keeps_the_verdict(repo):
    repo.file("serving").unlink()
    for index in range(300):
        repo.add(f"team-{index}", "namespace", owners=[f"{index}-" + "\u00e9" * 400])
    text = repo("plan", "--base", "HEAD", "--format", "markdown").out
    assert len(text.encode()) < 65_536
    assert all(words in text for words in ("blocked", "300 added", "remove-tenant/fleet/serving", "more lines"))


def test_everything_is_new_on_the_first_commit(tmp_path):
    repo = Repo.create(tmp_path, "one-gpu")
    repo.git("init")
    before_any, first = repo.plan(), repo.commit()("plan", "--base", "HEAD^", "--format", "json")
    for outcome in (before_any, first):
        assert (outcome.code, [each["change"] for each in outcome.json["clusters"][0]["tenants"]]) == (0, ["added"] * 3)


def test_a_base_that_git_lacks_gets_advice(repo, tmp_path):
    run("git", "clone", "--depth=1", repo.commit().root.as_uri(), tmp_path / "shallow")
    assert "--unshallow" in Repo(tmp_path / "shallow", "fleet")("plan", "--base", "HEAD^").err
    assert "git fetch" in repo("plan", "--base", "origin/main").err


def test_a_base_that_no_longer_compiles_is_still_compared_where_it_can_be(repo):
    repo.set("serving", gpu={"whole": {"guaranteed": 4}}).commit().set("serving", gpu={"whole": {"guaranteed": 1}})
    plan = repo.plan().json
    assert (plan["passes"], plan["clusters"][0]["headroom"]["whole"]) == (True, {"before": -3, "after": 0})
    assert "no longer compiles" in plan["notes"][0]
    repo.replace("genomics", "96Gi", "96GB").commit().replace("genomics", "96GB", "96Gi")
    assert repo.plan().json["destructive"][0]["id"].startswith("unreadable-base/")


def test_what_is_staged_counts_only_as_the_working_tree_has_it(tmp_path):
    repo = Repo.create(tmp_path, "one-gpu")
    for name in ("restored", "staged", "edited", "deleted"):
        repo.write(name, "before\n")
    repo.commit()
    for name in ("restored", "staged", "withdrawn", "added"):
        repo.write(name, "after\n")
    repo.git("add", "--all")
    repo.write("restored", "before\n").write("edited", "after\n").write("untracked", "after\n")
    for name in ("withdrawn", "deleted"):
        (repo.root / name).unlink()
    assert git.changed_files(git.snapshot(repo.root, "HEAD")) == {"staged", "edited", "deleted", "added", "untracked"}


def test_a_platform_in_a_sub_folder_is_compared_with_that_folder(tmp_path):
    run("git", "init", tmp_path)
    repo = Repo.create(tmp_path / "infra/gpu", "one-gpu").compiled().commit()
    plan = repo.set("audio", state="suspended").plan().json
    assert ([each["name"] for each in plan["clusters"][0]["tenants"]], plan["compiler_changes"]) == (["audio"], [])


@pytest.mark.parametrize("needs_a_person", [False, True])
def test_the_upgrade_of_a_base_that_only_todays_checks_refuse_shows_compiler_changes(repo, needs_a_person):
    older = repo.compiled().output("genomics") / "README.md"
    older.write_text("As an earlier compiler wrote it\n")
    original = repo.file("serving").read_text()
    repo.set("serving", owners=["scaleway:cluster-read" if needs_a_person else "ann@example.org"]).stored().commit()
    if needs_a_person:
        repo.write(repo.file("serving"), original)
    assert repo("upgrade").code == 0
    plan = repo.compiled().plan().json
    codes = {entry["code"] for entry in plan["attention"]}
    assert ("compiler-change" in codes, "unexplained-output" in codes, plan["notes"]) == (True, False, [])
    repo.write("compiled/fleet/tenants/playground/README.md", "By hand\n")
    assert "unexplained-output" in {entry["code"] for entry in repo.plan().json["attention"]}


def test_a_tenant_that_comes_or_goes_explains_the_output_of_those_that_let_it_in(repo):
    repo.set("serving", network={"allow_from": [{"tenant": "lab"}]}).compiled().commit()
    assert repo.add("lab").compiled().plan().json["attention"] == []
    repo.set("lab", state="retired").compiled().commit().file("lab").unlink()
    assert repo.compiled().plan().json["attention"] == []
    repo.write("compiled/fleet/tenants/playground/README.md", "By hand\n")
    assert [entry["code"] for entry in repo.plan().json["attention"]] == ["unexplained-output"]
