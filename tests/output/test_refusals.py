"""A program that asks for JSON or annotations gets them when the work is refused too."""

import pytest
from typer.main import get_command

from sublet.cli import app

ARGUMENTS = {"plan": ["--base", "HEAD"], "tenant show": ["serving"]}


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def test_every_format_option_is_one_that_refusals_follow():
    for name, command in commands(get_command(app)):
        assert all(option.name == "form" for option in command.params if "--format" in option.opts), name


@pytest.mark.parametrize("command", ["check", "compile", "validate", "capacity", "upgrade", "plan", "tenant show"])
def test_an_unreadable_inventory_gives_json(repo, command):
    repo.commit().replace("serving", "quota:", "qouta:")
    outcome = repo(*command.split(), *ARGUMENTS.get(command, []), "--format", "json")
    assert outcome.code == 1
    assert "unknown-key" in str(outcome.json)


def failing_component(repo):
    repo.write("components/ours/__init__.py", "def tenant(tenant):\n    raise ValueError('out of order')\n")
    return repo.replace("tier.namespace", "parameters:\n", "parameters:\n  components: [ours]\n")


def failing_input(repo):
    step = "{input_type: jinja2, input_paths: [notes.md], output_path: .}"
    repo.write("notes.md", "{% out of order")
    return repo.replace("tier.namespace", "parameters:\n", f"parameters:\n  kapitan: {{compile: [{step}]}}\n")


@pytest.mark.parametrize("failing", [failing_component, failing_input])
def test_a_failure_while_rendering_gives_json_and_annotations(repo, failing):
    outcome = failing(repo)("compile", "--format", "json")
    assert (outcome.code, outcome.json["errors"]) == (1, 1)
    (finding,) = outcome.json["findings"]
    assert finding["message"] in outcome.err

    outcome = repo("compile", "--format", "github")
    assert outcome.code == 1
    assert outcome.out.startswith(f"::error file={finding['path']},")
