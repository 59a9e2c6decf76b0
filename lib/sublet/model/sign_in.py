"""The names under which the host's API server knows owners and viewers."""

from dataclasses import replace

from sublet.model.names import OIDC_PREFIX
from sublet.spec.cluster import Scaleway
from sublet.spec.people import Subject


def on_kapsule(scaleway: Scaleway, subject: Subject) -> Subject | None:
    """None if nobody who signs in can have that name."""
    if subject.kind == "ServiceAccount" or subject.name.startswith("scaleway:"):
        return subject
    if subject.kind == "Group" and subject.name in scaleway.iam.groups:
        return replace(subject, name=f"scaleway:group:{scaleway.iam.groups[subject.name]}")
    if subject.kind == "User" and subject.name in scaleway.iam.users:
        return replace(subject, name=f"scaleway:bearer:{scaleway.iam.users[subject.name]}")
    return replace(subject, name=OIDC_PREFIX + subject.name) if scaleway.oidc else None


def on_host(scaleway: Scaleway | None, subject: Subject) -> Subject:
    return (on_kapsule(scaleway, subject) if scaleway else None) or subject
