"""Files as editors, operating systems and people leave them."""

import shutil

import pytest

from tests.support.repo import contents

FORMS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "leading dashes": lambda text: f"---\n{text}".encode(),
    "trailing dashes": lambda text: f"{text}---\n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n\n").encode(),
    "quoted numbers": lambda text: (
        text.replace("nodes: 2", 'nodes: "2"').replace(": 2}", ": '2'}").replace("5432", '"5432"').encode()
    ),
    "bare numbers": lambda text: (
        text.replace('"1200"', "1200").replace('"1.36"', "1.36").replace(": 2}", ": 2.0}").encode()
    ),
    "other units": lambda text: text.replace("96Gi", "98304Mi").replace("cpu: 24", "cpu: 24000m").encode(),
    "anchors": lambda text: (
        text.replace("whole: {guaranteed: 2,", "whole: {<<: &two {guaranteed: 2},")
        .replace("  mig/3g.40gb: {guaranteed: 2}", "  mig/3g.40gb: *two")
        .encode()
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_output_is_that_of_the_clean_files(repo, mixed, form):
    for file in (repo.root / "inventory").rglob("*.yml"):
        file.write_bytes(FORMS[form](file.read_text()))
    assert contents(repo.compiled().root / "compiled") == contents(mixed.root / "compiled")


def test_either_extension_gives_the_same_output(repo, mixed):
    for file in list((repo.root / "inventory").rglob("*.yml")):
        file.rename(file.with_suffix(".yaml"))
    assert contents(repo.compiled().root / "compiled") == contents(mixed.root / "compiled")


def test_accents_are_the_same_however_they_are_composed(repo):
    repo.replace("genomics", "Variant calling", "Ge\u0301nomique").compiled()
    assert repo.one("genomics", "Namespace")["metadata"]["annotations"]["sublet/description"] == "G\u00e9nomique"


def test_a_leading_zero_is_kept(repo):
    repo.replace("genomics", '"1200"', "0012").compiled()
    assert repo.one("genomics", "Namespace")["metadata"]["annotations"]["sublet/cost-center"] == "0012"


def test_another_encoding_is_named_as_the_cause(repo):
    repo.file("genomics").write_bytes(
        repo.file("genomics").read_text().replace("Variant", "Vari\u00e9t\u00e9").encode("cp1252")
    )
    (found,) = repo.findings()
    assert (found["line"], "UTF-8" in found["fix"]) == (6, True)


def test_clutter_does_no_harm(repo, mixed):
    folder = repo.file("genomics").parent
    for name in (
        "README.md",
        ".DS_Store",
        "._genomics.yml",
        "genomics.yml~",
        "genomics.yml.bak",
        ".genomics.yml.swp",
        "../.gitkeep",
    ):
        shutil.copy(repo.file("genomics"), folder / name)
    (folder / ".#genomics.yml").symlink_to("someone@somewhere.1")
    assert contents(repo.compiled().root / "compiled") == contents(mixed.root / "compiled")


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("targets/fleet/late.yml", "misplaced"),
        ("targets/late.yml", "misplaced"),
        ("late.yml", "misplaced"),
        ("targets/fleet/tenant/late.yml", "misplaced"),
        ("targets/fleet/tenants/team/late.yml", "misplaced"),
        ("targets/fleet/tenants/late", "misplaced"),
        ("targets/fleet/tenants/late.YML", "misplaced"),
        ("targets/fleet/tenants/late.yml.txt", "misplaced"),
        ("targets/flet/tenants/late.yml", "no-platform"),
        ("targets/fleet/tenants/serving.yaml", "duplicate-file"),
        ("classes/late.yml", "unused-class"),
    ],
)
def test_a_tenant_in_the_wrong_place_is_never_ignored(repo, path, code):
    assert repo.write(f"inventory/{path}", repo.file("serving").read_text()).findings(code)
