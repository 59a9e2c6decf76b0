"""One target's files, from the components that its classes list."""

import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from sublet import bundled
from sublet.base import codes
from sublet.base.findings import Finding, Place, Refused, shown, suggest
from sublet.compiler import price_list
from sublet.compiler.serialize import Serializer
from sublet.compiler.served_keys import in_force, missing_components
from sublet.component import Files
from sublet.model.cluster import Cluster, Tenant

Target = Cluster | Tenant
_Calls = list[tuple[str, Target]]
"""Functions of a component, each with what it is given."""
_RELATIVE_PATH = re.compile(r"(?!\.\.?(/|$))[\w.+-]+(/(?!\.\.?(/|$))[\w.+-]+)*")


@cache
def _folders(root: Path) -> tuple[Path, Path]:
    """The folders that hold components, the repository's own first."""
    return root / "components", bundled.COMPONENTS


def own_components(root: Path) -> set[str]:
    """The names of the repository's own. In Sublet's checkout that folder holds the built-in ones."""
    own, built_in = _folders(root)
    names = os.listdir(own) if own != built_in and os.path.isdir(own) else []
    return {name for name in names if os.path.isfile(f"{own}/{name}/__init__.py")}


@cache
def component(folders: tuple[Path, ...], name: str) -> ModuleType | None:
    for folder in folders:
        source = folder / name / "__init__.py"
        module_name = f"sublet_component_{name}_{sha256(bytes(folder)).hexdigest()[:8]}"
        if module_name in sys.modules:
            return sys.modules[module_name]
        spec = importlib.util.spec_from_file_location(module_name, source) if source.is_file() else None
        if spec and spec.loader:
            module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(module)
            except BaseException:
                del sys.modules[module_name]
                raise
            return module
    return None


def built_in(name: str) -> ModuleType:
    """A component as it ships with Sublet, whatever the repository has in its place."""
    module = component((bundled.COMPONENTS,), name)
    assert module, name
    return module


def component_findings(root: Path, target: Target, known: set[tuple[str, ...]]) -> list[Finding]:
    """The mistakes in a target's list of components. `known` remembers sound lists, which a tier's tenants share."""
    names = target.parameters.get("components")
    if not isinstance(names, list) or not names or not all(isinstance(name, str) for name in names):
        base = "tenant" if isinstance(target, Tenant) else "platform"
        where = f"of {target.tier_name}" if isinstance(target, Tenant) else "of this file"
        message = "no class gives this target a list of `components`, so nothing would be rendered"
        return [
            Finding(codes.COMPONENT, Place(target.path, ("classes",)), message, f"add `{base}` to the classes {where}")
        ]
    unserved = [finding for _, _, finding in missing_components(root, target, tuple(names))]
    if tuple(names) in known:
        return unserved
    present = sorted({each.parent.name for folder in _folders(root) for each in folder.glob("*/__init__.py")})
    place = Place(target.path, ("parameters", "components"))
    missing = [name for name in names if name not in present]
    if not missing:
        known.add(tuple(names))
        return unserved
    return [Finding(codes.COMPONENT, place, f"there is no component {shown(n)}", suggest(n, present)) for n in missing]


def _crash(root: Path, target: Target, name: str, error: Exception) -> Refused:
    """An error at the component's own line, in place of a traceback."""
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
    place = Place(target.path)
    for file, line in frames:
        if Path(file).is_relative_to(root / "components"):
            place = Place(str(Path(file).relative_to(root)), line=line or 1)
    message = f"the component {name} failed on {target.output}: {type(error).__name__}: {error}"
    return Refused(Finding(codes.COMPONENT, place, message, "correct the component"))


def render(root: Path, target: Target) -> dict[str, str]:
    """Its files, by their paths in its folder. A cluster has its tenants' wiring too."""
    return next(render_each(root, [target]))


def render_each(root: Path, targets: Sequence[Target], unwired: Container[str] = ()) -> Iterator[dict[str, str]]:
    """The files of each. The clusters named in `unwired` are without their tenants' wiring."""
    own = own_components(root)
    drafts = [_draft(root, target, own, unwired) for target in targets]
    # A built-in component does all targets in a row, in half the time, as its code stays in the processor's cache.
    # A repository's own may reuse its objects, so each target with one is written and turned into text by itself.
    together = [draft for draft in drafts if own.isdisjoint(draft.waiting)]
    while together := [draft for draft in together if draft.waiting]:
        for draft in together:
            draft.run_next()
    return (draft.texts() for draft in drafts)


def render_wiring(root: Path, tenant: Tenant) -> dict[str, str]:
    """The files that built-in components write for a tenant in its platform's folder."""
    alone = tenant.alone()
    return _Draft(root, tenant.cluster, lambda name: [("wiring_of_tenant", alone)], {}).texts()


class _Draft:
    """A target's files as data, while its components write them. An error is blamed on the one that caused it."""

    def __init__(self, root: Path, target: Target, calls: Callable[[str], _Calls], sublets: Files) -> None:
        self.root, self.target, self.calls = root, target, calls
        self.waiting = list(in_force(target, target.parameters["components"]))
        """The components that have yet to run."""
        self.files = dict(sublets)
        self.authors = dict.fromkeys(sublets, "sublet")

    def run_next(self) -> None:
        name = self.waiting.pop(0)
        try:
            for path, content in _written(component(_folders(self.root), name), self.calls(name)):
                if not _RELATIVE_PATH.fullmatch(path):
                    raise ValueError(f"{shown(path)} is not a plain path inside the target's folder")
                if path in self.files:
                    raise ValueError(f"the component {self.authors[path]} also writes {path}")
                self.files[path], self.authors[path] = content, name
        except Exception as error:
            raise _crash(self.root, self.target, name, error) from error

    def texts(self) -> dict[str, str]:
        """Its files as text, once the remaining components have run."""
        while self.waiting:
            self.run_next()
        texts, serializer = {}, Serializer(self.files)
        for path, content in self.files.items():
            try:
                if content != []:
                    texts[path] = serializer.text(path)
            except Exception as error:
                raise _crash(self.root, self.target, self.authors[path], error) from error
        return texts


def _draft(root: Path, target: Target, own: set[str], unwired: Container[str]) -> _Draft:
    if isinstance(target, Tenant):
        return _Draft(root, target, lambda name: [("tenant", target if name in own else target.apart)], {})
    tenants = () if target.name in unwired else target.tenants.values()
    alone = [tenant.alone() for tenant in tenants]

    def calls(name: str) -> _Calls:
        return [("platform", target), *(("wiring_of_tenant", tenant) for tenant in (tenants if name in own else alone))]

    return _Draft(root, target, calls, price_list.files(target))


def _written(module: ModuleType | None, calls: _Calls) -> Iterator[tuple[str, Any]]:
    functions = vars(module) if module else {}
    if "tenant" not in functions and "platform" not in functions:
        raise TypeError("it defines neither `tenant` nor `platform`")
    for name, subject in calls:
        if name in functions:
            yield from functions[name](subject).items()
