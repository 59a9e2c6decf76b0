"""The warnings that a change brings, or makes worse."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sublet.base import codes
from sublet.base.findings import Finding
from sublet.base.harm import Harm
from sublet.inventory.load import Fleet
from sublet.review.hazards.kind import Hazard, affected, hazard
from sublet.spec.quantity import plain


@dataclass(frozen=True)
class _Identity:
    """What makes two warnings the same one, whatever their words and lines."""

    code: codes.Code
    subject: str
    keys: str


@dataclass(frozen=True)
class _Extent:
    count: int
    amount: Decimal
    victims: frozenset[str]

    @classmethod
    def of(cls, findings: list[Finding]) -> "_Extent":
        harms = [finding for finding in findings if isinstance(finding, Harm)]
        amount = sum((harm.amount for harm in harms), Decimal(0))
        return cls(len(findings), amount, frozenset(name for harm in harms for name in harm.victims))

    def exceeds(self, other: "_Extent") -> bool:
        return self.count > other.count or self.amount > other.amount or not self.victims <= other.victims

    @property
    def facts(self) -> list[object]:
        return [self.count, plain(self.amount), sorted(self.victims)]


def _spelt_out(document: Any, keys: tuple[str | int, ...]) -> Iterator[Any]:
    """A list's entry stands for its index, which shifts. A single value at the end is part of what is wrong."""
    value = document
    for key in keys:
        if isinstance(key, int):
            value = value[key] if isinstance(value, list) and key < len(value) else value
            yield value
        else:
            value = value.get(key) if isinstance(value, Mapping) else None
            yield key
    if not isinstance(value, Mapping | list):
        yield value


def _warnings(fleet: Fleet) -> dict[_Identity, list[Finding]]:
    targets = {target.path: target for target in fleet.targets}
    classes = {path: name for name, path in fleet.layout.classes.items()}
    found: dict[_Identity, list[Finding]] = {}
    for finding in fleet.findings:
        if finding.severity != "warning":
            continue
        if isinstance(finding, Harm) and finding.subject:
            found.setdefault(_Identity(finding.code, finding.subject, ""), []).append(finding)
            continue
        path = finding.place.path
        if target := targets.get(path):
            subject, document = target.output.replace("/tenants/", "/", 1), {"parameters": target.parameters}
        else:
            subject, document = classes.get(path, path), fleet.documents.get(path, {})
        keys = json.dumps(list(_spelt_out(document, finding.place.keys)), sort_keys=True, default=str)
        found.setdefault(_Identity(finding.code, subject, keys), []).append(finding)
    return found


def compare(old: Fleet, head: Fleet) -> tuple[list[Finding], list[Hazard]]:
    """Those that are only shown, and those of real harm."""
    earlier = _warnings(old)
    warnings, hazards = [], []
    for identity, findings in _warnings(head).items():
        was, now = _Extent.of(earlier.get(identity, [])), _Extent.of(findings)
        if not now.exceeds(was):
            continue
        if identity.code not in codes.HAZARDS:
            warnings += findings
            continue
        change = "; ".join(finding.message for finding in findings)
        lost = codes.WARNINGS[identity.code] + (f" {affected(sorted(now.victims))}" if now.victims else "")
        facts = {identity.keys: (was.facts, now.facts)}
        hazards.append(hazard(identity.code, identity.subject, facts, change, lost, findings[0].fix))
    return warnings, hazards
