"""Folders that sit at the top of a checkout, and inside the package in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_HOME = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parents[1]

COMPONENTS = _HOME / "components"
INVENTORY = _HOME / "inventory"
LOCKS = _HOME / "locks"
SCHEMAS = _HOME / "schemas"
