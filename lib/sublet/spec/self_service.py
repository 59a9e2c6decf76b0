"""What lets a change merge without a reviewer: `tier.self_service` and `cluster.forge_teams`."""

from typing import Annotated

from sublet.spec.base import Section
from sublet.spec.fields import Text, between, matching
from sublet.spec.markers import RAISING_WIDENS
from sublet.spec.quantity import Count

_PART = r"[A-Za-z0-9_][A-Za-z0-9_.-]*"

ForgeTeam = Annotated[
    Text,
    matching(
        rf"{_PART}(/{_PART})*",
        "a team on GitHub or a group on GitLab",
        "write it as in its address, with no @, like example/ml",
    ),
]


class SelfService(Section):
    tenants: Annotated[Count, between(0, 1000), RAISING_WIDENS.meaning("can add more tenants without a reviewer")]
    """The most tenants of this tier, over all clusters, that one owner reaches without a reviewer."""
