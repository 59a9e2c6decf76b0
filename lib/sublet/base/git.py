"""Runs git, and reads commits without touching the working tree. Paths are relative to the platform's folder."""

import hashlib
import os
import posixpath
import re
import subprocess
from collections.abc import Collection, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile

from sublet.base.findings import Failure, shown
from sublet.base.scratch import write_new

FILE_MODES = ("100644", "100755")
UNSHALLOW = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"


def _start(
    root: Path, arguments: Iterable[str], feed: bytes | None, variables: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    environment = {**os.environ, **(variables or {})}
    try:
        # From a file, git reads all of its input even if Sublet is killed, and so leaves no report of a crash.
        with nullcontext() if feed is None else TemporaryFile() as stdin:
            if stdin and feed:
                stdin.write(feed)
                stdin.seek(0)
            return subprocess.run(["git", "-C", root, *arguments], stdin=stdin, capture_output=True, env=environment)
    except FileNotFoundError:
        raise Failure("comparing with a commit needs git, which is not on the PATH") from None


def run(root: Path, *arguments: str, feed: bytes | None = None) -> bytes | None:
    """The output of a git command, or None if it fails."""
    done = _start(root, arguments, feed)
    return None if done.returncode else done.stdout


def require(
    root: Path, *arguments: str, feed: bytes | None = None, variables: Mapping[str, str] | None = None
) -> bytes:
    """The output of a git command. A failure is passed on in git's own words."""
    done = _start(root, arguments, feed, variables)
    if done.returncode:
        raise Failure(f"`git {arguments[0]}` failed: {' '.join(done.stderr.decode(errors='replace').split())}")
    return done.stdout


def _listed(root: Path, what: str, *arguments: str) -> list[str]:
    """The entries of a command that was given `-z`. A failure must never read as an empty list."""
    output = run(root, *arguments)
    if output is None:
        raise Failure(f"git cannot list {what}; fetch the base and its history in full")
    return [entry for entry in os.fsdecode(output).split("\0") if entry]


def commit_of(root: Path, ref: str) -> str | None:
    found = run(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    return found.decode().strip() if found else None


def leads_to(root: Path, ancestor: str, commit: str) -> bool:
    return run(root, "merge-base", "--is-ancestor", ancestor, commit) is not None


def folder_in_repository(folder: Path) -> str | None:
    """The folder's path in its git repository: empty at the top, and None outside one."""
    folder = folder.resolve()
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    return "/".join(folder.relative_to(top).parts) if top else None


def prefix(folder: Path) -> str:
    """What stands before a path in the folder, from the top of its repository."""
    return f"{inside}/" if (inside := folder_in_repository(folder)) else ""


def blob_of(content: bytes, like: str | None) -> str:
    """The id that git gives this content. `like` is any id from the repository, and tells its hash function."""
    digest = hashlib.new("sha256" if len(like or "") == 64 else "sha1", b"blob %d\0" % len(content))
    digest.update(content)
    return digest.hexdigest()


def read_blobs(root: Path, blobs: Mapping[str, str]) -> dict[str, bytes]:
    """The content of each blob, under the name that it is given here."""
    if not blobs:
        return {}
    feed = "".join(f"{blob}\n" for blob in blobs.values()).encode()
    stream = run(root, "cat-file", "--batch=%(objectsize)", feed=feed) or b""
    contents, position = {}, 0
    for name in blobs:
        size = re.compile(rb"([0-9]+)\n").match(stream, position)
        if not size:
            raise Failure(f"git cannot read {name} in the base; fetch that commit in full")
        position = size.end() + int(size[1]) + 1
        contents[name] = stream[size.end() : position - 1]
    return contents


def larger_than(root: Path, blobs: Iterable[str], most_bytes: int) -> set[str]:
    feed = "".join(f"{blob}\n" for blob in blobs).encode()
    lines = require(root, "cat-file", "--batch-check=%(objectname) %(objectsize)", feed=feed).decode().splitlines()
    return {blob for blob, size in map(str.split, lines) if size.isdecimal() and int(size) > most_bytes}


def _has_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))


