"""Kapitan passes over a `jinja2` input whose path does not exist, so a slip there would drop files in silence."""

from collections.abc import Iterator
from functools import cache
from glob import glob
from pathlib import Path

import yaml

from sublet.base import codes
from sublet.base.findings import Finding, Place, shown
from sublet.inventory.load import Fleet
from sublet.output.kapitan_inputs import compile_steps

MISSING_INPUT = codes.warning("missing-input", "The path of a Kapitan `jinja2` input matches no file.")


def findings(fleet: Fleet) -> list[Finding]:
    """For a fleet that Kapitan has compiled, so that its steps and `.kapitan` are known to be well formed."""
    return fleet.origins.locate(list(_unmatched(fleet)))


def _search_paths(root: Path) -> list[str]:
    file = root / ".kapitan"
    settings = yaml.safe_load(file.read_bytes()) if file.is_file() else None
    for section in ("compile", "global"):
        if paths := ((settings or {}).get(section) or {}).get("search-paths"):
            return list(paths)
    return [".", "lib"]


def _unmatched(fleet: Fleet) -> Iterator[Finding]:
    @cache
    def matches(pattern: str) -> bool:
        return any(glob(pattern, root_dir=fleet.root / folder) for folder in _search_paths(fleet.root))

    for target in fleet.targets:
        for step in compile_steps(target):
            if step.get("input_type") != "jinja2" or step.get("ignore_missing"):
                continue
            for path in step["input_paths"]:
                if not matches(path):
                    place = Place(target.path, ("parameters", "kapitan", "compile"))
                    message = f"no file matches the input {shown(path)}, so nothing is rendered from it"
                    yield Finding(MISSING_INPUT, place, message, "correct the path, or add `ignore_missing: true`")
