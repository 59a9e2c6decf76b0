"""A new platform repository: the example inventory, its schemas, and what GitHub needs."""

import json
import os
import re
import shlex
from importlib.metadata import distribution
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from sublet import bundled
from sublet.base import git
from sublet.base.findings import Failure, listing, shown
from sublet.output.tree import files_below, write_file

_TEMPLATES = Path(__file__).with_name("templates")
_FILES = {
    ".gitattributes": "gitattributes",
    ".github/CODEOWNERS": "CODEOWNERS",
    ".github/workflows/sublet.yml": "sublet.yml",
    ".github/workflows/sublet-comment.yml": "sublet-comment.yml",
    ".gitignore": "gitignore",
    ".kapitan": "kapitan",
    ".pre-commit-config.yaml": "pre-commit-config.yaml",
    "README.md": "README.md",
    "approvals.yml": "approvals.yml",
    "requirements.txt": "requirements.txt",
}
# A repository that has these already keeps its own.
_OPTIONAL = {".gitattributes", ".github/CODEOWNERS", ".gitignore", ".pre-commit-config.yaml", "README.md"}


def _installed_from() -> str | None:
    origin = json.loads(distribution("sublet").read_text("direct_url.json") or "{}")
    url = origin.get("url", "")
    if "vcs_info" in origin:
        return f"git+{url}@{origin['vcs_info']['commit_id']}"
    return url if url.startswith("https://") else None


def _contents(folder: str, source: str | None, team: str) -> dict[str, bytes]:
    # GitHub's own ${{ }} fills these files.
    environment = Environment(
        "<%", "%>", "<<", ">>", "<#", "#>", trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
    )
    values = {"source": source, "team": team, "folder": folder, "root": shlex.quote(folder.rstrip("/") or ".")}
    contents = {
        path: environment.from_string((_TEMPLATES / f"{name}.j2").read_text(encoding="utf-8")).render(values).encode()
        for path, name in _FILES.items()
    }
    for path, entry in files_below(str(bundled.INVENTORY), "inventory/").items():
        contents[path] = Path(entry.path).read_bytes()
    for schema in bundled.SCHEMAS.glob("*.schema.json"):
        contents[f"schemas/{schema.name}"] = schema.read_bytes()
    if folder:
        platform = "inventory/targets/prod/platform.yml"
        contents[platform] = contents[platform].replace(
            b"    gitops:\n", f'    gitops:\n      path: "{folder[:-1]}"\n'.encode()
        )
    entry_point = "kapitan_entry/__init__.py"
    return contents | {f"components/{entry_point}": (bundled.COMPONENTS / entry_point).read_bytes()}


def scaffold(directory: Path, source: str | None, team: str) -> list[str]:
    """Returns what to tell the user."""
    if not re.fullmatch(r"@[\w.-]+(/[\w.-]+)?", team):
        raise Failure(f"{shown(team)} is not a GitHub team or user; write @org/team")
    if source and not re.fullmatch(r"\S+", source):
        raise Failure(f"{shown(source)} is not one URL or path; write a space as %20")
    source = source or _installed_from()
    directory.mkdir(parents=True, exist_ok=True)
    folder = git.prefix(directory)
    if not re.fullmatch(r"(\w[\w.+-]*/)*", folder, re.ASCII):
        raise Failure(
            f"Flux and Argo CD are given the path {shown(folder)}; use letters, digits, dots and hyphens in it"
        )
    contents = _contents(folder, source, team)
    present = {path for path in (*contents, "inventory") if os.path.lexists(directory / path)}
    if clashes := sorted(present - _OPTIONAL):
        raise Failure(f"{directory} already has {listing(clashes, 3)}, so nothing was written")
    for path in contents.keys() - present:
        write_file(directory / path, contents[path])

    lines = [
        f"Started {directory}. Describe your cluster in inventory/targets/prod/platform.yml, then run `sublet compile`."
    ]
    for path in sorted(present):
        lines.append(f"Kept your {path}." + ("" if path == "README.md" else f" Add to it:\n{contents[path].decode()}"))
    if not source:
        lines.append("For CI, put the address of your copy of Sublet in requirements.txt.")
    if folder:
        lines.append(
            "Move .github/ and .pre-commit-config.yaml to the top of the git repository. They point here already."
        )
    return [*lines, f"Check that .github/CODEOWNERS names your platform team: it says {team}."]
