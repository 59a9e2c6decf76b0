"""Validators for Kubernetes' own kinds, custom resources and chart values. Each is built once."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import jsonschema_rs
import yaml

from sublet.base import codes
from sublet.base.findings import Finding, nearest
from sublet.compiler.render import Target
from sublet.compiler.tree import COMPILED
from sublet.kube.documents import documents
from sublet.model.cluster import Cluster, Tenant
from sublet.proofs.manifests import File, Output, values_name
from sublet.proofs.upstream import NotPinned, Unavailable, Upstream
from sublet.spec.hardware import Chart


class Skipped(NamedTuple):
    what: str
    why: str
    pinned: bool


Check = Callable[[File], list[Finding]]
Outcome = list[Finding] | Skipped

_FIX = "correct the override or component that writes this"
_BUILT_IN_GROUP = re.compile(
    r"[a-z]*|(admissionregistration|networking|rbac\.authorization|scheduling|storage)\.k8s\.io"
)


@cache
def kubernetes_definitions(minor: int) -> tuple[dict[str, Any], dict[str, str]]:
    """kubernetes-validate's strict definitions, and their names by kind. Its own API reloads them every time."""
    spec = find_spec("kubernetes_validate")
    if spec is None or spec.origin is None:
        raise Unavailable("kubernetes-validate is not installed")
    file = Path(spec.origin).parent / f"kubernetes-json-schema/v1.{minor}.0-local-strict/_definitions.json"
    if not file.is_file():
        raise Unavailable(f"kubernetes-validate has no schemas for 1.{minor}")
    definitions = json.loads(file.read_bytes())["$defs"]
    return definitions, {
        f"{each['group']}/{each['version']}/{each['kind']}".lstrip("/"): name
        for name, definition in definitions.items()
        for each in definition.get("x-kubernetes-group-version-kind", ())
    }


def self_contained(definitions: dict[str, Any], name: str) -> dict[str, Any]:
    used, waiting = {}, [name]
    while waiting:
        if (each := waiting.pop()) not in used:
            used[each] = definitions[each]
            waiting += re.findall(r'"#/\$defs/([^"]+)"', json.dumps(definitions[each]))
    return {"$defs": used, "$ref": f"#/$defs/{name}"}


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """A CRD's schema as JSON Schema that refuses the fields which the API server would."""
    result = dict(schema)
    if schema.get("properties"):
        result["properties"] = {key: _strict(child) for key, child in schema["properties"].items()}
        if not schema.get("x-kubernetes-preserve-unknown-fields"):
            result.setdefault("additionalProperties", False)
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            result[key] = _strict(schema[key])
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if result.pop(flag, False):
            result[flag] = schema[bound]
    if schema.get("nullable") and "type" in schema:
        result["type"] = [schema["type"], "null"]
    return result


def _check_with(schema: dict[str, Any]) -> Check:
    validator = jsonschema_rs.Draft202012Validator(schema)

    def check(file: File) -> list[Finding]:
        if validator.is_valid(file.data):
            return []
        return [
            file.finding(
                codes.SCHEMA, tuple(error.instance_path), f"{_dotted(error.instance_path)}: {error.message[:300]}", _FIX
            )
            for error in validator.iter_errors(file.data)
        ]

    return check


def _dotted(keys: Any) -> str:
    return ".".join(map(str, keys)) or "top level"


def _misspelt(file: File, values: Any, defaults: Any, keys: tuple[str, ...] = ()) -> Iterator[Finding]:
    """Errors for keys that nearly match the chart's defaults. Those omit some real keys, so no more can be told."""
    if isinstance(values, dict) and isinstance(defaults, dict):
        for key, value in values.items():
            if key in defaults:
                yield from _misspelt(file, value, defaults[key], (*keys, key))
            elif (meant := nearest(key, defaults, cutoff=0.85)) and abs(len(meant) - len(key)) < 3:
                message = f"the chart would ignore {_dotted((*keys, key))}"
                yield file.finding(codes.SCHEMA, (*keys, key), message, f"did you mean `{meant}`?")


