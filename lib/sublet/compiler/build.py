"""Renders a fleet, and compares it with `compiled/` or writes it there."""

from collections.abc import Iterator, Sequence

from sublet.base import codes
from sublet.base.findings import Finding, Place, Refused, errors
from sublet.base.parallel import Progress, spread_batches
from sublet.compiler import receipts, tree
from sublet.compiler.kapitan_inputs import compile_other_inputs, missing_inputs
from sublet.compiler.parts import Blobs, Parts, blobs_of, receipt
from sublet.compiler.receipts import Receipts
from sublet.compiler.render import Target, render_each, render_wiring
from sublet.inventory.load import Fleet
from sublet.model.cluster import Cluster, Tenant

FromKapitan = dict[str, dict[str, bytes]]


def _encoded(texts: dict[str, str]) -> dict[str, bytes]:
    return {path: text.encode() for path, text in texts.items()}


def _whole(target: Target, texts: dict[str, str], from_kapitan: FromKapitan) -> dict[str, bytes]:
    """What its components wrote, with what its Kapitan inputs did."""
    files, others = _encoded(texts), from_kapitan.get(target.output, {})
    for path in others.keys() & files.keys():
        message = f"a Kapitan input and a component both write {target.output}/{path}"
        raise Refused(Finding(codes.COMPONENT, Place(target.path), message, "give the input another file name"))
    files |= others
    if isinstance(target, Cluster):
        layers = {path.split("/")[1] for path in files if path.startswith("manifests/")}
        _check_layers(target, layers)
    return files


def target_files(
    fleet: Fleet, targets: Sequence[Target], from_kapitan: FromKapitan
) -> Iterator[tuple[Target, dict[str, bytes]]]:
    """Each target with its files, by their paths in its folder."""
    for target, texts in zip(targets, render_each(fleet.root, targets), strict=True):
        yield target, _whole(target, texts, from_kapitan)


def part_files(
    parts: Parts, targets: Sequence[Target], from_kapitan: FromKapitan | None
) -> Iterator[tuple[Target, dict[str, bytes]]]:
    """Each target with its part's files, by their paths from the platform's folder. None leaves Kapitan's out."""
    root = parts.fleet.root
    for target, texts in zip(targets, render_each(root, targets, parts.wired), strict=True):
        is_partial = from_kapitan is None and not parts.is_built_in(target)
        files = _placed(target, _encoded(texts) if is_partial else _whole(target, texts, from_kapitan or {}))
        if isinstance(target, Tenant) and target.cluster.name in parts.wired:
            files |= _placed(target.cluster, _encoded(render_wiring(root, target)))
        yield target, files


def _placed(target: Target, files: dict[str, bytes]) -> dict[str, bytes]:
    folder = f"{tree.COMPILED}/{target.output}/"
    return {folder + path: content for path, content in files.items()}


def unlike(
    parts: Parts,
    held: dict[str, Blobs],
    like: str | None,
    known: Receipts,
    from_kapitan: FromKapitan | None,
    progress: Progress | None = None,
) -> dict[Target, Blobs]:
    """The right files of each part for which `held` has others. A part that has a receipt is not rendered."""
    receipts = parts.receipts(held)
    unknown = [target for target in parts.fleet.targets if receipts.get(target.output) not in known]

    def rendered(batch: Sequence[Target]) -> Iterator[tuple[Blobs, bytes | None]]:
        for target, files in part_files(parts, batch, from_kapitan):
            yield blobs_of(files, like), parts.inputs(target)

    found = {}
    for target, (blobs, inputs) in zip(unknown, spread_batches(rendered, unknown, progress), strict=True):
        if inputs:
            known.add(receipt(inputs, blobs))
        if blobs != held.get(target.output, {}):
            found[target] = blobs
    return found


def _check_layers(cluster: Cluster, written: set[str]) -> None:
    place = cluster.place.at("layers")
    applied = {*cluster.stages, *cluster.side_layers} - {"operators"}
    for layer in sorted(written - applied):
        message = f"nothing would apply manifests/{layer}"
        raise Refused(Finding(codes.COMPONENT, place, message, "write to a folder that is listed in `cluster.layers`"))
    for layer in sorted(applied - written):
        message = f"nothing writes to manifests/{layer}, so GitOps would fail on it"
        raise Refused(Finding(codes.COMPONENT, place, message, "list the component that fills it, or remove the layer"))


def difference(fleet: Fleet, only: str | None, stage: bool, progress: Progress | None = None) -> tree.Difference:
    if problems := errors(fleet.findings) or missing_inputs(fleet):
        raise Refused(*problems)
    from_kapitan = compile_other_inputs(fleet)
    targets = fleet.targets
    present, total = tree.survey(fleet.root, {target.output for target in targets}, only)

    parts, keeps_receipts = Parts(fleet), len(targets) >= receipts.WORTH_KEEPING
    if keeps_receipts:
        receipts.this_compiler()  # before the workers fork

    def compare(batch: Sequence[Target]) -> Iterator[tuple[tree.Difference, Blobs, bytes | None]]:
        for target, files in target_files(fleet, batch, from_kapitan):
            found = tree.compare(fleet.root, target.output, files, target.output in present, stage)
            if keeps_receipts:
                yield found, blobs_of(_placed(target, files), None), parts.inputs(target)
            else:
                yield found, {}, None

    blobs: Blobs = {}
    made_from: dict[str, bytes] = {}
    for target, (found, its_blobs, inputs) in zip(targets, spread_batches(compare, targets, progress), strict=True):
        total.add(found)
        blobs |= its_blobs
        made_from |= {target.output: inputs} if inputs else {}
    with receipts.kept(len(targets)) as known:
        for output, its_blobs in parts.grouped(blobs).items():
            if output in made_from:
                known.add(receipt(made_from[output], its_blobs))
    return total


def write(fleet: Fleet, only: str | None, progress: Progress | None = None) -> tree.Difference:
    """Updates `compiled/` once every target has rendered, and returns what changed. Hold `tree.exclusive`."""
    with tree.staging(fleet.root):
        changes = difference(fleet, only, stage=True, progress=progress)
        tree.commit(fleet.root, changes)
    return changes


def outdated(changes: tree.Difference) -> list[Finding]:
    fix = "run `sublet compile` and commit the result"
    kinds = {
        "is missing": changes.missing,
        "was edited, or is stale": changes.edited,
        "is orphaned: nothing in the inventory gives it": changes.orphaned,
    }
    return [
        Finding(codes.OUTDATED, Place(f"{tree.COMPILED}/{path}"), f"this file {state}", fix)
        for state, paths in kinds.items()
        for path in sorted(paths)
    ]
