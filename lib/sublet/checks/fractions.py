"""Guaranteed fractions that add up to no more than a pool must also fit on its cards."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from sublet.accounts.ledger import ledger
from sublet.base import codes
from sublet.base.findings import Finding, listing
from sublet.base.harm import Harm
from sublet.checks.registry import Context, check
from sublet.model.cluster import Cluster
from sublet.spec.quantity import plain

FRACTIONS_DO_NOT_PACK = codes.warning(
    "fractions-do-not-pack", "Guaranteed fractions fit a pool's total, but not on its cards.", hazard=True
)


@check
def fractions_pack(cluster: Cluster, context: Context) -> Iterator[Finding]:
    if "fractions" not in cluster.modes:
        return
    for key, account in ledger(cluster).items():
        offer = account.offer
        if offer.pool.mode != "fractions" or account.free < 0:
            continue
        held = {name: grant.guaranteed for name, grant in account.tenants.items()}
        parts = {name: guaranteed % 1 for name, guaranteed in held.items() if guaranteed % 1}
        cards = offer.total - sum(int(guaranteed) for guaranteed in held.values())
        if left_over := _unplaced(list(parts.values()), cards):
            holders = listing((f"{name}: {plain(held[name])}" for name in parts), 20)
            message = (
                f"a pod's fraction cannot span two cards, and placed largest first on the {offer.amount(offer.total)} "
                f"of {key}, a guaranteed {plain(left_over)} finds no room; held by {holders}"
            )
            fix = "choose fractions that fill a card together, such as 0.5 and 0.25, or add a node"
            place = cluster.place.at("pools", offer.pool.name, "sharing")
            yield Harm(FRACTIONS_DO_NOT_PACK, place, message, fix, left_over, tuple(parts))


def _unplaced(parts: list[Decimal], cards: int) -> Decimal:
    """Each part, the largest first, goes on the fullest card that takes it. Returns the sum of those that none does."""
    cards_by_room = Counter({Decimal(1): cards})
    left_over = Decimal(0)
    for part in sorted(parts, reverse=True):
        room = min((room for room, count in cards_by_room.items() if count > 0 and room >= part), default=None)
        if room is None:
            left_over += part
        else:
            cards_by_room[room] -= 1
            cards_by_room[room - part] += 1
    return left_over
