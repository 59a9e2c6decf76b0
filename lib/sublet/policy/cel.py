"""Writing CEL: data as literals, and the variables that expressions need."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from sublet.kube.objects import Constant

_REFERENCE = re.compile(r"\bvariables\.(\w+)")
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"})


def literal(value: object) -> str:
    """The value as CEL. Kubernetes wants the entries of a list or a map to be of one type."""
    if isinstance(value, str):
        return f"'{value.translate(_ESCAPES)}'"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(child)}" for key, child in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    raise TypeError(f"a {type(value).__name__} has no form in CEL")


@lru_cache(maxsize=1024)
def references(expression: str) -> list[str]:
    return list(dict.fromkeys(_REFERENCE.findall(expression)))


def needed(variables: Mapping[str, str], expressions: Iterable[str]) -> list[dict[str, str]]:
    """The variables that the expressions use, directly or not. Each comes after those that it uses itself."""
    ordered: dict[str, dict[str, str]] = {}
    for expression in expressions:
        _add(ordered, variables, references(expression))
    return list(ordered.values())


@lru_cache(maxsize=2048)
def _variable(name: str, expression: str) -> tuple[Constant, list[str]]:
    """Its entry in a policy, and the variables that it uses."""
    return Constant({"name": name, "expression": expression.strip()}), references(expression)


def _add(ordered: dict[str, dict[str, str]], variables: Mapping[str, str], names: list[str]) -> None:
    for name in names:
        if name not in ordered:
            entry, used = _variable(name, variables[name])
            if used:
                _add(ordered, variables, used)
            ordered[name] = entry
