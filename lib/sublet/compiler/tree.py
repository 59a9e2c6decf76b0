"""Keeps `compiled/` in step with rendered files. Changes are staged beside it, then renamed into place."""

import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from sublet.base.findings import Failure
from sublet.base.scratch import write_new
from sublet.base.signals import uninterrupted
from sublet.compiler.spared import is_spared

COMPILED = "compiled"
STAGING = ".sublet-staging"
_DEEPEST = 64
_locked: set[Path] = set()


@dataclass
class Difference:
    """How `compiled/` differs from what the inventory gives, in paths below it."""

    missing: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    orphaned: list[str] = field(default_factory=list)
    new_folders: list[str] = field(default_factory=list)
    """Targets that are missing whole, which one rename moves into place."""
    single: list[str] = field(default_factory=list)
    """The missing and edited files of the other targets, which are moved one by one."""
    spared: list[str] = field(default_factory=list)
    """Not the compiler's, and left alone."""
    written: list[str] = field(default_factory=list)
    """Every file that the inventory gives, whether it differs or not."""

    def add(self, other: "Difference") -> None:
        for name, paths in vars(other).items():
            getattr(self, name).extend(paths)

    def add_foreign(self, path: str, entry: os.DirEntry[str]) -> None:
        (self.spared if _is_spared(path, entry) else self.orphaned).append(path)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return [] if os.path.islink(folder) else list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _is_spared(path: str, entry: os.DirEntry[str]) -> bool:
    return not entry.is_symlink() and is_spared(path, entry.is_dir())


def files_below(folder: str, prefix: str = "") -> dict[str, os.DirEntry[str]]:
    """The files below a folder, by path. Symbolic links are listed, never followed."""
    found = entries_below(folder, prefix)
    return {
        path: entry
        for path, entry in found.items()
        if not (entry.is_dir(follow_symlinks=False) or _is_spared(path, entry))
    }


def entries_below(folder: str, prefix: str) -> dict[str, os.DirEntry[str]]:
    """Files, links, and the folders that count as one thing. `prefix` is the folder's path below `compiled/`."""
    found: dict[str, os.DirEntry[str]] = {}
    for entry in _entries(folder):
        found |= _leaves(prefix + entry.name, entry)
    return found


def _leaves(path: str, entry: os.DirEntry[str]) -> dict[str, os.DirEntry[str]]:
    if not entry.is_dir(follow_symlinks=False) or entry.name == ".git" or _is_spared(path, entry):
        return {path: entry}
    if path.count("/") > _DEEPEST:
        raise Failure(f"{COMPILED}/{path} is nested too deeply to be compiled output; remove it")
    # An empty folder is how a checkout shows a submodule.
    return entries_below(entry.path, f"{path}/") or {path: entry}


def survey(root: Path, outputs: Collection[str], only: str | None) -> tuple[set[str], Difference]:
    """The targets' folders that exist, and all that lies outside them."""
    if (root / COMPILED).is_symlink():
        raise Failure(f"{COMPILED} is a symbolic link; remove it")
    parents = {output.rsplit("/", depth)[0] for output in outputs for depth in (1, 2)}
    present: set[str] = set()
    strays = Difference()

    def visit(prefix: str) -> None:
        for entry in _entries(f"{root}/{COMPILED}/{prefix}".rstrip("/")):
            path, is_folder = prefix + entry.name, entry.is_dir(follow_symlinks=False)
            # A file such as compiled/.gitattributes bears on every cluster.
            if only and not prefix and path != only and not path.startswith("."):
                continue
            if is_folder and path in outputs:
                present.add(path)
            elif is_folder and path in parents:
                visit(f"{path}/")
            else:
                for stray in _leaves(path, entry).items():
                    strays.add_foreign(*stray)

    visit("")
    return present, strays


def compare(root: Path, output: str, files: Mapping[str, bytes], exists: bool, stage: bool) -> Difference:
    """How one target's folder differs from `files`. With `stage`, what differs is written to the staging area."""
    on_disk = entries_below(f"{root}/{COMPILED}/{output}", f"{output}/") if exists else {}
    difference = Difference(
        new_folders=[] if exists or not files else [output], written=[f"{output}/{path}" for path in files]
    )
    made = set()
    for path, content in files.items():
        if (entry := on_disk.pop(f"{output}/{path}", None)) and entry.is_file(follow_symlinks=False):
            with open(entry.path, "rb", buffering=0) as stream:
                if stream.read(len(content) + 1) == content:
                    continue
        (difference.edited if entry else difference.missing).append(f"{output}/{path}")
        if stage:
            staged = f"{root}/{STAGING}/{output}/{path}"
            if (folder := staged.rpartition("/")[0]) not in made:
                os.makedirs(folder, exist_ok=True)
                made.add(folder)
            write_new(staged, content)
    if exists:
        difference.single = [*difference.missing, *difference.edited]
    for foreign in on_disk.items():
        difference.add_foreign(*foreign)
    return difference


@contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """Locks the repository, so that one command at a time writes. The kernel drops the lock if its holder dies."""
    if root in _locked:
        yield
        return
    try:
        import fcntl
    except ImportError:
        raise Failure("this needs Linux or macOS; on Windows, run Sublet in WSL") from None
    descriptor = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        _locked.add(root)
        yield
    finally:
        _locked.discard(root)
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
        with uninterrupted():
            shutil.rmtree(folder, ignore_errors=True)


def _remove(path: Path) -> None:
    """Removes a file, or an empty folder."""
    if path.is_dir() and not path.is_symlink():
        path.rmdir()
    else:
        path.unlink()


@uninterrupted()
def commit(root: Path, difference: Difference) -> None:
    compiled, staged = root / COMPILED, root / STAGING
    for path in difference.orphaned:
        if path.endswith("/.git") or path == ".git":
            repository = f"{COMPILED}/{path}".removesuffix("/.git")
            raise Failure(f"{repository} is a submodule or a clone, which no compile deletes; move or `git rm` it")
    for path in difference.orphaned:
        _remove(compiled / path)
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (compiled / parent).rmdir()
    moves = [*difference.new_folders, *difference.single]
    for folder in {path.rpartition("/")[0] for path in moves}:
        (compiled / folder).mkdir(parents=True, exist_ok=True)
    for path in moves:
        if os.path.isdir(destination := f"{compiled}/{path}"):
            _remove(Path(destination))
        os.replace(f"{staged}/{path}", destination)


def write_file(path: Path, content: bytes) -> None:
    """Writes a file outside `compiled/` whole or not at all, over any that is there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
