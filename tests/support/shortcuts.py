"""Remembers pure work that a command does once, and that thousands of commands in one process would repeat.

Commands that a test starts as processes take none of these shortcuts.
"""

import json
import pickle
from functools import cache

import typer.main

from sublet.inventory import classes


def _remembering(resolve_group):
    """Most tests share their classes, and each gets its own copy of what reclass made of them."""
    known = {}

    def resolve(*documents):
        key = json.dumps(documents)
        if key not in known:
            known[key] = pickle.dumps(resolve_group(*documents))
        return pickle.loads(known[key])

    return resolve


def take():
    typer.main.get_command = cache(typer.main.get_command)
    classes._resolve_group = _remembering(classes._resolve_group)
