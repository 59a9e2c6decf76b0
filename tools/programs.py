"""Kubernetes, Helm and the other real programs that tests and the benchmark run, from conda-forge."""

import asyncio
import fcntl
import sys
from pathlib import Path

PACKAGES = [
    "actionlint 1.7.*",
    "etcd 3.4.*",
    "flux 2.8.*",
    "kubernetes-client 1.34.*",
    "kubernetes-helm 4.*",
    "kubernetes-server 1.34.*",
    "kustomize 5.*",
    "opentofu 1.11.*",
]


def install() -> Path:
    prefix = Path(sys.prefix, "programs")
    stamp = prefix / ".installed"
    with open(Path(sys.prefix, ".programs.lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two test runs may start at once
        if not stamp.exists() or stamp.read_text() != str(PACKAGES):
            asyncio.run(_solve_and_install(prefix))
            stamp.write_text(str(PACKAGES))
    return prefix / "bin"


async def _solve_and_install(prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)