def write_files(root: Path, files: Mapping[str, bytes]) -> None:
    for folder in {path.rpartition("/")[0] for path in files}:
        os.makedirs(f"{root}/{folder}", exist_ok=True)
    for path, content in files.items():
        write_new(f"{root}/{path}", content)


@dataclass(frozen=True)
class Snapshot:
    root: Path
    commit: str | None
    """None before the first commit."""
    own_prefix: str = ""
    """What stands before a path in `root`, from the top of the repository."""
    prefix: str = ""
    """The same for the platform in this commit, which differs if it has moved since."""
    tree: dict[str, str] = field(default_factory=dict)
    """The blob of every ordinary file, by its path from the top."""
    links: frozenset[str] = frozenset()
    """Symbolic links and submodules, likewise."""

    @property
    def top(self) -> Path:
        return self.root.resolve().joinpath(*[".."] * self.own_prefix.count("/")).resolve()

    @cached_property
    def blobs(self) -> dict[str, str]:
        """The blob of each of the platform's files, by its path there."""
        if not self.prefix:
            return self.tree
        return {
            path.removeprefix(self.prefix): blob for path, blob in self.tree.items() if path.startswith(self.prefix)
        }

    def below(self, folder: str) -> dict[str, str]:
        """The part of `blobs` that is in this folder."""
        start = f"{folder}/"
        return {path: blob for path, blob in self.blobs.items() if path.startswith(start)}

    def files_naming(self, words: Collection[str], folder: str) -> list[str]:
        """The platform's files in this folder that have one of the words, whole."""
        if not (words and self.commit):
            return []
        # Each word costs a pass over the files, and wherever `backup-vision` is, so is `vision`.
        words = [word for word in words if not any(other != word and _has_word(word, other) for other in words)]
        command = ["grep", "--files-with-matches", "-z", "--full-name", "--no-color", "--text", "--no-textconv"]
        command += ["--word-regexp", "--fixed-strings", "--threads=1", *(f"-e{word}" for word in sorted(words))]
        done = _start(self.root, [*command, self.commit, "--", f":(top,literal){self.prefix}{folder}"], None)
        if done.returncode > 1 or done.stderr.startswith(b"error"):
            raise Failure(f"git cannot read {folder} in {self.commit[:12]}; fetch that commit in full")
        return [
            found.removeprefix(f"{self.commit}:{self.prefix}") for found in os.fsdecode(done.stdout).split("\0")[:-1]
        ]

    def matches(self, path: str, content: bytes) -> bool:
        """Whether the platform's file at `path` has this content."""
        return self.blobs.get(path) == blob_of(content, self.commit)

    def read(self, paths: Iterable[str], at_hand: Mapping[str, bytes] | None = None) -> dict[str, bytes]:
        """The content of those that it has. Git is not asked for a file that is the same in `at_hand`."""
        paths, at_hand = [path for path in paths if path in self.blobs], at_hand or {}
        same = {path: at_hand[path] for path in paths if path in at_hand and self.matches(path, at_hand[path])}
        contents = same | read_blobs(self.root, {path: self.blobs[path] for path in paths if path not in same})
        return {path: contents[path] for path in paths}

    def export(self, scratch: Path, paths: Iterable[str]) -> Path:
        """Writes these files into an empty folder, and returns the platform's folder there."""
        # The checks ask which folder of its repository a platform is in.
        (scratch / ".git").mkdir(parents=True)
        root = scratch / self.prefix
        write_files(root, self.read(paths))
        return root

    @property
    def is_ancestor(self) -> bool:
        return not self.commit or leads_to(self.root, self.commit, "HEAD")


def snapshot_prefix(root: Path) -> str:
    """The same as `prefix`, but asked of git."""
    return os.fsdecode(run(root, "rev-parse", "--show-prefix") or b"").removesuffix("\n")


