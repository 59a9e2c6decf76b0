"""A kind of object that the owners of a namespace may write."""

from typing import Annotated

from sublet.spec.base import Section
from sublet.spec.fields import Host, Name, Text, matching

KindName = Annotated[Text, matching("[A-Z][A-Za-z0-9]{0,62}", "a kind", "write it like PyTorchJob")]


class WorkloadKind(Section):
    group: Host
    """Its API group."""
    resource: Name
    """Its plural, in lower case."""
    scales: bool = False
    """It has a `scale` subresource."""
    owns_pods: bool = True
    """KAI may read a pod's queue and priority from it, so admission judges its labels."""


class CoreKind(WorkloadKind):
    """One of Kubernetes' own, which every namespace tier has."""

    group: str = ""
