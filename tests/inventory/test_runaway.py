"""Classes and references that would crash reclass, or keep it busy for ever."""

import pytest

from sublet.inventory.classes import resolve
from sublet.inventory.runaway import included


def add_class(repo, name, *classes):
    return repo.write(f"inventory/classes/{name}.yml", f"# A class\nclasses: {list(classes)}\n")


def with_parameters(repo, name, lines):
    return repo.replace(name, "parameters:\n", "parameters:\n" + "".join(f"  {line}\n" for line in lines))


def line_of(repo, found):
    return (repo.root / found["path"]).read_text().splitlines()[found["line"] - 1].strip()


@pytest.mark.parametrize(
    ("classes", "loop"),
    [
        ({"tenant": ["base", "tier.standard"]}, "tenant -> tier.standard -> tenant"),
        ({"tier/canary": ["tier.canary"]}, "tier.canary -> tier.canary"),
        ({"a/one": [".two"], "a/two": ["..a.one"]}, "a.one -> a.two -> a.one"),
        ({"a/b/init": [".b"]}, "a.b -> a.b"),
        ({"a": ["${missing::a}"]}, "a -> a"),
    ],
)
def test_a_loop_among_classes_is_named_once(repo, classes, loop):
    for name, includes in classes.items():
        add_class(repo, name, *includes)
    (found,) = repo.findings()
    assert (found["code"], found["message"].endswith(loop)) == ("inventory", True)
    assert line_of(repo, found).startswith("classes:")


def test_a_loop_through_a_reference_is_found_and_its_neighbour_works(repo):
    add_class(add_class(repo, "site/paris"), "site/any", "site.${site}")
    repo.replace("platform", "[platform]", "[platform, where, site.any]")
    assert not repo.write("inventory/classes/where.yml", "parameters: {site: paris}").findings()
    (found,) = repo.write("inventory/classes/where.yml", "parameters: {site: any}").findings()
    assert found["message"].endswith("site.any -> site.any")


def test_classes_are_followed_as_reclass_follows_them():
    written = {"a/one": [".two", "..top"], "a/two": ["top"], "top": [], "a/b/init": [".three"], "a/three": [".one"]}
    files = {name.removesuffix("/init").replace("/", "."): f"inventory/classes/{name}.yml" for name in written}
    classes = {
        path: {"classes": includes, "parameters": {"order": [path]}}
        for path, includes in zip(files.values(), written.values(), strict=True)
    }
    path, target = "inventory/targets/x/platform.yml", {"classes": [".a.b", "top"]}
    order = resolve(classes, {path: target})[path].parameters["order"]
    assert included(files, {**classes, path: target}, path) == list(dict.fromkeys(order))


def test_a_long_chain_of_classes_is_refused(repo):
    for index in range(150):
        add_class(repo, f"c{index}", f"c{index + 1}")
    add_class(repo, "c150").replace("platform", "[platform]", "[platform, c0]")
    assert {found["code"] for found in repo.findings()} == {"too-large"}


def growing(first, step):
    return [f"a0: {first}", "name: a", *(f"a{n + 1}: {step.replace('N', str(n))}" for n in range(11))]


RUNAWAYS = {
    "lists": growing("[x, x, x]", str(["${aN}"] * 9)),
    "texts": growing("xxxxxxxxxx", "${aN}" * 9),
    "empty texts": growing("''", "${aN}" * 9),
    "computed names": growing("x", "${${name}N}" * 9),
    "overrides": [f"~{line}" for line in growing("x", "${aN}" * 9)],
    "nested": ["a: " + "${" * 20_000 + "a" + "}" * 20_000],
    "deep": growing("x", "[" * 20 + "'${aN}'" + "]" * 20),
}


@pytest.mark.parametrize("name", ["platform", "tier.standard"])
@pytest.mark.parametrize("kind", RUNAWAYS)
def test_references_that_run_away_are_refused_at_their_line(repo, name, kind):
    (found,) = with_parameters(repo, name, RUNAWAYS[kind]).findings()
    assert (found["code"], repo.root / found["path"]) == ("too-large", repo.file(name))
    assert line_of(repo, found) in RUNAWAYS[kind]


def test_ordinary_references_work(repo):
    lines = ["sizes: {small: 3}", "size: small", "note: '" + "\\${x" * 200 + "'", *growing("x", "${aN}${aN}")]
    with_parameters(repo, "platform", lines).replace("platform", "nodes: 3", "nodes: '${sizes:${size}}'")
    assert not repo.findings()


@pytest.mark.parametrize("line", ["mine: {a: '${nothing}'}", "mine: ${mine}"])
@pytest.mark.parametrize("name", ["platform", "tier.external"])
def test_a_reference_that_leads_nowhere_is_reported_at_its_line(repo, name, line):
    (found,) = with_parameters(repo, name, [line]).findings()
    assert (found["code"], line_of(repo, found)) == ("inventory", line)


def test_a_constant_that_is_set_again_is_a_finding(repo):
    (found,) = with_parameters(repo, "platform", ["=mine: 1", "mine: 2"]).findings()
    assert (found["code"], line_of(repo, found)) == ("duplicate-key", "mine: 2")
    (found,) = repo.replace("platform", "  mine: 2", "  other: {<<: {=a: 1}, a: 2}").findings()
    assert (found["code"], "constant" in found["message"]) == ("inventory", True)


def test_an_empty_tier_is_blamed_and_not_its_tenant(repo):
    (found,) = repo.write(repo.file("tier.external"), "classes: [tenant]").findings()
    assert repo.root / found["path"] == repo.file("tier.external")