def _of_commit(root: Path, commit: str) -> Snapshot:
    """The commit's snapshot, without any path that could lead out of a folder."""
    tree, links = {}, set()
    for entry in _listed(root, f"the files of {commit[:12]}", "ls-tree", "-r", "-z", "--full-tree", commit):
        facts, _, path = entry.partition("\t")
        mode, _, blob = facts.split()
        if mode not in FILE_MODES:
            links.add(path)
        elif ".." not in path or ".." not in path.split("/"):
            tree[path] = blob
    folder = snapshot_prefix(root)
    return Snapshot(root, commit, folder, folder, tree, frozenset(links))


def snapshot(root: Path, ref: str) -> Snapshot:
    shallow = run(root, "rev-parse", "--is-shallow-repository")
    if shallow is None:
        raise Failure(f"{root} is not in a git repository that git will read; run `git init` and commit")
    if commit := commit_of(root, ref):
        return _of_commit(root, commit)
    if shallow.strip() == b"true":
        raise Failure(f"this clone is shallow and lacks {shown(ref)}; {UNSHALLOW}")
    child = re.fullmatch(r"(.+)(\^1?|~1?)", ref)
    before_first_commit = child and commit_of(root, child[1])
    # GitHub names the commit before a branch's first push with zeros.
    if before_first_commit or set(ref) == {"0"} or run(root, "rev-list", "--all", "--max-count=1") == b"":
        return Snapshot(root, None)
    raise Failure(f"git knows no commit {shown(ref)}; check the name, or run `git fetch`")


def changed_files(base: Snapshot, pathspec: str = ":/") -> set[str]:
    """The paths at which the working tree differs from the base. One outside the platform starts with `../`."""
    if not base.commit:
        return set()
    what, top = "the changed files", base.top
    # By way of the index, because git skips whole folders only when it compares a commit with that.
    staged = ["diff-index", "--cached", "-z", "--name-only", "--ignore-submodules=none", base.commit]
    edited = ["diff-files", "-z", "--name-only", "--ignore-submodules=none"]
    new = ["ls-files", "-z", "--full-name", "--others", "--exclude-standard"]
    listed = {path for each in (staged, edited, new) for path in _listed(base.root, what, *each, "--", pathspec)}
    # A new file that was staged and then deleted is no change.
    suspects = {path for path in listed if path in base.tree or path in base.links or os.path.lexists(top / path)}
    changed = set()
    for path in suspects:
        file, earlier = top / path, path
        if base.prefix != base.own_prefix:
            if path.startswith(base.own_prefix) and os.path.lexists(file) and path not in base.tree:
                earlier = base.prefix + path.removeprefix(base.own_prefix)
            elif path.startswith(base.prefix) and not os.path.lexists(file):
                moved = base.own_prefix + path.removeprefix(base.prefix)
                if moved in suspects:
                    continue
        # The index also suspects files that were only touched.
        is_ordinary = file.is_file() and not file.is_symlink()
        if not is_ordinary or base.tree.get(earlier) != blob_of(file.read_bytes(), base.commit):
            changed.add(posixpath.relpath(f"/{path}", f"/{base.own_prefix}"))
    return changed


@dataclass(frozen=True)
class FileChange:
    commit: str
    is_merge: bool
    path: str
    """The file's path from the top of the repository."""
    before: str | None
    after: str | None
    """The file's blob ids, or None where it does not exist."""


def file_changes(base: Snapshot, globs: Iterable[str]) -> list[FileChange]:
    """The changes to these files in every commit up to the base, against each parent. The latest comes first."""
    if not base.commit:
        return []
    roots = require(base.root, "rev-list", "--max-parents=0", base.commit, "--").decode().split()
    if any(names_a_parent(base.root, commit) for commit in roots):
        raise Failure(f"this clone is shallow, so what earlier tenants left cannot be told; {UNSHALLOW}")
    command = ["log", "--full-history", "--date-order", "-m", "--root", "--raw", "--no-abbrev", "-z", "--format=%H %P"]
    command += ["--no-renames", "--no-follow", "--no-relative", "--no-show-signature", base.commit, "--"]
    entries = iter(_listed(base.root, "the base's history", *command, *(f":(top,glob){glob}" for glob in globs)))
    changes = []
    for entry in entries:
        if not entry.lstrip().startswith(":"):
            commit, *parents = entry.split()
            continue
        old_mode, new_mode, before, after, _ = entry.lstrip()[1:].split()
        blobs = before if old_mode in FILE_MODES else None, after if new_mode in FILE_MODES else None
        changes.append(FileChange(commit, len(parents) > 1, next(entries), *blobs))
    return changes


