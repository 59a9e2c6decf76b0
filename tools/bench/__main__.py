"""`python -m tools.bench [SIZE ...]` prints Markdown tables."""

import compileall
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import sublet
from sublet import bundled
from sublet.base.parallel import cores
from sublet.forge import pipelines
from sublet.repository.declared import Options
from sublet.repository.scaffold import scaffold
from tools import programs
from tools.bench import fleets, rivals
from tools.bench.measure import Command

SUBLET, KAPITAN = (Path(sys.executable).with_name(name) for name in ("sublet", "kapitan"))
TUNED = ["--inventory-backend=reclass-rs", "--compose-target-name", "--yaml-use-rapidyaml"]
PER_CLUSTER = 100
ROUNDS = 3
HUGE = 10_000
Results = dict[str, Command]


def _from_nothing(arguments: list[str | Path], root: Path) -> Command:
    def prepare() -> None:
        shutil.rmtree(root / "compiled", ignore_errors=True)
        os.sync()

    return Command(arguments, root, root.with_suffix(".log"), prepare)


def _in_turn(commands: Results, rounds: int) -> Results:
    """Taking turns spreads any drift of the machine over all commands alike."""
    for _ in range(rounds):
        for command in commands.values():
            command.run()
    return commands


def _require_same_objects(scratch: Path, fleet: list[fleets.Member]) -> None:
    ours = rivals.objects(text for each in fleet for text in rivals.tenant_files(scratch / "sublet", each).values())
    theirs = {
        "Kapitan": (file.read_text() for file in (scratch / "kapitan/compiled").rglob("*.yaml")),
        "Helm": [(scratch / "helm.log").read_text()],
    }
    for name, texts in theirs.items():
        if rivals.objects(texts) != ours:
            raise SystemExit(f"{name} emits other objects than Sublet, so the times cannot be compared")
    print(f"{len(fleet):,} tenants: {ours.total():,} documents, the same from all three", file=sys.stderr)


def fleet_of(size: int, scratch: Path) -> Results:
    root, single, kapitan, chart = (scratch / name for name in ("sublet", "single", "kapitan", "helm"))
    fleet = fleets.members(size, PER_CLUSTER)
    fleets.create(root, fleet)
    fleets.create(single, fleets.members(size, size))
    # `plan` reviews the last tenant's arrival.
    newcomer = (root / fleet[-1].path).rename(scratch / "newcomer")
    subprocess.run([SUBLET, "compile"], cwd=root, check=True, capture_output=True)
    fleets.commit(root)
    newcomer.rename(root / fleet[-1].path)
    subprocess.run([SUBLET, "compile"], cwd=root, check=True, capture_output=True)
    rivals.create(root, fleet, kapitan, chart)

    log = scratch / "other.log"
    commands = {
        "compile": _from_nothing([SUBLET, "compile"], root),
        "compile, nothing changed": Command([SUBLET, "compile"], root, log),
        "compile, one cluster": _from_nothing([SUBLET, "compile"], single),
        "check": Command([SUBLET, "check"], root, log),
        "plan": Command([SUBLET, "plan", "--base", "HEAD"], root, log),
        "validate": Command([SUBLET, "validate"], root, log),
        "Kapitan": _from_nothing([KAPITAN, "compile", *TUNED], kapitan),
        "Helm": Command([programs.install() / "helm", "template", "."], chart, scratch / "helm.log"),
    }
    for command in commands.values():
        command.run(timed=False)
    _require_same_objects(scratch, fleet)
    return _in_turn(commands, ROUNDS)


def huge_fleet(scratch: Path) -> Command:
    fleets.create(scratch, fleets.members(HUGE, PER_CLUSTER))
    command = _from_nothing([SUBLET, "compile"], scratch)
    command.run(timed=False)
    command.run()
    return command


def example(scratch: Path) -> Results:
    scaffold(root := scratch / "example", Options(), pipelines.files, None)
    commands = {
        "sublet compile": _from_nothing([SUBLET, "compile"], root),
        "kapitan compile": _from_nothing([KAPITAN, "compile"], root),
        "sublet --help": Command([SUBLET, "--help"], root, scratch / "help.log"),
    }
    return _in_turn(commands, ROUNDS)


def _table(corner: str, sizes: list[int], rows: dict[str, list[str]]) -> None:
    print(f"\n| {corner} | {' | '.join(f'{size:,}' for size in sizes)} |\n|---|{'--:|' * len(sizes)}")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


def main(sizes: list[int]) -> None:
    # As pip does for Kapitan, and for a Sublet that is not installed from its checkout.
    for folder in (Path(sublet.__file__).parent, bundled.COMPONENTS):
        compileall.compile_dir(folder, quiet=1)
    with TemporaryDirectory(prefix="sublet-bench-") as scratch:
        small = example(Path(scratch))
        runs = [fleet_of(size, Path(scratch, str(size))) for size in sizes]
        huge = huge_fleet(Path(scratch, "huge"))
    print(
        f"{cores()} cores. The example: " + ", ".join(f"`{name}` {each.seconds:.2f} s" for name, each in small.items())
    )
    _table("Seconds, by tenants", sizes, {name: [f"{run[name].seconds:.2f}" for run in runs] for name in runs[0]})
    cpu = {name: [f"{run[name].cpu:.2f}" for run in runs] for name in runs[0]}
    _table("CPU seconds, by tenants", sizes, cpu)
    _table("Peak MB, by tenants", sizes, {name: [f"{run[name].peak:,.0f}" for run in runs] for name in runs[0]})
    pairs = [("Kapitan", "compile"), ("compile", "Helm"), *((x, "compile") for x in ("check", "plan", "validate"))]
    ratios = {f"{a} / {b}": [f"{run[a].seconds / run[b].seconds:.2f}" for run in runs] for a, b in pairs}
    _table("Ratio of times", sizes, ratios)
    print(f"\n{HUGE:,} tenants compile in {huge.seconds:.1f} s and {huge.peak:,.0f} MB")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [100, 1000])
