"""One target's compiled files, as data."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ryml
import yaml

from sublet.base import codes
from sublet.base.findings import Finding, Place
from sublet.inventory.origins import deepest
from sublet.output.tree import COMPILED, files_below

Identity = tuple[str, str, str | None, str]
_APPLIED = ("manifests/", "gitops/", "release/", "bootstrap/root.yaml")


@dataclass(slots=True)
class File:
    """One YAML document, and enough to find a line in it once there is a finding."""

    path: str
    content: bytes
    index: int
    data: Any

    def finding(self, code: codes.Code, keys: tuple[str | int, ...], message: str, fix: str) -> Finding:
        trees = list(yaml.compose_all(self.content, yaml.CBaseLoader))
        return Finding(code, deepest(self.path, trees[self.index], keys)[1], message, fix)

    def breaks(self, message: str, *keys: str | int) -> Finding:
        return self.finding(codes.ISOLATION_BROKEN, keys, message, UNDO)

    def get(self, *keys: str) -> Any:
        value = self.data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value


UNDO = "remove the override or component that causes this, and compile again"


class Manifest(File):
    @property
    def kind(self) -> str:
        return str(self.data["kind"])

    @property
    def group(self) -> str:
        return str(self.data["apiVersion"]).rpartition("/")[0]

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
    findings: list[Finding] = field(default_factory=list)

    def of_kind(self, *kinds: str) -> list[Manifest]:
        return [each for each in self.applied if each.data["kind"] in kinds]

    def lacks(self, message: str) -> Finding:
        return Finding(codes.ISOLATION_BROKEN, Place(self.folder), message, UNDO)


def documents(content: bytes) -> list[Any]:
    """Through rapidyaml's JSON emitter, which is many times as fast as building the data in PyYAML."""
    tree = ryml.parse_in_arena(content)
    tree.resolve()
    top = tree.root_id()
    nodes = ryml.children(tree, top) if tree.is_stream(top) else [top]
    return [json.loads(ryml.emit_json(tree, node), strict=False) if tree.is_container(node) else None for node in nodes]


def _manifests(output: Output, path: str, content: bytes, parsed: list[Any]) -> Iterator[Manifest]:
    for index, data in enumerate(parsed):
        manifest = Manifest(path, content, index, data)
        if all(isinstance(manifest.get(*keys), str) for keys in (["apiVersion"], ["kind"], ["metadata", "name"])):
            yield manifest
        elif data is not None:
            fix = "give it apiVersion, kind and metadata.name, or move it out of this folder"
            output.findings.append(manifest.finding(codes.SCHEMA, (), "this is not a Kubernetes object", fix))


def read_output(root: Path, folder: str) -> Output:
    output = Output(f"{COMPILED}/{folder}")
    files = files_below(f"{root}/{output.folder}")
    if not files:
        output.findings.append(
            Finding(codes.OUTDATED, Place(output.folder), "this folder is missing", "run `sublet compile`")
        )
    for name, entry in sorted(files.items()):
        if not (name.startswith((*_APPLIED, "values/", "examples/")) and name.endswith((".yaml", ".yml", ".json"))):
            continue
        path = f"{output.folder}/{name}"
        if not entry.is_file(follow_symlinks=False):
            output.findings.append(Finding(codes.SYMLINK, Place(path), "this is not a file", "run `sublet compile`"))
            continue
        with open(entry.path, "rb", buffering=0) as stream:
            content = stream.read()
        try:
            parsed = documents(content)
        except (ryml.ExceptionBasic, ValueError):
            output.findings.append(Finding(codes.SYNTAX, Place(path), "this is not valid YAML", "run `sublet compile`"))
            continue
        if name.startswith("values/"):
            output.values[name[len("values/") :].rpartition(".")[0]] = File(path, content, 0, parsed[0] or {})
        else:
            (output.applied if name.startswith(_APPLIED) else output.examples).extend(
                _manifests(output, path, content, parsed)
            )
    return output
