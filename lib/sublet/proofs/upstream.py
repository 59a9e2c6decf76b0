"""Upstream schemas, pinned by address and SHA-256 in `schemas/upstream.json`."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

from sublet import bundled
from sublet.base.findings import Failure
from sublet.base.scratch import cache_folder
from sublet.compiler.tree import write_file

_MOST_BYTES = 64 * 2**20


class Unavailable(Exception):
    """A schema is pinned, and cannot be had. The message completes "not checked, as ..."."""


class NotPinned(Unavailable):
    """Sublet knows of no schema, so no network or folder would help."""


def lock() -> dict[str, dict[str, Any]]:
    """The pins, each by its file's path below an upstream folder."""
    return dict(json.loads((bundled.SCHEMAS / "upstream.json").read_text(encoding="utf-8")))


class Upstream:
    def __init__(self, folder: Path | None, pins: dict[str, dict[str, Any]] | None = None) -> None:
        self.folder, self.downloads = folder or cache_folder() / "upstream", folder is None
        self.pins = lock() if pins is None else pins
        self.charts = {pin["chart"] for pin in self.pins.values() if "chart" in pin}
        """Each chart whose values have a pinned schema, as `<name>/<version>`."""
        self.outage: str | None = None

    def read(self, key: str, wanted: str) -> bytes:
        """The file whose pin has `wanted` under `key`."""
        name = next((name for name, pin in self.pins.items() if pin.get(key) == wanted), None)
        if name is None:
            raise NotPinned("no schema is pinned for it")
        pin, file = self.pins[name], self.folder / name
        content = file.read_bytes() if file.is_file() else None
        if content is not None and sha256(content).hexdigest() == pin["sha256"]:
            return content
        if self.downloads:
            return self._download(pin["url"], pin["sha256"], file)
        if content is None:
            raise Unavailable(f"--upstream has no {name}")
        raise Failure(f"{file} does not have the pinned SHA-256; replace it with {pin['url']}")

    def _download(self, url: str, digest: str, file: Path) -> bytes:
        from sublet.base import http  # slow to import, and most runs download nothing

        # One failure stands for all, so that a machine without a network waits once.
        if self.outage:
            raise Unavailable(self.outage)
        try:
            answer = http.request("GET", url, timeout=20, most_bytes=_MOST_BYTES)
            if answer.status != 200:
                raise http.Unreachable(f"status {answer.status}")
        except (http.Unreachable, http.TooLarge) as error:
            self.outage = f"its schema could not be downloaded ({error}); pass --upstream DIR"
            raise Unavailable(self.outage) from None
        content = answer.body
        if sha256(content).hexdigest() != digest:
            raise Failure(f"{url} does not have the pinned SHA-256, so it is not used")
        write_file(file, content)
        return content