def _skipped(what: str, reason: Unavailable) -> Skipped:
    return Skipped(what, str(reason), pinned=not isinstance(reason, NotPinned))


class Schemas:
    def __init__(self, upstream: Upstream) -> None:
        self.upstream = upstream
        self.checks: dict[tuple[Any, ...], Check | Unavailable] = {}

    def _once(self, build: Callable[..., Check], *key: Any) -> Check | Unavailable:
        if key not in self.checks:
            try:
                self.checks[key] = build(*key)
            except Unavailable as reason:
                self.checks[key] = reason
        return self.checks[key]

    def _for_kind(self, api_version: str, kind: str, minor: int) -> Check:
        group, _, version = api_version.rpartition("/")
        definitions, names = kubernetes_definitions(minor)
        if name := names.get(f"{api_version}/{kind}"):
            return _check_with(self_contained(definitions, name))
        versions = []
        if not _BUILT_IN_GROUP.fullmatch(group):
            definition = next(filter(None, documents(self.upstream.read("kind", f"{group}/{kind}"))))
            versions = [each for each in definition["spec"]["versions"] if each["served"] and each["name"] == version]
        if not versions:
            message = f"a 1.{minor} cluster does not serve {kind} in {api_version}"
            return lambda file: [file.finding(codes.SCHEMA, ("apiVersion",), message, _FIX)]
        schema = _strict(versions[0]["schema"]["openAPIV3Schema"])
        metadata = self_contained(definitions, "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta")
        schema["properties"] |= {"apiVersion": {}, "kind": {}, "metadata": {"$ref": metadata["$ref"]}}
        return _check_with(schema | {"$defs": metadata["$defs"]})

    def _for_chart(self, name: str, version: str) -> Check:
        content = self.upstream.read("chart", f"{name}/{version}")
        if name == "vcluster":
            return _check_with(json.loads(content))
        defaults = yaml.load(content, yaml.CSafeLoader)
        return lambda file: list(_misspelt(file, file.data, defaults))

    def prepare(self, cluster: Cluster) -> None:
        """Loads the largest schemas before workers fork, so that each need not."""
        self._once(self._for_kind, "v1", "Pod", cluster.minor)
        for chart in {each.release.chart for each in cluster.tenants.values() if each.has_vcluster}:
            self._once(self._for_chart, chart.name, chart.version)

    def check(self, target: Target, output: Output) -> Iterator[tuple[File, Outcome]]:
        cluster = target.cluster if isinstance(target, Tenant) else target
        for manifest in (*output.applied, *output.examples):
            check = self._once(self._for_kind, manifest.data["apiVersion"], manifest.kind, cluster.minor)
            yield manifest, _skipped(manifest.kind, check) if isinstance(check, Unavailable) else check(manifest)
        for name, file in output.values.items():
            of_values = self._for_values(target, name)
            yield file, of_values if isinstance(of_values, Skipped) else of_values(file)

    def unpinned_values(self, target: Target, paths: Iterable[str]) -> Iterator[Skipped]:
        """What `check` would say of the values among these files for which no schema is pinned."""
        folder = f"{COMPILED}/{target.output}/"
        for name in filter(None, (values_name(path.removeprefix(folder)) for path in paths)):
            chart = _chart_of(target, name)
            is_pinned = chart and f"{name}/{chart.version}" in self.upstream.charts
            if not is_pinned and isinstance(skipped := self._for_values(target, name), Skipped):
                yield skipped

    def _for_values(self, target: Target, name: str) -> Check | Skipped:
        if not (chart := _chart_of(target, name)):
            return Skipped(f"values/{name}", "it names no release", pinned=False)
        check = self._once(self._for_chart, name, chart.version)
        return _skipped(f"values for {name} {chart.version}", check) if isinstance(check, Unavailable) else check


def _chart_of(target: Target, name: str) -> Chart | None:
    if isinstance(target, Tenant):
        releases = [target.release]
    else:
        releases = [target.gpu_operator, target.scheduler_release, *target.operators]
    return {release.chart.name: release.chart for release in releases}.get(name)
