"""Data to text, such that Helm, kubectl and PyYAML read every string back as the same string.

libyaml quotes and escapes each distinct string, once. Indenting is done here, because handing every value to its
emitter took half of a compile.
"""

import json
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import repeat
from math import isfinite
from typing import Any

import yaml

from sublet.component import Embedded, Files, Inline
from sublet.kube.objects import Constant
from sublet.spec.quantity import plain

_SURELY_TEXT = re.compile(r"[A-Za-z/$]|--[a-z]|[0-9]+(m|[KMGTP]i?|[hms])\Z|[0-9]+(\.[0-9]+){2,3}(/[0-9]+)?\Z")
_LINE_START = re.compile(r"\n(?!\n)")
_READ_AS_OTHER = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_LONGEST_BARE_KEY = 128
_LITERALS = {bool, int, float, Decimal, type(None)}
_EMPTY: dict[type, str] = {dict: "{}", list: "[]", tuple: "[]"}
_NO_FOLDING = 2**30
_OPENING = yaml.StreamStartEvent(), yaml.DocumentStartEvent()
_CLOSING = yaml.DocumentEndEvent(), yaml.StreamEndEvent()
ARGO_SKIP_MARKER = "+argocd:skip-file-rendering"
"""Argo CD skips a file that holds these bytes anywhere, even in a tenant's description."""


def is_plain(text: str) -> bool:
    """Whether every YAML reader takes it for text without quotes, punctuation aside."""
    return bool(_SURELY_TEXT.match(text)) and text.lower() not in _READ_AS_OTHER and text.isprintable()


@lru_cache(maxsize=8192)
def _one_line(text: str) -> str:
    unquoted = is_plain(text) and ARGO_SKIP_MARKER not in text
    if unquoted and text.isascii() and not (": " in text or " #" in text or text.endswith((":", " "))):
        return text
    if not unquoted and text.isascii() and text.isprintable():
        return _defused(json.dumps(text))
    scalar = yaml.ScalarEvent(None, None, (True, True), text, style=None if unquoted else '"')
    events = *_OPENING, scalar, *_CLOSING
    written: str = yaml.emit(events, Dumper=yaml.CBaseDumper, allow_unicode=True, width=_NO_FOLDING)
    return _defused(written.partition("\n")[0])


def _lines(text: str, line: str) -> str:
    """The text as a scalar: a literal block for several lines, unless that would depend on unseen white space."""
    if "\n" not in text:
        return _one_line(text)
    has_loose_space = text.startswith(("\n", " ")) or text.endswith(("\n\n", " ")) or " \n" in text
    if has_loose_space or ARGO_SKIP_MARKER in text or not text.replace("\n", "").isprintable():
        return _one_line(text)
    header = "|" if text.endswith("\n") else "|-"
    return header + _indented("\n" + text.removesuffix("\n"), line)


@lru_cache(maxsize=4096)
def _indented(text: str, line: str) -> str:
    """The text with `line`, a break and an indentation, in place of each break. Empty lines stay empty."""
    return _LINE_START.sub(line, text)


@lru_cache(maxsize=1024, typed=True)
def _literal(value: bool | int | float | Decimal | None) -> str:
    if isinstance(value, float) and not isfinite(value):
        raise TypeError(f"{value} has no place in a manifest")
    return plain(Decimal(str(value))) if isinstance(value, float | Decimal) else json.dumps(value)


def _word(value: Any) -> str | None:
    """A number, a truth value, null, or an empty collection. None for anything else."""
    if type(value) in _LITERALS:
        return _literal(value)
    return _EMPTY[type(value)] if type(value) in _EMPTY and not value else None


class _Margin:
    """What stands before a value: a line break, the indentation, and the dashes of any lists that start with it."""

    def __init__(self, text: str, further: "_Margin | None" = None) -> None:
        self.text = text
        self.further = further or self
        """The margin of the value's further lines."""

    @cached_property
    def deeper(self) -> "_Margin":
        return _Margin(self.text + "  ") if self.further is self else self.further.deeper

    @cached_property
    def dashed(self) -> "_Margin":
        return _Margin(self.text + "- ", self.deeper)


_TOP = _Margin("", _Margin("\n"))
"""No break stands before a file's first line."""


@lru_cache(maxsize=4096)
def _key(margin: _Margin, key: str) -> str:
    name = _one_line(key)
    return margin.text + (f"{name}:" if len(name) <= _LONGEST_BARE_KEY else f"? {name}{margin.further.text}:")


@lru_cache(maxsize=4096)
def _text_item(margin: _Margin, text: str) -> str:
    return margin.text + _lines(text, margin.further.text)


@lru_cache(maxsize=8192)
def _text_entry(margin: _Margin, key: str, text: str) -> str:
    return f"{_key(margin, key)} {_lines(text, margin.deeper.text)}"