def files_in(root: Path, commit: str, folders: Iterable[str]) -> dict[str, str]:
    """The blob of each ordinary file in these folders. Paths are from the top."""
    command = ["ls-tree", "-r", "-z", "--full-tree", commit, "--", *folders]
    entries = (entry.split(maxsplit=3) for entry in _listed(root, f"the files of {commit[:12]}", *command))
    return {path: blob for mode, _, blob, path in entries if mode in FILE_MODES}


def differences(root: Path, old: str, new: str) -> dict[str, tuple[str, str]]:
    """The new mode and blob of all that differs between two commits, by path from the top. Zeros if deleted."""
    command = ["diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none", old, new, "--", ":/"]
    entries = _listed(root, "the changed files", *command)
    return {path: (facts.split()[1], facts.split()[3]) for facts, path in zip(entries[::2], entries[1::2], strict=True)}


def versions(base: Snapshot, paths: Iterable[str]) -> list[bytes]:
    """All that these files have held in the base's own line of commits. The earliest comes first."""
    if not base.commit:
        return []
    command = ["log", "--first-parent", "-m", "--no-renames", "--no-show-signature", "--diff-filter=AM", "--raw"]
    command += ["--no-abbrev", "--format=", "-z", "--reverse", base.commit, "--"]
    entries = _listed(base.root, "the base's history", *command, *(f":(top,literal){base.prefix}{p}" for p in paths))
    blobs = {f"version {number}": facts.split()[3] for number, facts in enumerate(entries[::2])}
    return list(read_blobs(base.root, blobs).values())


@dataclass(frozen=True)
class Entry:
    """A commit. Its times are in seconds since 1970."""

    id: str
    parents: list[str]
    authored: int
    committed: int
    committer: str
    """An email address."""
    message: str


def log(root: Path, commit: str, *options: str) -> list[Entry]:
    """The history of a commit, starting with that commit."""
    form = "--format=%H%n%P%n%at%n%ct%n%ce%n%B"
    entries = []
    for text in _listed(root, "the history", "log", "-z", "--no-show-signature", form, *options, commit, "--"):
        name, parents, authored, committed, committer, message = text.split("\n", 5)
        entries.append(Entry(name, parents.split(), int(authored or 0), int(committed or 0), committer, message))
    return entries


def moves(root: Path, ref: str) -> list[tuple[str, int]]:
    """Each commit that this clone has seen the ref leave, and when. It forgets them after a month or so."""
    form = ["--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd"]
    entries = re.findall(r"(\w+) .*@\{([0-9]+)\}", (run(root, "log", *form, ref, "--") or b"").decode(errors="replace"))
    left = [commit for commit, _ in entries[1:]] + [commit_of(root, f"{ref}@{{{len(entries)}}}")]
    return [(commit, int(time)) for commit, (_, time) in zip(left, entries, strict=False) if commit]


def names_a_parent(root: Path, commit: str) -> bool:
    """Whether the commit has a parent, even one that a shallow clone hides."""
    return b"\nparent " in require(root, "cat-file", "commit", commit).partition(b"\n\n")[0]


def objects_at(root: Path, commits: list[str], path: str, kind: str = "tree") -> list[str | None]:
    """The tree or the blob at that path from the top, in each commit or tree that has one."""
    feed = os.fsencode("".join(f"{commit}:{path}\n" for commit in commits))
    lines = require(root, "cat-file", "--batch-check=%(objecttype) %(objectname)", feed=feed).splitlines()
    return [line.split()[1].decode() if line.startswith(f"{kind} ".encode()) else None for line in lines]


def folders_in(root: Path, tree: str) -> list[str]:
    return _listed(root, "a folder", "ls-tree", "-d", "-z", "--name-only", "--full-tree", tree)


def empty_tree(root: Path) -> str:
    return require(root, "hash-object", "-t", "tree", "--stdin", feed=b"").decode().strip()
