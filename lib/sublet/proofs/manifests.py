"""One target's compiled files, as data."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sublet.base import codes
from sublet.base.findings import Finding, Place, Refused
from sublet.compiler.render import Target
from sublet.compiler.tree import COMPILED, files_below
from sublet.kube.documents import MAX_BYTES, documents, position
from sublet.kube.objects import dig, group_of
from sublet.proofs import engines

NOT_WRITTEN = codes.error("not-written", "The output lacks a path, volume or binding that the inventory gives.")

Identity = tuple[str, str, str | None, str]
_ENGINE_VALUES = "bootstrap/values.yaml"
_READ = (".yaml", ".yml", ".json")
_APPLIED = ("manifests/", "gitops/", "release/", "bootstrap/root.yaml")


@dataclass(slots=True)
class File:
    """One YAML document, and enough to find a line in it once there is a finding."""

    path: str
    content: bytes
    index: int
    data: Any

    def finding(self, code: codes.Code, keys: tuple[str | int, ...], message: str, fix: str) -> Finding:
        return Finding(code, Place(self.path, keys, *position(self.content, self.index, keys)), message, fix)

    def breaks(self, message: str, *keys: str | int) -> Finding:
        return self.finding(codes.ISOLATION_BROKEN, keys, message, UNDO)

    def get(self, *keys: str) -> Any:
        return dig(self.data, *keys)


UNDO = "remove the override or component that causes this, and compile again"


class Manifest(File):
    @property
    def kind(self) -> str:
        return str(self.data["kind"])

    @property
    def group(self) -> str:
        return group_of(self.data)

    @property
    def name(self) -> str:
        return str(self.data["metadata"]["name"])

    @property
    def namespace(self) -> str | None:
        return self.data["metadata"].get("namespace")  # type: ignore[no-any-return]

    @property
    def identity(self) -> Identity:
        return self.group, self.kind, self.namespace, self.name


@dataclass
class Output:
    folder: str
    applied: list[Manifest] = field(default_factory=list)
    examples: list[Manifest] = field(default_factory=list)
    values: dict[str, File] = field(default_factory=dict)
    engine_values: File | None = None
    """The values of the chart that installs Flux or Argo CD."""
    findings: list[Finding] = field(default_factory=list)

    def of_kind(self, *kinds: str) -> list[Manifest]:
        return [each for each in self.applied if each.data["kind"] in kinds]

    def lacks(self, message: str) -> Finding:
        return Finding(codes.ISOLATION_BROKEN, Place(self.folder), message, UNDO)

    def omits(self, component: str, message: str) -> Finding:
        """An error for something that this built-in component writes, and the output lacks."""
        fix = f"compile again; if you have a copy of components/{component}, remove it first"
        return Finding(NOT_WRITTEN, Place(self.folder), message, fix)


def _odd_shape(manifest: Manifest) -> tuple[tuple[str, ...], str] | None:
    """The keys and the complaint if the object lacks a shape that every later step takes for granted."""
    if not all(isinstance(manifest.get(*keys), str) for keys in (["apiVersion"], ["kind"], ["metadata", "name"])):
        return (), "this is not a Kubernetes object"
    for key, kind, what in (
        ("namespace", str, "text"),
        ("labels", dict, "a mapping"),
        ("annotations", dict, "a mapping"),
    ):
        if not isinstance(manifest.get("metadata", key), kind | None):
            return ("metadata", key), f"metadata.{key} must be {what}"
    return None


def _manifests(path: str, content: bytes) -> Iterator[Manifest]:
    """The file's objects. It is refused at its first odd document."""
    for index, data in enumerate(documents(content, path)):
        if data is None:
            continue
        manifest = Manifest(path, content, index, data)
        if odd := _odd_shape(manifest):
            fix = "give it apiVersion, kind and well-formed metadata, or move it out of this folder"
            raise Refused(manifest.finding(codes.SCHEMA, *odd, fix))
        yield manifest


def _values(path: str, content: bytes) -> File:
    first, *others = documents(content, path) or [None]
    file = File(path, content, 0, {} if first is None else first)
    if any(others) or not isinstance(file.data, dict):
        raise Refused(file.finding(codes.SCHEMA, (), "a chart's values must be one mapping", UNDO))
    return file


def values_name(path: str) -> str | None:
    """The name under which `Output.values` has this file of a target's folder. None if it holds no values."""
    if not (path.startswith("values/") and path.endswith(_READ)):
        return None
    # The engines read `<release>.yaml`, so a file with another ending must not stand in for it.
    return path.removeprefix("values/").removesuffix(".yaml") or path


def _misread(place: Place, problem: str) -> Refused:
    return Refused(
        Finding(engines.MISREAD, place, problem, "write plain objects, to an ordinary .yaml file in manifests/")
    )


def _read_file(output: Output, target: Target, name: str, entry: os.DirEntry[str]) -> None:
    path, is_applied = f"{output.folder}/{name}", name.startswith(_APPLIED)
    if not (is_applied or name == _ENGINE_VALUES or name.startswith(("values/", "examples/"))):
        return
    if not entry.is_file(follow_symlinks=False):
        raise Refused(Finding(codes.SYMLINK, Place(path), "this is not a file", "run `sublet compile`"))
    if is_applied and (problem := engines.path_problem(target, name)):
        raise _misread(Place(path), problem)
    if not name.endswith(_READ):
        return
    with open(entry.path, "rb") as stream:
        content = stream.read(min(entry.stat().st_size, MAX_BYTES) + 1)
    if name == _ENGINE_VALUES:
        output.engine_values = _values(path, content)
    elif release := values_name(name):
        output.values[release] = _values(path, content)
    elif not is_applied:
        output.examples += _manifests(path, content)
    elif problem := engines.content_problem(target, content):
        raise _misread(Place(path), problem)
    else:
        for manifest in _manifests(path, content):
            if problem := engines.object_problem(manifest.data):
                raise Refused(manifest.finding(engines.MISREAD, (), problem, UNDO))
            output.applied.append(manifest)


def read_output(root: Path, target: Target) -> Output:
    folder = target.output
    output = Output(f"{COMPILED}/{folder}")
    files = files_below(f"{root}/{output.folder}", f"{folder}/")
    if not files:
        output.findings.append(
            Finding(codes.OUTDATED, Place(output.folder), "this folder is missing", "run `sublet compile`")
        )
    for path, entry in sorted(files.items()):
        try:
            _read_file(output, target, path.removeprefix(f"{folder}/"), entry)
        except Refused as refusal:
            output.findings += refusal.findings
    return output