class Serializer:
    """Turns one target's files into text. One of them can stand `Inline` in another."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._written: dict[str, list[str]] = {}

    def text(self, path: str) -> str:
        content = self.files[path]
        if isinstance(content, str):
            return content
        return to_json(content) if path.endswith(".json") else _joined(self._pieces_of(path))

    def yaml(self, content: Any) -> str:
        pieces: list[str] = []
        self._documents(content, _TOP, pieces)
        return _joined(pieces)

    def _pieces_of(self, path: str) -> list[str]:
        if path not in self._written:
            pieces: list[str] = []
            self._documents(self.files[path], _TOP, pieces)
            self._written[path] = pieces
        return self._written[path]

    def _documents(self, content: Any, margin: _Margin, pieces: list[str]) -> None:
        """Appends the content to `pieces`. A mapping is one document, and a list is several."""
        for index, document in enumerate(content if isinstance(content, list) else [content]):
            if index:
                margin = margin.further
                pieces.append(f"{margin.text}---")
            self._value(document, margin, pieces)

    def _value(self, value: Any, margin: _Margin, pieces: list[str]) -> None:
        kind = type(value)
        if kind is str:
            pieces.append(_text_item(margin, value))
        elif kind is dict and value:
            self._mapping(value, margin, pieces)
        elif (kind is list or kind is tuple) and value:
            self._sequence(value, margin, pieces)
        elif word := _word(value):
            pieces.append(margin.text + word)
        else:
            self._value(self._as_data(value), margin, pieces)

    def _sequence(self, items: Sequence[Any], margin: _Margin, pieces: list[str]) -> None:
        dashed, next_dashed = margin.dashed, margin.further.dashed
        for item in items:
            # The usual kinds skip `_value`, as a compile writes millions of them.
            if type(item) is str:
                pieces.append(_text_item(dashed, item))
            elif type(item) is Constant:
                pieces.append(item.written.get(dashed) or self._constant(item, dashed))
            elif type(item) is dict and item:
                self._mapping(item, dashed, pieces)
            else:
                self._value(item, dashed, pieces)
            dashed = next_dashed

    def _mapping(self, mapping: dict[str, Any], margin: _Margin, pieces: list[str]) -> None:
        further = margin.further
        for key, value in mapping.items():
            kind = type(value)
            if kind is str:
                pieces.append(_text_entry(margin, key, value))
            elif kind is dict and value:
                pieces.append(_key(margin, key))
                self._mapping(value, further.deeper, pieces)
            elif (kind is list or kind is tuple) and value:
                pieces.append(_key(margin, key))
                self._sequence(value, further, pieces)
            elif kind in _LITERALS:
                pieces += _key(margin, key), " ", _literal(value)
            else:
                self._other_entry(key, value, margin, pieces)
            margin = further

    def _other_entry(self, key: str, value: Any, margin: _Margin, pieces: list[str]) -> None:
        if word := _word(value):
            pieces.append(f"{_key(margin, key)} {word}")
        elif type(value) is Embedded and value.content and not value.json:
            # Our own YAML has no loose white space, so it always fits a literal block.
            pieces.append(f"{_key(margin, key)} |")
            self._documents(value.content, margin.deeper, pieces)
        elif type(value) is Inline and self._is_yaml_mapping(value.path):
            line = margin.deeper.text
            pieces += _key(margin, key), line, *map(_indented, self._pieces_of(value.path), repeat(line))
        else:
            self._mapping({key: self._as_data(value)}, margin, pieces)

    def _constant(self, mapping: Constant, margin: _Margin) -> str:
        pieces: list[str] = []
        self._value(dict(mapping), margin, pieces)
        mapping.written[margin] = "".join(pieces)
        return mapping.written[margin]

    def _is_yaml_mapping(self, path: str) -> bool:
        content = self.files.get(path)
        return type(content) is dict and bool(content) and not path.endswith(".json")

    def _as_data(self, value: Any) -> Any:
        if type(value) is Embedded:
            return to_json(value.content) if value.json else to_yaml(value.content)
        if type(value) is Inline:
            if value.path not in self.files:
                raise TypeError(f"no component wrote {value.path}")
            return self.files[value.path]
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"a {type(value).__name__} has no place in a manifest")


def _joined(pieces: list[str]) -> str:
    return "".join([*pieces, "\n"]) if pieces else ""


def _defused(text: str) -> str:
    """The text with Argo CD's marker escaped. It stands only in double quotes, where the escape means the same."""
    return text.replace(ARGO_SKIP_MARKER, "\\u002B" + ARGO_SKIP_MARKER[1:])


def to_yaml(content: Any) -> str:
    return Serializer({}).yaml(content)


def _number(value: object) -> int | float:
    if not isinstance(value, Decimal):
        raise TypeError(f"a {type(value).__name__} has no place in JSON")
    return int(value) if value == int(value) else float(value)


def to_json(content: Any) -> str:
    return _defused(json.dumps(content, indent=2, default=_number)) + "\n"
