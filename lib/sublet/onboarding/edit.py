"""Changes one key of a tenant's file, and leaves its comments, order and line endings alone."""

import codecs
import json
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString
from ruamel.yaml.util import load_yaml_guess_indent

from sublet.base.findings import Failure, Refused, shown
from sublet.inventory import reader
from sublet.inventory.load import Fleet
from sublet.onboarding.new_tenant import tier_class
from sublet.output.serialize import is_plain
from sublet.spec.tenant import GrantSpec

_TEXT_KEYS = ("description", "cost_center", "department")


def _keys(key: str) -> list[str]:
    key = key.removeprefix("parameters.").removeprefix("tenant.")
    if key == "tier":
        return ["classes"]
    if not key.startswith("gpu."):
        return ["parameters", "tenant", *key.split(".")]
    # A MIG profile has a dot of its own.
    grant, _, last = key.removeprefix("gpu.").rpartition(".")
    is_field = grant and (last in GrantSpec.model_fields or "/" not in grant or "." in grant)
    return ["parameters", "tenant", "gpu", *([grant, last] if is_field else [key.removeprefix("gpu.")])]


def _value(keys: list[str], text: str) -> Any:
    if keys == ["classes"]:
        return [tier_class(text)]
    if keys[-1] in _TEXT_KEYS:
        return text
    if keys[-1] == "owners" and not text.startswith("["):
        return [group.strip() for group in text.split(",")]
    return reader.parse("VALUE", text.encode(errors="backslashreplace"), reader.MAX_TENANT_BYTES)


def _styled(editor: YAML, value: Any) -> Any:
    if isinstance(value, str):
        return value if is_plain(value) else DoubleQuotedScalarString(value)
    if not isinstance(value, dict | list):
        return value
    if isinstance(value, list):
        styled = editor.seq(_styled(editor, item) for item in value)
    else:
        styled = CommentedMap({key: _styled(editor, child) for key, child in value.items()})
    styled.fa.set_flow_style()
    return styled


def _assign(document: Any, keys: list[str], value: Any) -> None:
    for depth, key in enumerate(keys[:-1]):
        if document.get(key) is None:
            document[key] = type(document)()
            if isinstance(document, CommentedMap) and depth > 1 and key != "gpu":
                document[key].fa.set_flow_style()
        document = document[key]
        if not isinstance(document, dict):
            raise Failure(f"{shown(key)} has no keys below it; set it whole")
    if value is not None:
        document[keys[-1]] = value
    elif document.pop(keys[-1], None) is None:
        raise Failure(f"the file does not set {shown('.'.join(keys[2:]))}")


def with_key(fleet: Fleet, path: str, key: str, text: str | None) -> bytes:
    """`text` is None to remove the key."""
    content = fleet.origins.contents.get(path)
    data = content and reader.parse(path, content, reader.MAX_TENANT_BYTES)
    if not content or not isinstance(data, dict):
        raise Refused(*(each for each in fleet.findings if each.place.path == path))
    keys, editor = _keys(key), YAML()
    value = None if text is None else _value(keys, text)
    wanted = json.loads(json.dumps(data))
    _assign(wanted, keys, value)

    by_hand = Failure(f"{path} cannot be rewritten safely, as with anchors that share this value; edit it by hand")
    try:
        source = content.decode("utf-8-sig").replace("\r\n", "\n")
        opening, body, closing = _frame(source)
        editor.preserve_quotes, editor.width = True, 4096
        indent = min(
            (len(line) - len(line.lstrip()) for line in body.splitlines() if line.lstrip().startswith("tenant:")),
            default=2,
        )
        dash = load_yaml_guess_indent(body)[2] or 0
        editor.indent(mapping=indent or 2, sequence=dash + 2, offset=dash)
        document, stream = editor.load(body), StringIO()
        _assign(document, keys, _styled(editor, value))
        editor.dump(document, stream)
    except (YAMLError, UnicodeDecodeError):
        raise by_hand from None
    edited = (opening + stream.getvalue() + closing).replace("\n", "\r\n" if b"\r\n" in content else "\n")
    result = edited.encode("utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8")
    if reader.parse(path, result, reader.MAX_TENANT_BYTES) != wanted:
        raise by_hand
    return result


def _frame(source: str) -> tuple[str, str, str]:
    """What stands before and after the document, which ruamel would drop along with the `---`."""
    lines = source.splitlines(keepends=True)
    inside = [index for index, line in enumerate(lines) if line.strip() and not line.startswith(("#", "---", "..."))]
    return "".join(lines[: inside[0]]), "".join(lines[inside[0] : inside[-1] + 1]), "".join(lines[inside[-1] + 1 :])
