"""Decides whether a change needs a person. It is read as data, and judged by the base's policy and the base's code."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sublet.base import clock
from sublet.base.findings import Refused, errors
from sublet.change import earlier
from sublet.change.expiry import turned_platforms
from sublet.change.plan import between
from sublet.change.self_service import checked, held, loans, ownership
from sublet.change.self_service.case import CODES, PLATFORM_TEAM, RULES, Case, Membership, Reason, Reviewers
from sublet.change.self_service.change import Change
from sublet.compiler.pipeline import examine
from sublet.compiler.receipts import Receipts
from sublet.compiler.tree import COMPILED
from sublet.inventory.layout import TARGETS
from sublet.inventory.load import Fleet

_OUTPUT = f"{COMPILED}/"

# Importing a module registers its rules.
__all__ = [
    "CODES",
    "Change",
    "Membership",
    "Reason",
    "Reviewers",
    "Verdict",
    "checked",
    "held",
    "judge",
    "loans",
    "ownership",
]


@dataclass(frozen=True)
class Verdict:
    base: str | None
    head: str | None
    """None for the working tree."""
    reasons: list[Reason]

    @property
    def approvers(self) -> list[str]:
        return list(dict.fromkeys(name for reason in self.reasons for name in reason.approvers))

    @property
    def awaits_only_lenders(self) -> bool:
        return bool(self.reasons) and PLATFORM_TEAM not in self.approvers


def judge(
    change: Change, is_member: Membership, reviewers: Reviewers, known: Receipts, is_checked: bool = False
) -> Verdict:
    """`is_checked` says that the pipeline, and so `compile --check`, has passed on the very files of the merge."""
    return Verdict(change.base.commit, change.head, list(_reasons(change, is_member, reviewers, known, is_checked)))


def _reasons(
    change: Change, is_member: Membership, reviewers: Reviewers, known: Receipts, is_checked: bool
) -> Iterable[Reason]:
    base = change.base
    if not any(path.startswith(f"{TARGETS}/") for path in base.blobs):
        return [checked.OTHER_FILE.because("the base has no platform here, so there is no policy to judge by")]
    with TemporaryDirectory(prefix="sublet-") as scratch:
        old = earlier.fleet_of(base, Path(scratch), [path for path in base.blobs if not path.startswith(_OUTPUT)])
        platforms = turned_platforms(old, change.platform_files, clock.today())
        new = _with_files(old, change.tenant_files | platforms)
        # A change to any other file may have changed the pipeline.
        if is_checked and not (change.others or errors(old.findings) or errors(new.findings)):
            for receipt in checked.left_alone(change, old, new):
                known.add(receipt)
        try:
            plan = None if errors(new.findings) else between(base, old, new, {*change.tenant_files, *platforms}, known)
            case = Case(change, old, new, plan, is_member, reviewers, known, platforms)
            return [reason for rule in RULES for reason in rule(case)]
        except Refused as refusal:
            return list(checked.of_findings(refusal.findings))


def _with_files(old: Fleet, files: Mapping[str, bytes | None]) -> Fleet:
    """The base, with nothing of the change but these files. Those are never written to disk."""
    for path, content in files.items():
        if content is None:
            (old.root / path).unlink(missing_ok=True)
    kept = {path: content for path, content in old.unwritten.items() if path not in files}
    drafts = {path: content for path, content in files.items() if content is not None}
    return examine(old.root, drafts=drafts, like=old, unwritten=kept)
