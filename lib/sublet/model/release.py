"""A Helm release: which chart, where, and the inventory's overrides."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sublet.spec.hardware import Chart


@dataclass(frozen=True)
class Release:
    name: str
    namespace: str
    chart: Chart
    overrides: tuple[Mapping[str, Any], ...] = ()

    def values(self, ours: dict[str, Any]) -> dict[str, Any]:
        for override in self.overrides:
            ours = merged(ours, override)
        return ours


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """As Helm merges: mappings key by key, anything else replaced."""
    result = dict(base)
    for key, value in over.items():
        both_mappings = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if both_mappings else value
    return result
