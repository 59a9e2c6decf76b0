"""The editor's schemas: what the model says, widened to the forms in which people write it."""

import json
from typing import Any

from pydantic.json_schema import models_json_schema

from sublet.spec.base import Section
from sublet.spec.cluster import ClusterSpec
from sublet.spec.tenant import TenantSpec
from sublet.spec.tier import Tier

SECTIONS: dict[str, type[Section]] = {"tenant": TenantSpec, "tier": Tier, "cluster": ClusterSpec}

Schema = dict[str, Any]
_BLANK = {"type": "null"}
_REFERENCE = {"type": "string", "pattern": r"\$[{\[]"}
# An editor reads YAML 1.2, where even a bare `yes` is text.
_SWITCH_WORDS = [form for word in ("yes", "no", "on", "off") for form in (word, word.title(), word.upper())]
_AS_TEXT: dict[str, Schema] = {
    "boolean": {"enum": [*_SWITCH_WORDS, "true", "false"], "doNotSuggest": True},
    "integer": {"type": "string", "pattern": r"^\s*[0-9]+\s*$"},
}


def _widened(value: Schema, is_tenant: bool, may_be_blank: bool = False) -> Schema:
    about = {key: value[key] for key in ("title", "description", "default") if key in value}
    form = {key: child for key, child in value.items() if key not in about}
    _admit_as_written(form, is_tenant)
    others = [_AS_TEXT[kind] for kind in _AS_TEXT if form.get("type") == kind]
    if may_be_blank:
        others.append(_BLANK)
    if not is_tenant:
        others.append(_REFERENCE)
    if not others:
        return about | form
    forms = form["anyOf"] if list(form) == ["anyOf"] else [form]
    return about | {"anyOf": [*forms, *(other for other in others if other not in forms)]}


def _admit_as_written(schema: Schema, is_tenant: bool) -> None:
    """Widens all that `schema` holds. Only the platform team's files may have references and override prefixes."""
    for name, value in schema.get("properties", {}).items():
        # `check` refuses a blank list that must have an entry.
        is_needed = name in schema.get("required", ()) or (is_tenant and bool({"minItems", "minLength"} & value.keys()))
        schema["properties"][name] = _widened(value, is_tenant, may_be_blank=not is_needed)
    if "properties" in schema and not is_tenant:
        schema["patternProperties"] = {"^[~=]": {}}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _widened(schema[key], is_tenant)
    for form in schema.get("anyOf", ()):
        _admit_as_written(form, is_tenant)


def editor_schema(title: str, sections: list[str], is_tenant: bool = False) -> str:
    models = [SECTIONS[name] for name in sections]
    definitions = models_json_schema([(model, "validation") for model in models])[1]["$defs"]
    classes: dict[str, Any] = {"type": "array", "items": {"type": "string"}}
    parameters: dict[str, Any] = {
        "type": "object",
        "properties": {name: {"$ref": f"#/$defs/{SECTIONS[name].__name__}"} for name in sections},
    }
    if is_tenant:
        classes |= {"minItems": 1, "maxItems": 1, "items": {"type": "string", "pattern": r"^tier\."}}
        parameters |= {"additionalProperties": False, "required": ["tenant"]}
    else:
        # Any key may come from another class.
        for definition in definitions.values():
            definition.pop("required", None)
    for section in (parameters, *definitions.values()):
        _admit_as_written(section, is_tenant)
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": title,
        "type": "object",
        "properties": {"classes": classes, "parameters": parameters},
        "required": ["classes", "parameters"] if is_tenant else [],
        "additionalProperties": False,
        "$defs": definitions,
    }
    return json.dumps(schema, indent=2) + "\n"
