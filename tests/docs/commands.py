"""The command line's own tree, to hold the manual's commands to."""

from copy import copy

import typer.main

from sublet.cli import app

# Not the tree that the tests' commands share: parsed without its parent, a command forgets `-h` for good.
_ROOT = typer.main.get_command(copy(app))


def find(arguments):
    """The names that lead to a command or group, that command, and the arguments that are left."""
    command, names, rest = _ROOT, [], list(arguments)
    while rest and hasattr(command, "commands") and not rest[0].startswith("-"):
        assert rest[0] in command.commands, f"`sublet {' '.join([*names, rest[0]])}` is no command"
        names.append(rest.pop(0))
        command = command.commands[names[-1]]
    return " ".join(names), command, rest


def flags(command):
    context = command.make_context("sublet", [], resilient_parsing=True)
    return {flag for option in command.get_params(context) for flag in (*option.opts, *option.secondary_opts)}


def parse(arguments):
    """Raises if the command line would refuse them. Nothing runs."""
    name, command, rest = find(arguments)
    command.make_context(name, rest)


def with_json(command=_ROOT, names=()):
    """Wherever there is `--format`, `json` is one of its values."""
    for name, child in getattr(command, "commands", {}).items():
        yield from with_json(child, (*names, name))
    if "--format" in flags(command):
        yield " ".join(names)
