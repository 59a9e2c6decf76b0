"""`python -m tools.bench.self_service` times `review` and `publish` of one raise among 1,000 tenants."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.bench import fleets
from tools.bench.measure import Command

SUBLET = Path(sys.executable).with_name("sublet")
TENANTS, PER_CLUSTER = 1000, 100


def _commands(root: Path, log: Path) -> dict[str, Command]:
    def run(*arguments: str | Path) -> None:
        subprocess.run(arguments, cwd=root, check=True, capture_output=True)

    fleet = fleets.members(TENANTS, PER_CLUSTER)
    fleets.create(root, fleet)
    fleets.add_to_tier(root, "standard", "self_service: {tenants: 1}")
    # With compiled/ committed, `review` has the most to do: it renders both sides.
    run(SUBLET, "compile")
    fleets.commit(root)
    publish: list[str | Path] = [SUBLET, "publish", "--branch", "rendered"]
    run(*publish)
    file = root / fleet[0].path
    file.write_text(file.read_text().replace("cpu: 20", "cpu: 24"))
    run(SUBLET, "compile")
    fleets.commit(root)
    review: list[str | Path] = [SUBLET, "review", "--base=HEAD^", "--head=HEAD", f"--member-of={fleet[0].name}-owners"]
    return {
        "compile": Command([SUBLET, "compile"], root, log, lambda: shutil.rmtree(root / "compiled")),
        "review": Command(review, root, log),
        "publish": Command(publish, root, log),
    }


def main() -> None:
    with TemporaryDirectory(prefix="sublet-bench-") as scratch:
        commands = _commands(Path(scratch, "platform"), Path(scratch, "log"))
        for command in commands.values():
            command.run()
    print(
        f"\n| One raise among {TENANTS:,} tenants | Wall seconds | CPU seconds | CPU, in compiles |\n|---|--:|--:|--:|"
    )
    for name, command in commands.items():
        cpu = command.cpu_times[0]
        print(f"| {name} | {command.seconds:.2f} | {cpu:.2f} | {cpu / commands['compile'].cpu_times[0]:.2f} |")


if __name__ == "__main__":
    main()
