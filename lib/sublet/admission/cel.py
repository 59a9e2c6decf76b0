"""Writing CEL: data as literals, and the variables that expressions need."""

import re
from collections.abc import Iterable, Mapping

_REFERENCE = re.compile(r"\bvariables\.(\w+)")
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"})


def literal(value: object) -> str:
    """Kubernetes wants the entries of a list or a map to be of one type."""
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


def references(expression: str) -> list[str]:
    return _REFERENCE.findall(expression)


def needed(variables: Mapping[str, str], expressions: Iterable[str]) -> list[dict[str, str]]:
    """Those that the expressions use, directly or not, in the form and order that a policy declares them."""
    used: set[str] = set()
    waiting = [name for expression in expressions for name in references(expression)]
    while waiting:
        name = waiting.pop()
        if name not in used:
            used.add(name)
            waiting += references(variables[name])
    return [{"name": name, "expression": cel.strip()} for name, cel in variables.items() if name in used]
