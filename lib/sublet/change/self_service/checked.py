"""Reasons from the change's files, the checks and the plan."""

from collections.abc import Iterable, Iterator, Mapping

from sublet.base.findings import Finding, errors, listing
from sublet.change.attention import Attention
from sublet.change.self_service.case import Case, Code, Reason, rule
from sublet.change.self_service.change import Change
from sublet.compiler.build import unlike
from sublet.compiler.kapitan_inputs import compile_other_inputs
from sublet.compiler.parts import Blobs, Parts
from sublet.compiler.spared import may_be_committed
from sublet.compiler.tree import COMPILED
from sublet.inventory.load import Fleet

MOST_TENANTS = 5

OTHER_FILE = Code("other-file", "Something changes that is neither an ordinary tenant file nor compiled output.")
BEHIND = Code("behind", "The base has changed the same file since the branch left it.")
MANY_TENANTS = Code("many-tenants", f"More than {MOST_TENANTS} tenants change at once.")
CHECK_FAILS = Code("check-fails", "`sublet check` has an error, such as a ceiling or an oversold pool.")
OUTPUT_DIFFERS = Code("output-differs", "`compiled/` is not exactly what the base's compiler gives.")
HAZARD = Code("hazard", "The plan has a hazard, approved or not.")
ATTENTION = Code("attention", "The plan asks for attention.")


@rule
def only_tenant_files_change(case: Case) -> Iterator[Reason]:
    for path in case.change.others:
        if not (path in case.turned_platforms and case.is_expiry):
            yield OTHER_FILE.because(f"{path} changes, and is not an ordinary tenant file", path)


@rule
def the_merge_is_plain(case: Case) -> Iterator[Reason]:
    if paths := case.change.overtaken:
        yield BEHIND.because(f"the base has changed {listing(paths, 3)} too; update the branch")


@rule
def few_tenants_change(case: Case) -> Iterator[Reason]:
    if len(case.edits) > MOST_TENANTS and not case.is_expiry:
        yield MANY_TENANTS.because(f"{len(case.edits)} tenants change, and at most {MOST_TENANTS} may at once")


def of_findings(findings: Iterable[Finding]) -> Iterator[Reason]:
    for finding in errors(findings):
        yield CHECK_FAILS.because(f"{finding.code}: {finding.message}; {finding.fix}", finding.place.path)


@rule
def the_checks_pass(case: Case) -> Iterator[Reason]:
    return of_findings(case.new.findings)


def left_alone(change: Change, old: Fleet, new: Fleet) -> set[bytes]:
    """The receipts of the parts of which the change touches neither the inputs nor the files."""

    def receipts(fleet: Fleet, files: Mapping[str, str | None]) -> set[bytes]:
        parts = Parts(fleet)
        output = {path: blob for path, blob in files.items() if blob and not may_be_committed(path)}
        return set(parts.receipts(parts.grouped(output)).values())

    held = change.base.below(COMPILED)
    return receipts(old, held) & receipts(new, held | change.output)


def _not_the_compilers(case: Case, merged: Blobs) -> set[str]:
    """The paths at which this output differs from what the compiler gives, or has a file that nothing gives."""
    parts = Parts(case.new)
    held = parts.grouped(merged)
    right = unlike(parts, held, case.change.base.commit, case.receipts, compile_other_inputs(case.new))
    expected: Blobs = {}
    for target in case.new.targets:
        expected |= right[target] if target in right else held.get(target.output, {})
    return set() if expected == merged else {path for path, _ in merged.items() ^ expected.items()}


@rule
def the_output_is_the_compilers(case: Case) -> Iterator[Reason]:
    held, changed = case.change.base.below(COMPILED), case.change.output
    kept = set(filter(may_be_committed, held))
    if len(held) == len(kept):
        if changed:
            yield OUTPUT_DIFFERS.because(f"the base holds no output, and this changes {listing(sorted(changed), 3)}")
    elif case.plan:
        merged = {path: blob for path, blob in (held | changed).items() if blob and path not in kept}
        if wrong := sorted(_not_the_compilers(case, merged) | (kept & changed.keys())):
            message = f"the base's compiler gives something else for {listing(wrong, 3)}; run `sublet compile`"
            yield OUTPUT_DIFFERS.because(message)


@rule
def nothing_is_lost(case: Case) -> Iterator[Reason]:
    for hazard in case.plan.hazards if case.plan else ():
        yield HAZARD.because(f"{hazard.code}: {hazard.change}")


@rule
def nothing_needs_attention(case: Case) -> Iterator[Reason]:
    for entry in case.plan.attention if case.plan else ():
        # The plan goes by today, and the request may be some days old.
        if entry.code in ("guarantee-moved", "outage-deepened") and case.is_expiry:
            continue
        # `loans` says whose consent a loan needs, and `ownership` lets only a tenant's owners edit its file.
        if entry.code not in ("loan", "cut") and not _joins_its_own_department(case, entry):
            yield ATTENTION.because(f"{entry.code}: {entry.message}", entry.file, _others_owners(case, entry))


def _joins_its_own_department(case: Case, entry: Attention) -> bool:
    """Whether this is a new tenant joining a department that its owners draw on already."""
    if entry.code != "department":
        return False
    return any(
        (sibling.cluster.name, sibling.spec.department) == (entry.cluster, newcomer.spec.department)
        for newcomer in case.newcomers
        if newcomer.path == entry.file
        for sibling in case.siblings(newcomer)
        if not sibling.retired
    )


def _others_owners(case: Case, entry: Attention) -> list[str]:
    cluster = case.old.clusters.get(entry.cluster or "")
    if not cluster or len(entry.affects) > MOST_TENANTS:
        return []
    others = [cluster.tenants[name] for name in entry.affects if name != entry.tenant and name in cluster.tenants]
    return [group for tenant in others for group in tenant.owner_groups]
