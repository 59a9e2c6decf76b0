"""Kubernetes objects as plain data, and ways to look into one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

Document = dict[str, Any]
"""One Kubernetes object, or any other mapping that is written as YAML or JSON."""
Keys = tuple[str | int, ...]
"""The way to a field, such as `("spec", "containers", 0)`."""


class Constant(dict[str, str]):
    """A mapping of texts that many objects share. It cannot be changed, so it is turned into YAML only once."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        super().__init__(entries)
        self.written: dict[object, str] = {}
        """Its YAML, by the margin at which it stands."""

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError("many objects share this mapping, so replace it with a changed copy")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[str, str]]]:
        """A copy is an ordinary dictionary."""
        return dict, (dict(self),)


@dataclass(frozen=True)
class Resource:
    """A kind of object, as an API server serves it."""

    api_version: str
    kind: str
    plural: str
    namespaced: bool = True

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def name(self) -> str:
        """Its name for kubectl, with the group, since several projects have a Queue or a Config."""
        return f"{self.plural}.{self.group}" if self.group else self.plural

    def path(self, namespace: str = "") -> str:
        within = f"/namespaces/{namespace}" if namespace and self.namespaced else ""
        return f"{api_path(self.api_version)}{within}/{self.plural}"


def api_path(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def dig(node: Any, *keys: str | int, default: Any = None) -> Any:
    """The value at these keys, or `default` if it is absent or null."""
    for key in keys:
        try:
            node = node[key]
        except (LookupError, TypeError):
            return default
    return default if node is None else node


def dotted(keys: Keys) -> str:
    """The keys as text, such as `spec.containers[0]`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")


def group_of(document: Document) -> str:
    return str(document["apiVersion"].rpartition("/")[0])


def is_kind(document: Document, kind: str, group: str = "") -> bool:
    return document["kind"] == kind and group_of(document) == group


def name_of(document: Document) -> str:
    return str(document["metadata"]["name"])


def key_of(document: Document) -> tuple[str, str]:
    """Its namespace and name, each empty if it has none."""
    return document["metadata"].get("namespace", ""), document["metadata"].get("name", "")


def labels_of(document: Document) -> dict[str, str]:
    return dig(document, "metadata", "labels") or {}


def annotations_of(document: Document) -> dict[str, str]:
    return dig(document, "metadata", "annotations") or {}


def condition(document: Document, name: str) -> Document:
    """The entry of that type in its status, or an empty one."""
    return next((entry for entry in dig(document, "status", "conditions", default=()) if entry.get("type") == name), {})
