"""Reads commits without touching the working tree or the index. Paths are relative to the platform's folder."""

import hashlib
import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sublet.base.findings import Failure, shown

_FILE_MODES = ("100644", "100755")


def _git(root: Path, *arguments: str, feed: bytes | None = None) -> bytes | None:
    try:
        done = subprocess.run(["git", "-C", root, *arguments], input=feed, capture_output=True)
    except FileNotFoundError:
        raise Failure("comparing with a commit needs git, which is not on the PATH") from None
    return None if done.returncode else done.stdout


def _commit(root: Path, ref: str) -> str | None:
    found = _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    return found.decode().strip() if found else None


def folder_in_repository(folder: Path) -> str | None:
    """Empty at the top of a repository, and None outside one."""
    folder = folder.resolve()
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    return "/".join(folder.relative_to(top).parts) if top else None


def prefix(folder: Path) -> str:
    """What stands before a path in the folder, from the top of its repository."""
    return f"{inside}/" if (inside := folder_in_repository(folder)) else ""


@dataclass(frozen=True)
class Snapshot:
    root: Path
    commit: str | None
    """None before the first commit."""
    blobs: dict[str, str]

    def matches(self, path: str, content: bytes) -> bool:
        blob = self.blobs.get(path, "")
        digest = hashlib.new("sha256" if len(blob) == 64 else "sha1", b"blob %d\0" % len(content))
        digest.update(content)
        return digest.hexdigest() == blob

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted = [path for path in paths if path in self.blobs]
        feed = "".join(f"{self.blobs[path]}\n" for path in wanted).encode()
        stream = _git(self.root, "cat-file", "--batch=%(objectsize)", feed=feed) or b""
        contents, position = {}, 0
        for path in wanted:
            size = re.compile(rb"([0-9]+)\n").match(stream, position)
            if not size:
                raise Failure(f"git cannot read {path} in the base; fetch that commit in full")
            position = size.end() + int(size[1]) + 1
            contents[path] = stream[size.end() : position - 1]
        return contents

    @property
    def is_ancestor(self) -> bool:
        return not self.commit or _git(self.root, "merge-base", "--is-ancestor", self.commit, "HEAD") is not None


def _blobs(root: Path, commit: str) -> dict[str, str]:
    """Links and submodules are left out, and so is any path that could lead out of a folder."""
    listed = _git(root, "ls-tree", "-r", "-z", commit)
    if listed is None:
        raise Failure(f"git cannot list the files of {commit[:12]}; fetch that commit in full")
    blobs = {}
    for entry in filter(None, os.fsdecode(listed).split("\0")):
        facts, _, path = entry.partition("\t")
        mode, _, blob = facts.split()
        if mode in _FILE_MODES and ".." not in path.split("/"):
            blobs[path] = blob
    return blobs


def snapshot(root: Path, ref: str) -> Snapshot:
    shallow = _git(root, "rev-parse", "--is-shallow-repository")
    if shallow is None:
        raise Failure(f"{root} is not in a git repository that git will read; run `git init` and commit")
    if commit := _commit(root, ref):
        return Snapshot(root, commit, _blobs(root, commit))
    if shallow.strip() == b"true":
        raise Failure(
            f"this clone is shallow and lacks {shown(ref)}; run `git fetch --unshallow`, "
            "or give actions/checkout `fetch-depth: 0`"
        )
    child = re.fullmatch(r"(.+)(\^1?|~1?)", ref)
    before_first_commit = child and _commit(root, child[1])
    # GitHub names the commit before a branch's first push with zeros.
    if before_first_commit or set(ref) == {"0"} or not _git(root, "rev-list", "--all", "--max-count=1"):
        return Snapshot(root, None, {})
    raise Failure(f"git knows no commit {shown(ref)}; check the name, or run `git fetch`")


def changed_files(base: Snapshot, folder: str) -> set[str]:
    if not base.commit:
        return set()
    edited = _git(base.root, "diff-index", "-z", "--name-only", "--relative", base.commit, "--", folder) or b""
    new = _git(base.root, "ls-files", "-z", "--others", "--exclude-standard", "--", folder) or b""
    suspects = filter(None, (edited + new).decode(errors="surrogateescape").split("\0"))
    # The index also suspects files that were only touched.
    files = {path: base.root / path for path in suspects}
    return {
        path
        for path, file in files.items()
        if file.is_symlink() or not file.is_file() or not base.matches(path, file.read_bytes())
    }
