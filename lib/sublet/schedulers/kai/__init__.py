"""KAI Scheduler. `components/kai` renders its objects."""

from sublet.model.scheduler import Habits, Traits
from sublet.schedulers.interface import Scheduler
from sublet.schedulers.kai import (
    admission,
    checks,
    keys,
    manual,
    metrics,
    objects,
    pods,
    ranks,
    running,
    tree,
    units,
    waits,
)

_TRAITS = Traits(
    name="kai",
    title="KAI",
    chart="kai-scheduler",
    image_paths={"global.registry": "kai-scheduler/kai-scheduler"},
    namespaces=frozenset({"kai-scheduler", "kai-resource-reservation", "kai-scale-adjust"}),
    pool_label=keys.POOL,
    queue_label=keys.QUEUE,
    fraction_annotation=keys.FRACTION,
    supports=frozenset(
        {"whole", "nodes", "mig", "time-slicing", "mps", "fractions", "placement", "fair_share", "nvlink"}
    ),
    places_pods=True,
    has_elastic_gangs=True,
    spares_firm_work=True,
    habits=Habits(
        ranks.place,
        oversized_jobs_preempt=False,
        evicts_own_and_others_together=False,
        evicts_last_started=False,
        evicted_jobs_keep_their_age=True,
        divides_shares=True,
        passes_over_useless_victims=True,
    ),
    resized=tree.resized,
)
SCHEDULER = Scheduler(_TRAITS, objects, units, pods, admission, checks, metrics, manual, waits, running)
