"""Codes are declared beside what reports them, so a whole list needs every module imported."""

import importlib
import pkgutil

import sublet

# One runs the command, and the other only works under Kapitan.
_ENTRY_POINTS = ("sublet.__main__", "sublet.kapitan_entry")


def import_everything() -> None:
    for module in pkgutil.walk_packages(sublet.__path__, "sublet."):
        if module.name not in _ENTRY_POINTS:
            importlib.import_module(module.name)
