"""A Kapitan project and a Helm chart that emit a fleet's objects.

Both fill names into what Sublet rendered for one tenant of each shape. They check and compute nothing, and write
no README and no platform files.
"""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from tools.bench.fleets import Member, write

_KADET = """\
import json
from pathlib import Path

from kapitan.inputs.kadet import inventory


def main():
    tenant = inventory().parameters.tenant
    text = Path(__file__).with_name(f"{tenant.shape}.json").read_text()
    for key in ("name", "cluster", "previous"):
        text = text.replace(f"@{key}@", tenant[key])
    return json.loads(text)
"""
_CLASS = """\
parameters:
  kapitan:
    vars: {target: "${_reclass_:name:full}"}
    compile: [{input_type: kadet, input_paths: [tenant], output_type: yaml, output_path: ., prune: false}]
"""
_LOOP = '{{- range .Values.tenants }}\n{{ include (print "shape" .shape) . }}\n{{- end }}\n'


def tenant_files(root: Path, member: Member) -> dict[str, str]:
    cluster = root / "compiled" / member.cluster
    own = cluster / "tenants" / member.name
    files = [*own.rglob("*.yaml"), cluster / f"platform/gitops/tenants/{member.name}.yaml"]
    return {f"{index}-{file.parent.name}": file.read_text(encoding="utf-8") for index, file in enumerate(sorted(files))}


def _documents(text: str) -> list[Any]:
    return [each for each in yaml.load_all(text, yaml.CSafeLoader) if each]


def objects(texts: Iterable[str]) -> Counter[str]:
    return Counter(json.dumps(each, sort_keys=True) for text in texts for each in _documents(text))


def create(compiled: Path, fleet: list[Member], kapitan: Path, chart: Path) -> None:
    project = {"tenant/__init__.py": _KADET, "inventory/classes/tenant.yml": _CLASS}
    templates = {"Chart.yaml": "{apiVersion: v2, name: fleet, version: 1.0.0}", "templates/tenants.yaml": _LOOP}
    shapes: dict[tuple[str, ...], int] = {}
    values = []
    for member in fleet:
        files = tenant_files(compiled, member)
        # Tenants with the same settings can still differ, as in their parts of a department's limit.
        shape = tuple(_with_holes(text, member, "@{}@") for text in files.values())
        if shape not in shapes:
            number = shapes[shape] = len(shapes)
            parsed = json.dumps({path: _documents(text) for path, text in files.items()})
            project[f"tenant/{number}.json"] = _with_holes(parsed, member, "@{}@")
            body = "---\n" + "---\n".join(files.values()).replace("{{", '{{ "{{" }}')
            body = _with_holes(body, member, "{{{{ .{} }}}}")
            templates[f"templates/_{number}.tpl"] = f'{{{{ define "shape{number}" }}}}{body}{{{{ end }}}}'
        values.append(vars(member) | {"shape": shapes[shape]})
        project[member.path] = json.dumps({"classes": ["tenant"], "parameters": {"tenant": values[-1]}})
    write(kapitan, project)
    write(chart, templates | {"values.yaml": json.dumps({"tenants": values})})


def _with_holes(text: str, member: Member, hole: str) -> str:
    for key in ("name", "cluster", "previous"):
        text = text.replace(getattr(member, key), hole.format(key))
    return text
