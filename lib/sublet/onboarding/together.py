"""Writes several files, or none of them."""

import os
from contextlib import ExitStack
from pathlib import Path
from shutil import copy2, copymode

from sublet.output.tree import STAGING, staging


def make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(folder.rmdir)


def write_together(root: Path, contents: dict[Path, bytes]) -> None:
    """All that needs room on the disk is staged first. The files then arrive in the order given."""
    with staging(root), ExitStack() as undo:
        stage = root / STAGING
        stage.mkdir()
        for number, (file, content) in enumerate(contents.items()):
            (stage / f"{number}.new").write_bytes(content)
            if file.exists():
                copymode(file, stage / f"{number}.new")
                copy2(file, stage / f"{number}.old", follow_symlinks=False)
        for number, file in enumerate(contents):
            make_folder(file.parent, undo)
            os.replace(stage / f"{number}.new", file)
            if os.path.lexists(stage / f"{number}.old"):
                undo.callback(os.replace, stage / f"{number}.old", file)
            else:
                undo.callback(file.unlink)
        undo.pop_all()
