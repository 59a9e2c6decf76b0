"""Verdicts for a person, and for a program."""

from dataclasses import asdict
from typing import Any

from sublet.base.findings import MAX_MISTAKES, Place, count, printable
from sublet.compiler.serialize import to_json
from sublet.kube.objects import dig, dotted
from sublet.kube.reasons import Reason
from sublet.model.cluster import Tenant
from sublet.predict.admit import unknowns
from sublet.predict.admit.judge import Verdict
from sublet.predict.admit.placement import Placement
from sublet.spec.fields import in_words

_FITS = {
    "guaranteed": "fits the guarantee",
    "may-wait": "may wait for room",
    "borrows": "must borrow",
    "partly": "does not fit all at once",
    "never": "can never be placed",
    "unknown": "cannot be counted",
    "no-gpu": "fits the quota",
}


def _name(verdict: Verdict) -> str:
    metadata = verdict.manifest.document.get("metadata")
    return str(dig(metadata, "name") or dig(metadata, "generateName") or "")


def _in_order(verdict: Verdict, reasons: list[Reason]) -> list[tuple[Place, Reason]]:
    """The reasons with their places, as the cluster would meet them: a cause comes before what follows from it."""
    return [(verdict.manifest.place(reason.keys), reason) for reason in reasons[:MAX_MISTAKES]]


def _placed(placement: Placement) -> list[str]:
    where = count(placement.pods, "pod")
    if placement.pool:
        where += (
            f", pool {placement.pool}, queue {placement.queue}, class {placement.priority}, gang size {placement.gang}"
        )
    lines = [f"  {where}", f"  {_FITS[placement.fit]}: {placement.why}"]
    if placement.max_runtime_seconds:
        limit = in_words(placement.max_runtime_seconds)
        lines.append(f"  time limit: a GPU pod is stopped {limit} after it starts, whatever later deadline it names")
    if placement.idle_timeout_seconds:
        lines.append(
            f"  idle timeout: it is stopped if its GPUs do nothing for {in_words(placement.idle_timeout_seconds)}"
        )
    return lines


def _lines(verdict: Verdict) -> list[str]:
    manifest = verdict.manifest
    outcome = "admitted" if verdict.admitted else "refused"
    lines = [f"{manifest.path}:{manifest.place(()).line}: {manifest.document['kind']} {_name(verdict)}: {outcome}"]
    for severity, reasons in (("error", verdict.reasons), ("warning", verdict.warnings)):
        for place, reason in _in_order(verdict, reasons):
            lines.append(f"  {place.path}:{place.line}:{place.column}: {severity}[{reason.rule}]: {reason.message}")
            lines.append(f"      fix: {reason.fix}")
        if len(reasons) > MAX_MISTAKES:
            lines.append(f"  and {len(reasons) - MAX_MISTAKES:,} more")
    for placement in verdict.placements:
        lines += _placed(placement)
    if verdict.admitted:
        lines += [f"  not known: {what}" for what in dict.fromkeys(verdict.unknown)]
    return lines


def as_text(tenant: Tenant, verdicts: list[Verdict]) -> str:
    lines = [line for verdict in verdicts for line in _lines(verdict)]
    lines += ["", "Not known without the cluster:", *(f"  {what}" for what in unknowns.of_tenant(tenant)), ""]
    if tenant.audited:
        lines.append(f"{tenant.name} is in audit. Warnings, pools and queues say what enforcement would do.")
    if any(warning.rule == "namespace" for verdict in verdicts for warning in verdict.warnings):
        lines.append(f"This holds only in {tenant.namespace}: the cluster refuses what names another namespace.")
    refused = sum(not verdict.admitted for verdict in verdicts)
    stuck = sum(verdict.can_never_start for verdict in verdicts)
    total = count(len(verdicts), "object")
    summary = f"{refused:,} of {total} would be refused" if refused else f"{total} would be admitted"
    summary += f" for {tenant.name} on {tenant.cluster.name}"
    lines.append(summary + (f"; {stuck:,} can never be placed" if stuck else ""))
    return "\n".join(map(printable, lines))


def _reasons(verdict: Verdict, reasons: list[Reason]) -> list[dict[str, Any]]:
    return [
        {
            "rule": reason.rule,
            "path": place.path,
            "line": place.line,
            "column": place.column,
            "field": dotted(reason.keys),
            "message": reason.message,
            "fix": reason.fix,
        }
        for place, reason in _in_order(verdict, reasons)
    ]


def as_json(tenant: Tenant, verdicts: list[Verdict]) -> str:
    objects = [
        {
            "kind": verdict.manifest.document["kind"],
            "name": _name(verdict),
            "path": verdict.manifest.path,
            "line": verdict.manifest.place(()).line,
            "admitted": verdict.admitted,
            "reasons": _reasons(verdict, verdict.reasons),
            "warnings": _reasons(verdict, verdict.warnings),
            "placements": [asdict(placement) for placement in verdict.placements],
            "unknown": list(dict.fromkeys(verdict.unknown)),
        }
        for verdict in verdicts
    ]
    result = {
        "tenant": tenant.name,
        "cluster": tenant.cluster.name,
        "enforcement": tenant.tier.enforcement,
        "admitted": all(verdict.admitted for verdict in verdicts),
        "objects": objects,
        "unknown": unknowns.of_tenant(tenant),
    }
    return to_json(result).removesuffix("\n")
