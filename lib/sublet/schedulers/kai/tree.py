"""The cores and memory that KAI needs in each queue."""

from dataclasses import replace
from decimal import Decimal

from sublet.model.queues import Bounds, Queue
from sublet.schedulers.kai.units import is_counted_in_cores


def resized(queue: Queue) -> Queue:
    grant, offer, pool = queue.grant, queue.offer, queue.offer.pool
    if queue.name == offer.top_queue and not pool.spec.dedicated_to:
        # More than it can hold. KAI would try the pods of a profile that is exactly full as victims, and give up.
        cores, size = pool.node.cpu * pool.max_nodes, Decimal(pool.node.memory * pool.max_nodes)
        queue = replace(queue, cpu=Bounds(cores, cores), memory=Bounds(size, size))
    if is_counted_in_cores(offer):
        queue = replace(queue, cpu=Bounds(grant.guaranteed * offer.cpu_share, grant.limit * offer.cpu_share))
    return queue
