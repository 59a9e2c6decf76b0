"""With `compiled/` committed, the merge bot leaves to the pipeline only what a pull request does not touch."""

import pytest

from sublet.compiler import build
from tests.cli.table import steps, write
from tests.forge.runners import RAISE, merge
from tests.support.forges import hosting
from tests.support.repo import Repo
from tests.support.self_service import platform

ROUTINE = steps(RAISE, Repo.compiled)


@pytest.fixture
def forge(tmp_path, monkeypatch):
    with hosting("github", platform(tmp_path / "author").compiled().commit(), tmp_path / "forge") as forge:
        for variable in forge.variables.items():
            monkeypatch.setenv(*variable)
        yield forge


def damage(tenant):
    return write(f"compiled/lab/tenants/{tenant}/manifests/rbac.yaml", "{}\n")


def test_a_fresh_runner_renders_only_what_the_pull_request_touches(forge, monkeypatch):
    pull, rendered, part_files = forge.propose("vera", ROUTINE), set(), build.part_files

    def noting(parts, targets, from_kapitan):
        rendered.update(target.name for target in targets)
        return part_files(parts, targets, from_kapitan)

    monkeypatch.setattr(build, "part_files", noting)
    merge(forge)
    assert (pull.merged, rendered) == (True, {"lab", "vision"})


@pytest.mark.parametrize("change", [RAISE, steps(ROUTINE, damage("vision")), steps(ROUTINE, damage("legacy"))])
def test_a_pipeline_that_passes_vouches_for_nothing_that_the_pull_request_touches(forge, change):
    forge.propose("vera", change)
    assert "output-differs" in merge(forge)["1"]


def test_nor_for_the_bases_version_of_what_it_touches(forge):
    forge.squash(forge.propose("sam", damage("vision")))
    forge.propose("vera", ROUTINE)
    assert merge(forge)["2"] == "needs a reviewer: attention"


def test_nor_for_what_the_base_has_gained_since(forge):
    forge.propose("vera", ROUTINE)
    forge.squash(forge.propose("sam", damage("legacy")))
    assert "output-differs" in merge(forge)["1"]


def test_a_pull_request_that_changes_the_pipeline_vouches_for_no_other(forge):
    behind = forge.propose("vera", ROUTINE)
    forge.squash(forge.propose("sam", damage("legacy")))
    forge.propose("sam", write(".github/workflows/sublet.yml", "{}"))
    forge.pulls[4] = forge.pulls.pop(1)
    behind.number = 4
    forge.origin.git("update-ref", forge.REF.format(4), behind.head)
    said = merge(forge)
    assert list(said) == ["3", "4"]
    assert "output-differs" in said["4"]
