"""Renders and proves a fleet for publishing, except for the parts that the last publication vouches for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sublet.base import git
from sublet.base.findings import Refused
from sublet.base.parallel import spread_batches
from sublet.compiler.build import part_files
from sublet.compiler.kapitan_inputs import compile_other_inputs, missing_inputs
from sublet.compiler.parts import Blobs, Parts, blobs_of, receipt
from sublet.compiler.render import Target
from sublet.compiler.spared import may_be_committed
from sublet.compiler.tree import COMPILED
from sublet.forge import seal
from sublet.inventory.load import Fleet
from sublet.model.cluster import Cluster, Tenant
from sublet.proofs import neighbours

# Past this many, searching the others for their names costs about as much as proving them.
_MOST_TRACED = 50


@dataclass
class Rework:
    """Writes what must be proved into the `compiled/` of `parts.fleet`, which starts empty."""

    parts: Parts
    published: git.Snapshot
    """Before the first publication it has no files, and any commit of the repository."""
    held: dict[str, Blobs]
    """The published files, by part."""
    receipts: dict[str, bytes]
    """By part, for the output as it stands."""
    from_kapitan: dict[str, dict[str, bytes]]
    vouched_files: set[str]
    """The published files that this compiler is known to have given for the last inventory."""
    rendered: dict[str, Blobs] = field(default_factory=dict)

    @classmethod
    def of(cls, old: Fleet, new: Fleet, published: git.Snapshot, message: str, scratch: Path) -> "Rework":
        """`message` is that of the last publication, which had `old` for its inventory."""
        if problems := missing_inputs(new):
            raise Refused(*problems)
        blobs = {path: blob for path, blob in published.blobs.items() if not may_be_committed(path)}
        before, parts = Parts(old), Parts(new)
        groups = before.grouped(blobs)
        earlier = before.receipts(groups)
        vouched = seal.vouched(message, earlier)
        vouched_files = {path for output, its in earlier.items() if its in vouched for path in groups[output]}
        held = parts.grouped(blobs) if vouched else {}
        rework = cls(parts, published, held, parts.receipts(held), compile_other_inputs(new), vouched_files)

        changed = [target for target in new.targets if rework.receipts.get(target.output) not in vouched]
        tenants: dict[str, list[Tenant]] = {target.name: [] for target in changed if isinstance(target, Cluster)}
        for target in changed:
            if isinstance(target, Tenant):
                tenants.setdefault(target.cluster.name, []).append(target)
        rework._render([*(new.clusters[name] for name in tenants), *changed])
        bystanders = (
            rework._bystanders(old.clusters.get(name), new.clusters[name], its, scratch / name)
            for name, its in tenants.items()
        )
        rework._render([tenant for found in bystanders for tenant in found])
        return rework

    @property
    def untouched(self) -> dict[str, Blobs]:
        """The parts that were proved before, and need not be again."""
        outputs = (target.output for target in self.parts.fleet.targets)
        return {output: self.held[output] for output in outputs if output not in self.rendered}

    @property
    def blobs(self) -> Blobs:
        """The whole output."""
        return {path: blob for part in (self.untouched | self.rendered).values() for path, blob in part.items()}

    def _render(self, targets: list[Target]) -> None:
        def write(batch: Sequence[Target]) -> Iterator[tuple[Blobs, bytes | None]]:
            for target, files in part_files(self.parts, batch, self.from_kapitan):
                git.write_files(self.parts.fleet.root, files)
                yield blobs_of(files, self.published.commit), self.parts.inputs(target)

        left = [target for target in dict.fromkeys(targets) if target.output not in self.rendered]
        for target, (blobs, inputs) in zip(left, spread_batches(write, left), strict=True):
            self.rendered[target.output] = blobs
            if inputs:
                self.receipts[target.output] = receipt(inputs, blobs)

    def _bystanders(self, old: Cluster | None, new: Cluster, changed: list[Tenant], scratch: Path) -> list[Tenant]:
        """The tenants whose proofs may come out differently, although their own files are the same."""
        everyone = list(new.tenants.values())
        if not old or len(changed) == len(everyone) or self.rendered[new.output] != self.held.get(new.output):
            return everyone
        if len(changed) > _MOST_TRACED or neighbours.brings_a_new_kind(old, changed):
            return everyone
        old_root = self.published.export(scratch, [path for each in changed for path in self.held.get(each.output, ())])
        names = neighbours.changed_names(old, new, changed, old_root, self.parts.fleet.root)
        naming = set(map(self.parts.owner, self.published.files_naming(names, f"{COMPILED}/{new.name}")))
        return [tenant for tenant in everyone if tenant.output in naming]
