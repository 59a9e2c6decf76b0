"""init and upgrade."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    directory: Annotated[Path | None, typer.Argument(metavar="DIR", help="Default: the current folder.")] = None,
    root: Annotated[Path | None, typer.Option(hidden=True)] = None,
    source: Annotated[
        str | None, typer.Option(metavar="URL", help="What CI gives pip to install Sublet. Default: as installed here.")
    ] = None,
    platform_team: Annotated[
        str, typer.Option(metavar="@ORG/TEAM", help="Who owns the platform's files in CODEOWNERS.")
    ] = "@your-org/platform-team",
) -> None:
    """Start a platform repository that compiles at once."""
    from sublet.onboarding.scaffold import scaffold

    for line in scaffold(directory or root or Path(), source, platform_team):
        print(line)


COMMANDS = (init,)
