"""The jobs that hold a token. They run the default branch's code, and check out no proposal."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from sublet.base import branches, git
from sublet.base.findings import Failure
from sublet.change.plan_text import MARKER
from sublet.change.self_service import Change, Reviewers, judge
from sublet.change.self_service.text import as_markdown
from sublet.compiler.receipts import Receipts
from sublet.forge.client import RateLimited, Rejected
from sublet.forge.host import Host, Proposal, Waiting
from sublet.forge.people import People
from sublet.forge.publish import Outcome, Request, publish
from sublet.inventory.layout import TENANT_FILE

REVIEW_MARKER = "<!-- sublet-review -->"
WAITING_MARKER = "<!-- sublet-waiting -->"
_NEW_BASE = "its checks ran on another base. Push to it or edit its title, and they run again"
# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 65_000
_PUSH_ATTEMPTS = 3


def _keep_comment(host: Host, proposal: Proposal, marker: str, text: str) -> bool:
    """Keeps one comment with this marker on the proposal, and returns whether it had to be written."""
    lines = text.removeprefix(marker).strip().splitlines()
    # GitLab carries out a line such as `/merge`, with the rights of whoever posts it.
    inert = [re.sub(r"^(\s*)/", r"\1\\/", line) for line in lines]
    body = "\n".join([marker, *inert])[:_LONGEST_COMMENT].rstrip()
    present = next((comment for comment in host.own_comments(proposal) if comment.text.startswith(marker)), None)
    if present and present.text == body:
        return False
    host.comment(proposal, body, present)
    return True


def _for_each(proposals: list[Proposal], work: Callable[[Proposal], str]) -> Iterator[str]:
    """A line for each proposal, with what `work` says. One that fails does not hold up the rest."""
    failures = []
    for proposal in proposals:
        try:
            yield f"{proposal.number}: {work(proposal)}"
        except RateLimited:
            raise
        except Failure as failure:
            failures.append(f"{proposal.number}: {failure}")
        except Exception as error:  # its content is anyone's, so even a fault of Sublet's stays with this one
            failures.append(f"{proposal.number}: {type(error).__name__}: {error}")
    if failures:
        raise Failure("; ".join(failures))


def post_plans(host: Host, head: str | None) -> Iterator[str]:
    def post(proposal: Proposal) -> str:
        checks = host.checks(proposal)
        if not checks:
            return "its checks have not finished"
        plan = (host.plan(checks) or b"").decode(errors="replace").strip()
        text = plan or "There is no plan until the errors in the sublet check are corrected."
        if not plan and checks.passed:
            return "its plan is no longer kept"
        # A forge starts no run for some changes, such as a push that conflicts, and the comment then stays as it is.
        about = f"This is the plan of {proposal.head}, and of no later commit."
        text = (
            f"There is no plan: {_NEW_BASE}."
            if checks.is_of_another_base
            else f"{about}\n\n{text.removeprefix(MARKER).strip()}"
        )
        return "plan posted" if _keep_comment(host, proposal, MARKER, text) else "its plan is up to date"

    return _for_each([proposal for proposal in host.proposals() if head in (None, proposal.head)], post)


def _fetch(host: Host, root: Path, ref: str) -> str:
    host.remote.git(root, "fetch", "--no-tags", ref)
    return git.commit_of(root, "FETCH_HEAD") or ""


def _title(change: Change) -> str:
    names = {match["name"] for match in map(TENANT_FILE.fullmatch, change.tenant_files) if match}
    return f"Change {', '.join(sorted(names)) or 'outages'}"


def merge_routine(host: Host, root: Path) -> Iterator[str]:
    """A line for each open proposal: merged, or why not. Each is judged on top of those merged before it."""
    default = host.default_branch()
    known = Receipts()  # not those on disk, which a pull request's run on this machine could have written

    def obstacle(proposal: Proposal) -> str | None:
        """Why it cannot be merged, or None once it is merged."""
        if proposal.target != default or proposal.is_draft:
            return "it is a draft, or for another branch"
        checks = host.checks(proposal)
        if not checks or not checks.passed:
            return "its checks have not passed"
        if checks.is_of_another_base:
            raise Waiting(_NEW_BASE)
        if _fetch(host, root, proposal.ref) != proposal.head:
            return "its head has moved"
        base = _fetch(host, root, f"refs/heads/{default}")
        since_install = Change.of_commit(root, "HEAD", base)
        if since_install.others or since_install.overtaken:
            return f"{default} has new code or policy, so the next run decides"
        change = Change.of_commit(root, base, proposal.head)
        if change.is_empty:
            return "it changes nothing"
        people = People(host, proposal, checks)
        is_checked = git.leads_to(root, base, proposal.head)
        verdict = judge(change, people.wrote, Reviewers(people.approve, people.ask_for_changes), known, is_checked)
        _keep_comment(host, proposal, REVIEW_MARKER, as_markdown(verdict))
        if verdict.reasons:
            return f"needs a reviewer: {', '.join(dict.fromkeys(reason.code for reason in verdict.reasons))}"
        # A forge can be told which head to merge, but not into which commit or branch.
        if proposal not in host.proposals() or people.have_reviewed_since():
            return "it has changed, so the next run decides"
        if _fetch(host, root, f"refs/heads/{default}") != base:
            return f"{default} has moved, so the next run decides"
        try:
            host.merge(proposal, _title(change))
        except Rejected as rejection:
            if rejection.status in (405, 422):
                raise Waiting(str(rejection)) from None
            if rejection.status != 409:
                raise
            return "its head has moved"
        return None

    def merge(proposal: Proposal) -> str:
        try:
            reason = obstacle(proposal)
        except Waiting as waiting:
            _keep_comment(host, proposal, WAITING_MARKER, f"Sublet could not merge {proposal.head}: {waiting}.")
            if waiting.is_own:
                raise Failure(str(waiting)) from None
            return f"it cannot be merged yet: {waiting}"
        except RateLimited:
            raise
        except Exception:
            host.withdraw(proposal)
            raise
        if reason:
            # An approval was for one head on one base, and must not count for the next.
            host.withdraw(proposal)
        return reason or f"merged at {proposal.head}"

    return _for_each(list(host.proposals()), merge)


def publish_and_push(host: Host, request: Request) -> Outcome:
    """Publishes and pushes, never by force. If another run got there first, it starts again from that result."""
    root, name = request.root, request.branch
    attempts_left = _PUSH_ATTEMPTS
    while True:
        host.remote.git(root, "fetch", "--no-tags", "+refs/heads/*:refs/remotes/origin/*")
        outcome = publish(request)
        # Not `outcome.commit`: a run that was killed may have committed here, and never pushed.
        tip = branches.tip(root, name)
        if outcome.is_blocked or tip == branches.exactly(root, f"refs/remotes/origin/{name}"):
            return outcome
        try:
            host.remote.git(root, "push", f"{tip}:refs/heads/{name}")
        except Failure:
            git.require(root, "update-ref", "-d", f"refs/heads/{name}")
            attempts_left -= 1
            if not attempts_left:
                raise
        else:
            return outcome
