"""A MIG layout for a pool whose guarantees do not fit its present one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import ceil

from sublet.accounts.cost import money
from sublet.model import mig
from sublet.model.pool import Pool
from sublet.spec.hardware import GpuModel


@dataclass(frozen=True)
class Proposal:
    pool: Pool
    extra_nodes: int
    layouts: list[dict[str, int]] | None
    """One for each GPU of a node; None if the present layout stays."""

    def __str__(self) -> str:
        steps = []
        if self.layouts:
            texts = [mig.layout_text(layout) for layout in self.layouts]
            layout = texts[0] if len(set(texts)) == 1 else f"[{', '.join(texts)}]"
            steps.append(f"change the layout to {layout}")
        if self.extra_nodes:
            steps.append(add_nodes(self.pool, self.extra_nodes))
        return " and ".join(steps)


def add_nodes(pool: Pool, count: int) -> str:
    price = "" if pool.hourly is None else f": {money(pool.monthly * count, '+', pool.currency)} a month"
    return f"add {count} node{'' if count == 1 else 's'}{price}"


def propose(pool: Pool, demand: Mapping[str, int]) -> Proposal | None:
    """The fewest extra nodes that hold `demand` (slices by profile), re-partitioning only if that saves one."""
    if pool.model is None:
        return None
    working = pool.dependable_nodes
    present = {offer.profile: offer.per_node for offer in pool.offers.values()}
    unchanged = None
    if all(profile in present for profile in demand):
        unchanged = max(working, *(ceil(count / present[profile]) for profile, count in demand.items()))
    # Every node has the same layout, and a profile that is only borrowed must still exist on it.
    fewest = max(working, 1)
    most = unchanged - 1 if unchanged is not None else max(fewest, *demand.values())
    best = None
    while fewest <= most:
        nodes = (fewest + most) // 2
        per_node = {profile: max(1, ceil(count / nodes)) for profile, count in demand.items()}
        if layouts := _pack(pool.model, per_node, pool.node.gpus):
            best, most = Proposal(pool, nodes - working, layouts), nodes - 1
        else:
            fewest = nodes + 1
    return best or (None if unchanged is None else Proposal(pool, unchanged - working, None))


def _pack(model: GpuModel, wanted: Mapping[str, int], gpus: int) -> list[dict[str, int]] | None:
    profiles = sorted(wanted, key=lambda name: (-mig.compute_slices(name), name))
    full = [
        layout
        for layout in mig.layouts(model, profiles)
        if all(mig.obstacle(model, Counter(layout) + Counter([name])) for name in profiles)
    ]

    @cache
    def fill(missing: tuple[int, ...], left: int) -> list[dict[str, int]] | None:
        needs = list(zip(profiles, missing, strict=True))
        compute = sum(mig.compute_slices(name) * count for name, count in needs)
        memory = sum(model.mig[name].memory * count for name, count in needs)
        if compute > left * model.compute_slices or memory > left * model.memory_slices:
            return None
        if not left:
            return []
        largest = next((name for name, count in needs if count), profiles[-1])
        for layout in full:
            if largest in layout:
                rest = fill(tuple(max(0, count - layout.get(name, 0)) for name, count in needs), left - 1)
                if rest is not None:
                    return [layout, *rest]
        return None

    for layout in full:
        if all(layout.get(name, 0) * gpus >= count for name, count in wanted.items()):
            return [layout] * gpus
    return fill(tuple(wanted[name] for name in profiles), gpus)
