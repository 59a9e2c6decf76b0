"""Kueue. `components/kueue` renders its objects.

Kueue sees only pods, whatever made them. Admission gates each pod of a GPU pool and names its queue and its gang.
Kueue chooses its node and lifts the gate, and Kubernetes' own scheduler binds it.
"""

from sublet.model import names
from sublet.model.scheduler import Habits, Traits
from sublet.schedulers.interface import Scheduler
from sublet.schedulers.kueue import admission, checks, keys, manual, metrics, objects, pods, running, units, waits

_TRAITS = Traits(
    name="kueue",
    title="Kueue",
    chart="kueue",
    image_paths={"controllerManager.manager.image.repository": "kueue/kueue"},
    namespaces=frozenset({"kueue-system"}),
    pool_label=keys.POOL,
    queue_label=keys.QUEUE,
    fraction_annotation=names.FRACTION,
    supports=frozenset({"whole", "nodes", "mig", "time-slicing", "mps", "nvlink"}),
    places_pods=False,
    has_elastic_gangs=False,
    spares_firm_work=False,
    habits=Habits(
        lambda priority, *_: (-priority,),
        oversized_jobs_preempt=True,
        evicts_own_and_others_together=True,
        evicts_last_started=True,
        evicted_jobs_keep_their_age=False,
        divides_shares=False,
        passes_over_useless_victims=False,
    ),
    resized=lambda queue: queue,
)
SCHEDULER = Scheduler(_TRAITS, objects, units, pods, admission, checks, metrics, manual, waits, running)
