"""What a compile does to `compiled/`."""

import gc
import shutil

import pytest
import yaml

from sublet.compiler.pipeline import accepted
from sublet.compiler.render import render
from tests.support.repo import EXISTING, OIDC, PROJECT, contents


def output(repo):
    return contents(repo.root / "compiled")


@pytest.mark.parametrize("engine", ["flux", "argocd"])
@pytest.mark.parametrize("policies", ["native", "kyverno", "gatekeeper"])
def test_adding_a_tenant_only_adds_files_and_removing_it_takes_them_away(repo, engine, policies):
    access = {"domain": "gpu.example.com", "namespace": "edge", "oidc": OIDC, "gateway": "edge"}
    before = output(repo.set("platform", gitops={"engine": engine}, policy_engine=policies, access=access).compiled())
    guests = {"allow_from": [{"tenant": "serving"}]}
    repo.add("late", department="science", gpu={"whole": {"guaranteed": 1}}, network=guests).compiled()
    assert before.items() < output(repo).items()
    assert all("late" in path for path in output(repo).keys() - before.keys())
    repo.file("late").unlink()
    assert output(repo.compiled()) == before
    assert not repo.output("late").exists()


def test_check_reports_missing_edited_and_orphaned_files_and_writes_nothing(repo):
    good = output(repo.compiled())
    (repo.output("serving") / "README.md").unlink()
    repo.write(repo.output("genomics") / "README.md", "Edited").write("compiled/old/platform/x.yaml", "a: b")
    damaged = output(repo)
    outcome = repo("compile", "--check", "--format", "json")
    found = {
        each["path"].split("/")[-2]: each["message"].split()[3]
        for each in outcome.json["findings"]
        if each["code"] == "outdated"
    }
    assert (outcome.code, found) == (1, {"serving": "missing", "genomics": "edited,", "platform": "orphaned:"})
    assert output(repo) == damaged
    assert output(repo.compiled()) == good


def test_unchanged_files_and_terraforms_own_are_left_alone(repo):
    theirs = [repo.compiled().output() / "terraform" / name for name in (".terraform/provider", ".terraform.lock.hcl")]
    for file in theirs:
        repo.write(file, "Terraform's")
    files = [*theirs, repo.output("serving") / "README.md"]
    before = [file.stat().st_mtime_ns for file in files]
    repo.set("genomics", description="Changed").compiled()
    assert [file.stat().st_mtime_ns for file in files] == before
    assert repo("compile", "--check").code == 0


def test_clusters_of_a_fleet_share_classes_and_nothing_else(repo):
    for example in ("one-gpu", "two-vclusters"):
        shutil.copytree(PROJECT / "examples" / example, repo.root / "inventory/targets", dirs_exist_ok=True)
    repo.write(
        "inventory/targets/paris/tenants/genomics.yml", "classes: [tier.standard]\nparameters: {tenant: {owners: [x]}}"
    )
    before = output(repo.compiled())
    assert len({content for path, content in before.items() if path.endswith("backend.tf")}) == 5

    repo.set("tier.standard", internet=False).replace("serving", "48Gi", "48GB")
    assert repo("compile", "--cluster", "paris").code == 0
    assert {path.split("/")[0] for path, content in output(repo).items() if before[path] != content} == {"paris"}
    assert output(repo).keys() == before.keys()
    assert "did you mean `paris`" in repo("compile", "--cluster", "pari").err


def test_switching_engine_changes_only_the_wiring(repo):
    flux = output(repo.set("platform", **EXISTING).compiled())
    argocd = output(repo.set("platform", gitops={"engine": "argocd"}).compiled())
    # Admission must know the engine's accounts.
    rules = "fleet/platform/manifests/policies/admission.yaml"
    assert flux.pop(rules).replace(b":flux-system:", b":argocd:") == argocd.pop(rules)
    for path, _ in flux.items() ^ argocd.items():
        assert {"gitops", "release", "bootstrap"} & set(path.split("/")) or path == "fleet/platform/README.md"


REUSING = """
NOTE = {"data": {}}

def tenant(tenant):
    NOTE["data"]["team"] = tenant.name
    return {"note.yaml": NOTE}
"""


def test_a_component_that_reuses_an_object_gives_each_tenant_its_own_values(repo):
    classes = yaml.safe_load(repo.file("tier.../tenant").read_text())
    classes["parameters"]["components"].append("note")
    repo.write(repo.file("tier.../tenant"), yaml.safe_dump(classes)).write("components/note/__init__.py", REUSING)
    notes = list(repo.compiled().root.glob("compiled/*/tenants/*/note.yaml"))
    assert len(notes) > 1
    assert [yaml.safe_load(note.read_text())["data"]["team"] for note in notes] == [note.parent.name for note in notes]


def test_rendering_leaves_nothing_for_the_collector_which_a_run_has_off(mixed):
    tenants = accepted(mixed.root).clusters["fleet"].tenants.values()
    gc.disable()
    try:
        assert all(render(mixed.root, each) for each in tenants)
        gc.collect()  # what importing the components left
        assert all(render(mixed.root, each) for each in tenants)
        assert gc.collect() == 0
    finally:
        gc.enable()
