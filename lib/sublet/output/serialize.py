"""Data to text, such that Helm, kubectl and PyYAML read every string back as the same string.

This feeds libyaml's emitter directly. PyYAML's representer, in between, took most of a compile's time.
"""

import json
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import lru_cache
from io import StringIO
from math import isfinite
from typing import Any

import yaml

from sublet.component import Embedded, Files, Inline
from sublet.spec.quantity import plain

_SURELY_TEXT = re.compile(r"[A-Za-z/$]|--[a-z]|[0-9]+(m|[KMGTP]i?|[hms])\Z|[0-9]+(\.[0-9]+){2,3}(/[0-9]+)?\Z")
_READ_AS_OTHER = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_MAPPING, _END_MAPPING = yaml.MappingStartEvent(None, None, True, flow_style=False), yaml.MappingEndEvent()
_SEQUENCE, _END_SEQUENCE = (
    yaml.SequenceStartEvent(None, None, True, flow_style=False),
    yaml.SequenceEndEvent(),
)
_DOCUMENT, _END_DOCUMENT = yaml.DocumentStartEvent(explicit=False), yaml.DocumentEndEvent(explicit=False)
_NO_FOLDING = 2**30
ARGO_SKIP_MARKER = "+argocd:skip-file-rendering"
"""Argo CD skips a file that holds these bytes anywhere, even in a tenant's description."""


def is_plain(text: str) -> bool:
    """Whether every YAML reader takes it for text without quotes, punctuation aside."""
    return bool(_SURELY_TEXT.match(text)) and text.lower() not in _READ_AS_OTHER and text.isprintable()


@lru_cache(maxsize=8192)
def _string(text: str) -> yaml.ScalarEvent:
    if ARGO_SKIP_MARKER in text:
        style = '"'
    elif "\n" in text and text.replace("\n", "").isprintable() and not text.startswith(("\n", " ")):
        style = "|"
    elif is_plain(text):
        style = None
    else:
        style = '"'
    return yaml.ScalarEvent(None, None, (True, True), text, style=style)


@lru_cache(maxsize=1024, typed=True)
def _literal(value: bool | int | float | Decimal | None) -> yaml.ScalarEvent:
    if isinstance(value, float) and not isfinite(value):
        raise TypeError(f"{value} has no place in a manifest")
    text = plain(Decimal(str(value))) if isinstance(value, float | Decimal) else json.dumps(value)
    return yaml.ScalarEvent(None, None, (True, True), text)


@lru_cache(maxsize=1)
def _embedded(file: Embedded) -> yaml.ScalarEvent:
    """A vCluster's values are written twice in a row: alone, and inside its release."""
    return _string.__wrapped__(to_json(file.content) if file.json else to_yaml(file.content))


def _walk(emit: Callable[[yaml.Event], None], value: Any, files: Files) -> None:
    """Not a closure: one that calls itself is a cycle, and with the collector off each file would stay in memory."""
    kind = type(value)
    if kind is dict:
        emit(_MAPPING)
        for key, child in value.items():
            emit(_string(key))
            if type(child) is str:
                emit(_string(child))
            else:
                _walk(emit, child, files)
        emit(_END_MAPPING)
    elif kind is list or kind is tuple:
        emit(_SEQUENCE)
        for child in value:
            if type(child) is str:
                emit(_string(child))
            else:
                _walk(emit, child, files)
        emit(_END_SEQUENCE)
    elif value is None or kind in (bool, int, float, Decimal):
        emit(_literal(value))
    elif kind is str:
        emit(_string(value))
    elif kind is Embedded:
        emit(_embedded(value))
    elif kind is Inline:
        if value.path not in files:
            raise TypeError(f"no component wrote {value.path}")
        _walk(emit, files[value.path], files)
    elif isinstance(value, Mapping):
        _walk(emit, dict(value), files)
    else:
        raise TypeError(f"a {kind.__name__} has no place in a manifest")


def _defused(text: str) -> str:
    """The marker only ever stands in double quotes, where YAML and JSON read this escape as the same `+`."""
    return text.replace(ARGO_SKIP_MARKER, "\\u002B" + ARGO_SKIP_MARKER[1:])


def to_yaml(content: Any, files: Files | None = None) -> str:
    """A mapping is one document, and a list is several."""
    stream = StringIO()
    emit = yaml.CBaseDumper(stream, allow_unicode=True, width=_NO_FOLDING).emit
    emit(yaml.StreamStartEvent())
    for document in content if isinstance(content, list) else [content]:
        emit(_DOCUMENT)
        _walk(emit, document, files or {})
        emit(_END_DOCUMENT)
    emit(yaml.StreamEndEvent())
    return _defused(stream.getvalue())


def _number(value: object) -> int | float:
    if not isinstance(value, Decimal):
        raise TypeError(f"a {type(value).__name__} has no place in JSON")
    return int(value) if value == int(value) else float(value)


def to_json(content: Any) -> str:
    return _defused(json.dumps(content, indent=2, default=_number)) + "\n"


def to_text(path: str, files: Files) -> str:
    content = files[path]
    if isinstance(content, str):
        return content
    return to_json(content) if path.endswith(".json") else to_yaml(content, files)
