"""Compiles and runs admission CEL with no cluster, in an environment like the API server's."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_lists, ext_optional, ext_strings

_INPUTS = ("object", "oldObject", "request", "namespaceObject", "params", "variables")
# Without its type's name, `JSONPatch{op: 'add'}` is a map whose keys are these variables.
_PATCH_FIELDS = {name: name for name in ("op", "path", "value", "from")}


class Invalid(Exception):
    """No engine would accept this expression."""


class Unknown(Exception):
    """The expression parses, but calls something that only a real engine may have."""


class Failed(Exception):
    """Evaluation ended in an error, which a policy that fails closed takes for a denial."""


@cache
def _environment() -> Any:
    extensions = [ext_optional.ExtOptional(), ext_strings.ExtStrings(), ext_lists.ExtLists()]
    return cel.NewEnv(variables=dict.fromkeys((*_INPUTS, *_PATCH_FIELDS), cel.Type.DYN), extensions=extensions)


@cache
def compiled(expression: str) -> Any:
    try:
        return _environment().compile(expression.replace("JSONPatch{", "{"))
    except RuntimeError as error:
        cause = str(error).splitlines()[0]
        raise (Unknown if "undeclared reference" in cause else Invalid)(cause) from None


def _evaluate(expression: str, inputs: Mapping[str, Any]) -> Any:
    result = compiled(expression).eval(data={**inputs, **_PATCH_FIELDS})
    if result.type() == cel.Type.ERROR:
        raise Failed(str(result.value()))
    return result.plain_value()


def denials(policy: Mapping[str, Any], request: Mapping[str, Any]) -> Iterator[str]:
    """The message of each validation that fails. `request` has `object`, `oldObject` and the other inputs."""
    variables: dict[str, Any] = {}
    inputs = {**request, "variables": variables}
    for variable in policy["variables"]:
        try:
            variables[variable["name"]] = _evaluate(variable["expression"], inputs)
        except Failed:
            continue  # engines evaluate a variable only when it is used, and then it is missing here
    for validation in policy["validations"]:
        try:
            if _evaluate(validation["expression"], inputs) is not True:
                detailed = validation.get("messageExpression")
                yield _evaluate(detailed, inputs) if detailed else validation["message"]
        except Failed as error:
            yield f"the rule could not be evaluated ({error}): {validation['message']}"
