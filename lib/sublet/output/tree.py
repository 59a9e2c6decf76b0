"""Keeps `compiled/` in step with rendered files. Changes are staged beside it, then renamed into place."""

import fcntl
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from sublet.base.findings import Failure

COMPILED = "compiled"
STAGING = ".sublet-staging"
# Terraform's working files are its user's, and no compile could bring them back.
_LEFT_ALONE = (".terraform", ".terraform.lock.hcl", ".terraform.tfstate.lock.info", ".DS_Store")
_STATE = (".tfstate", ".tfstate.backup")


@dataclass
class Difference:
    """Paths below `compiled/`."""

    missing: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    orphaned: list[str] = field(default_factory=list)
    new_folders: list[str] = field(default_factory=list)
    """Targets that are missing whole, which one rename moves into place."""

    def add(self, other: "Difference") -> None:
        self.missing += other.missing
        self.edited += other.edited
        self.orphaned += other.orphaned
        self.new_folders += other.new_folders


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return [] if os.path.islink(folder) else list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def files_below(folder: str, prefix: str = "") -> dict[str, os.DirEntry[str]]:
    """Symbolic links are listed, never followed."""
    found: dict[str, os.DirEntry[str]] = {}
    for entry in _entries(folder):
        if entry.name in _LEFT_ALONE or entry.name.endswith(_STATE):
            continue
        if entry.is_dir(follow_symlinks=False):
            found |= files_below(entry.path, f"{prefix}{entry.name}/")
        else:
            found[prefix + entry.name] = entry
    return found


def survey(root: Path, outputs: Collection[str], only: str | None) -> tuple[set[str], list[str]]:
    """The targets' folders that exist, and every file that lies outside all of them."""
    if (root / COMPILED).is_symlink():
        raise Failure(f"{COMPILED} is a symbolic link; remove it")
    parents = {output.rsplit("/", depth)[0] for output in outputs for depth in (1, 2)}
    present: set[str] = set()
    strays: list[str] = []

    def visit(prefix: str) -> None:
        for entry in _entries(f"{root}/{COMPILED}/{prefix}".rstrip("/")):
            path = prefix + entry.name
            if entry.name in _LEFT_ALONE or (only and not prefix and path != only):
                continue
            if not entry.is_dir(follow_symlinks=False):
                strays.append(path)
            elif path in outputs:
                present.add(path)
            elif path in parents:
                visit(f"{path}/")
            else:
                strays.extend(files_below(entry.path, f"{path}/"))

    visit("")
    return present, strays


def compare(root: Path, output: str, files: Mapping[str, bytes], exists: bool, stage: bool) -> Difference:
    """How one target's folder differs from `files`. With `stage`, what differs is written to the staging area."""
    on_disk = files_below(f"{root}/{COMPILED}/{output}") if exists else {}
    difference = Difference(
        orphaned=[f"{output}/{path}" for path in on_disk if path not in files],
        new_folders=[] if exists or not files else [output],
    )
    made = set()
    for path, content in files.items():
        if (entry := on_disk.get(path)) and entry.is_file(follow_symlinks=False):
            with open(entry.path, "rb", buffering=0) as stream:
                if stream.read(len(content) + 1) == content:
                    continue
        (difference.edited if entry else difference.missing).append(f"{output}/{path}")
        if stage:
            staged = f"{root}/{STAGING}/{output}/{path}"
            if (folder := staged.rpartition("/")[0]) not in made:
                os.makedirs(folder, exist_ok=True)
                made.add(folder)
            with open(staged, "wb") as target:
                target.write(content)
    return difference


@contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """A second compile waits for the first. The kernel drops the lock when its holder dies."""
    descriptor = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def staging(root: Path) -> Iterator[None]:
    folder = root / STAGING
    if folder.is_symlink() or folder.is_file():
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def commit(root: Path, difference: Difference) -> None:
    compiled, staged = root / COMPILED, root / STAGING
    for path in difference.orphaned:
        (compiled / path).unlink()
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (compiled / parent).rmdir()
    whole = set(difference.new_folders)
    single = [
        path
        for path in (*difference.missing, *difference.edited)
        if not any("/".join(path.split("/", depth)[:depth]) in whole for depth in (2, 3))
    ]
    moves = [*difference.new_folders, *single]
    for folder in {path.rpartition("/")[0] for path in moves}:
        (compiled / folder).mkdir(parents=True, exist_ok=True)
    for path in moves:
        if os.path.isdir(destination := f"{compiled}/{path}"):
            shutil.rmtree(destination)  # only empty folders are left in it
        os.replace(f"{staged}/{path}", destination)


def write_file(path: Path, content: bytes, replace: bool = False) -> None:
    """For the files that commands write outside `compiled/`: whole or not at all."""
    if not replace and os.path.lexists(path):
        raise Failure(f"{path} exists already, and is left as it is")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
