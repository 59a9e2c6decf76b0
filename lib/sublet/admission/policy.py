"""A set of rules, in the subset of CEL that all three engines run."""

from dataclasses import dataclass
from typing import Any

from sublet.model import names

TENANT = f"string(dyn(namespaceObject).metadata.labels['{names.TENANT_LABEL}'])"


def namespace_text(annotation: str) -> str:
    return f"string(dyn(namespaceObject).metadata.?annotations.orValue({{}})[?'{annotation}'].orValue(''))"


def namespace_list(annotation: str) -> str:
    return f"{namespace_text(annotation)}.split(',').filter(item, item != '')"


COMMON = {
    "new": "dyn(object)",
    # On creation, Kyverno passes an empty object where the API server passes null.
    "created": "oldObject == null || !has(dyn(oldObject).metadata)",
    # On creation the object stands in for its own past, so that "unchanged" needs no special case.
    "old": "variables.created ? dyn(object) : dyn(oldObject)",
    "tenant": TENANT,
    "user": "string(dyn(request).?userInfo.?username.orValue(''))",
    "byPlatform": """'system:masters' in dyn(request).?userInfo.?groups.orValue([])
        || (variables.user.startsWith('system:')
            && !variables.user.startsWith('system:serviceaccount:' + dyn(namespaceObject).metadata.name + ':'))""",
}


@dataclass(frozen=True)
class Rule:
    name: str
    holds: str
    message: str
    detail: str = ""
    """CEL for text that follows the message, such as the tenant's own choices."""


@dataclass(frozen=True)
class Policy:
    name: str
    resources: dict[str, dict[str, str]]
    """By API group: each resource, and its kind."""
    variables: dict[str, str]
    rules: tuple[Rule, ...]

    @property
    def cel(self) -> dict[str, Any]:
        variables = [{"name": name, "expression": _tidy(cel)} for name, cel in (COMMON | self.variables).items()]
        return {"variables": variables, "validations": [_validation(rule) for rule in self.rules]}


def _tidy(expression: str) -> str:
    return "\n".join(line.strip() for line in expression.strip().splitlines())


def _validation(rule: Rule) -> dict[str, Any]:
    message = f"sublet/{rule.name}: {rule.message}"
    validation = {"expression": _tidy(rule.holds), "message": message}
    if rule.detail:
        validation["messageExpression"] = f'"{message} " + {rule.detail}'
    return validation
