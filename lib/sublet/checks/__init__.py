"""Checks over a whole cluster. Each is a pure function from the model to findings."""

import importlib
import pkgutil

from sublet.base.findings import Finding
from sublet.checks.registry import CHECKS, Context
from sublet.model.cluster import Cluster

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")


def run(cluster: Cluster, context: Context) -> list[Finding]:
    return [finding for check in CHECKS for finding in check(cluster, context)]
