"""What `admit` says of pools, sizes and limits. tests/integration holds its verdicts to real KAI."""

import re

import pytest
import yaml

from sublet.model import gpu_names
from sublet.model.release import merged
from tests.support.admitting import Admit
from tests.support.kai import NODE, SLICED, WHOLE_NODES, gang, indexed_job, lab, template, worker
from tests.support.objects import GPU, POOL, other

PRODUCT, REQUIRED = "nvidia.com/gpu.product", "requiredDuringSchedulingIgnoredDuringExecution"


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    pools = {
        "h100": {"node": NODE | {"gpu": "H100", "gpus": 8}, "nodes": 2},
        "l4": {"node": NODE | {"gpus": 2}, "nodes": 2},
        "frac": {"node": NODE | {"gpu": "L40S", "gpus": 2}, "nodes": 2, "sharing": {"mode": "fractions"}},
        "spark": {"node": NODE | {"gpu": "GB10", "gpus": 1}, "nodes": 1, "sharing": {"mode": "fractions"}},
        "ts": {"node": NODE | {"gpu": "T4", "gpus": 1}, "nodes": 1, "sharing": {"mode": "time-slicing", "replicas": 4}},
        "mig": SLICED,
        "rack": WHOLE_NODES,
    }
    repo = lab(tmp_path_factory.mktemp("lab"), pools)
    repo.add_tier("ops", isolation="namespace", workloads=["Workflow"])
    both = {"h100": {"guaranteed": 8, "limit": 16}, "l4": {"guaranteed": 2, "limit": 4}, "rack": {"limit": 4}}
    repo.add("both", "ops", gpu=both).add("large", gpu={"h100": {"guaranteed": 8}})
    repo.add(
        "choosy", "namespace", default_pool="l4", gpu={"h100": {"limit": 8}, "l4": {"limit": 4}, "rack": {"limit": 4}}
    )
    repo.add("racked", "namespace", gpu={"rack": {"guaranteed": 8}, "l4": {"guaranteed": 2}})
    repo.add("slight", "namespace", gpu={"h100": {"limit": 8}, "rack": {"limit": 2}})
    for pool in ("frac", "spark", "ts"):
        repo.add(pool, "namespace", gpu={pool: {"guaranteed": 1}})
    return repo.add("sliced", "namespace", gpu={"mig/1g.10gb": {"guaranteed": 2}, "mig/3g.40gb": {"guaranteed": 1}})


@pytest.fixture(scope="module")
def admit(repo):
    return Admit(repo)


def placed(admit, tenant, document):
    verdict = admit(tenant, document)
    assert verdict.admitted, verdict.reasons
    (placement,) = verdict.placements
    return placement


def needing(product, operator="In", key=PRODUCT):
    terms = [{"matchExpressions": [{"key": key, "operator": operator, "values": [product]}]}]
    return {"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}}


def part(**annotations):
    return worker(gpus=0, annotations={key.replace("_", "-"): value for key, value in annotations.items()})


def apart(size):
    term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"job-name": "probe"}}}
    return gang("probe", size, worker(affinity={"podAntiAffinity": {REQUIRED: [term]}}))


def deployment(replicas, **strategy):
    pods = merged(template(worker(labels={"app": "web"})), {"spec": {"restartPolicy": "Always"}})
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": pods}
    return other("Deployment", "apps/v1", spec=spec | ({"strategy": {"rollingUpdate": strategy}} if strategy else {}))


@pytest.mark.parametrize(
    ("tenant", "document", "pool"),
    [
        ("both", worker(), "h100"),
        ("both", worker(nodeSelector={PRODUCT: "NVIDIA-L4"}), "l4"),
        ("both", worker(**needing("NVIDIA-L4")), "l4"),
        ("both", worker(nodeSelector={"cloud.google.com/gke-accelerator": "nvidia-l4"}), "l4"),
        ("both", gang("probe", 2, worker(nodeSelector={PRODUCT: "NVIDIA-L4"})), "l4"),
        ("both", worker(labels={POOL: "l4"}), "l4"),
        ("choosy", worker(), "l4"),
        ("choosy", worker(nodeSelector={PRODUCT: "NVIDIA-H100-80GB-HBM3"}), "h100"),
        ("choosy", worker(gpus=3), "h100"),
        ("choosy", worker(gpus=4), "rack"),
        ("slight", worker(gpus=4), "h100"),
        ("both", worker(gpus=4), "h100"),
        ("racked", worker(gpus=4), "rack"),
        ("racked", worker(), "l4"),
    ],
)
def test_a_pod_goes_to_its_card_or_the_default_pool_or_the_largest_guarantee(admit, tenant, document, pool):
    assert placed(admit, tenant, document).pool == pool


def test_admission_reads_a_cards_name_as_the_catalog_does(admit):
    cards = admit.tenants["both"].cluster.gpu_models
    patterns = {gpu_names.card_named(key, cards): gpu_names.pattern(key, cards) for key in cards}
    names = [name for key, card in cards.items() for name in (key, *card.names)]
    names += ["NVIDIA-A100-SXM4-80GB", "NVIDIA-A100-PCIE-40GB", "Tesla-T4-SHARED", "NVIDIA-L40S", "NVIDIA-H100-NVL"]
    for name in names:
        words = re.split("[-_ ]", name.upper())
        read = "".join(word for word in words if not re.search(gpu_names.IDLE_WORD, word))
        assert re.search(patterns[gpu_names.card_named(name, cards)], read), name
    assert not re.search(patterns[gpu_names.card_named("L4", cards)], "L40S")


@pytest.mark.parametrize(
    ("tenant", "document", "fit", "words"),
    [
        ("frac", part(gpu_memory="90000"), "never", "48 GB"),
        ("frac", part(gpu_memory="9000"), "unknown", "gpu-memory"),
        ("frac", part(gpu_fraction="0.25", gpu_fraction_num_devices="3"), "never", "has 2"),
        ("frac", part(gpu_fraction="0.25", gpu_fraction_num_devices="2"), "guaranteed", ""),
        ("spark", part(gpu_memory="9000"), "never", "use gpu-fraction"),
        ("spark", part(gpu_fraction="0.5"), "guaranteed", ""),
        ("both", apart(4), "never", "keep off each other's nodes"),
        ("both", apart(2), "may-wait", "where other pods do"),
        ("large", worker(**needing("NVIDIA-L4")), "never", "NVIDIA-L4"),
        ("large", worker(**needing("NVIDIA-H100-80GB-HBM3", "NotIn")), "never", "H100"),
        ("large", worker(**needing("NVIDIA-H100-80GB-HBM3")), "guaranteed", ""),
        ("large", worker(**needing("a", key="example.com/rack")), "may-wait", "example.com/rack"),
        ("ts", worker(nodeSelector={PRODUCT: "Tesla-T4"}), "guaranteed", ""),
        ("ts", worker(**needing("Tesla-T4")), "never", "-SHARED"),
        ("ts", worker(**needing("Tesla-T4-SHARED")), "guaranteed", ""),
        ("large", worker(gpus=4), "guaranteed", ""),
        ("large", worker(gpus=5), "may-wait", "sure to start has 4 GPUs"),
        ("large", gang("probe", 2, worker(gpus=4)), "may-wait", "only 1 pods"),
        ("large", indexed_job("probe", 200, worker()), "partly", "the other pods wait"),
        ("large", indexed_job("probe", 12, worker()), "partly", "the other pods wait"),
        ("large", gang("probe", 12, worker()), "never", "your limit is 8"),
        ("both", gang("probe", 9, worker(gpus=0, cpu=3.9, labels={POOL: "h100"})), "borrows", "of cpu"),
        ("large", worker(runtimeClassName="nvidia"), "guaranteed", ""),
    ],
)
def test_the_fit(admit, tenant, document, fit, words):
    placement = placed(admit, tenant, document)
    assert (placement.fit, words in placement.why) == (fit, True), placement.why


def test_capacity_and_the_readme_give_the_size_that_admit_does(repo):
    (h100,) = (
        pool for pool in repo("capacity", "--format", "json").json["clusters"][0]["pools"] if pool["name"] == "h100"
    )
    assert h100["offers"][0]["gangs"]["large"]["largest_pod"] == 4
    assert "| 8 GPUs | 8 | 4 GPUs |" in (repo.compiled().output("large") / "DETAILS.md").read_text()


@pytest.mark.parametrize(("size", "gang_size"), [(8, 8), (12, 1), (20, 1)])
def test_a_small_indexed_job_within_the_limit_still_starts_whole(admit, size, gang_size):
    assert placed(admit, "large", indexed_job("probe", size, worker())).gang == gang_size


def test_earlier_objects_use_up_the_guarantee(admit):
    notebook = worker(labels={POOL: "l4"}, priorityClassName="build")
    verdicts = admit.all("both", *(merged(notebook, {"metadata": {"name": name}}) for name in "abca"))
    assert [verdict.placements[0].fit for verdict in verdicts] == ["guaranteed", "guaranteed", "partly", "partly"]


def test_a_gang_that_earlier_objects_leave_no_room_for_waits_whole(admit):
    *_, last = admit.all("large", *(indexed_job(name, 8, worker()) for name in "abc"))
    assert (last.placements[0].fit, last.placements[0].why.rpartition("; ")[2]) == ("partly", "it waits whole")


def test_what_was_not_counted_is_not_said_to_fit(admit):
    step = {"name": "train", "container": worker()["spec"]["containers"][0]}

    def flow(**loop):
        main = {"name": "main", "steps": [[{"name": "each", "template": "train", **loop}]]}
        return other("Workflow", "argoproj.io/v1alpha1", spec={"entrypoint": "main", "templates": [main, step]})

    assert placed(admit, "both", flow()).fit == "guaranteed"
    assert placed(admit, "both", flow(withItems=[1, 2, 3])).fit == "unknown"
    service = other("NIMService", "apps.nvidia.com/v1alpha1", spec={"resources": {"limits": {GPU: 1}}})
    assert placed(admit, "large", service).fit == "unknown"
    tasks = {"tasks": [{"replicas": 3, "template": template(worker())}]}
    assert placed(admit, "large", other("Job", "batch.volcano.sh/v1alpha1", spec=tasks)).fit == "unknown"
    theirs = other("Job", "batch.volcano.sh/v1alpha1", spec=tasks | {"schedulerName": "volcano"})
    assert admit.rules("large", theirs) == ["sublet/scheduler"]


@pytest.mark.parametrize(
    ("tenant", "document", "rule", "words"),
    [
        ("both", worker(schedulerName="volcano"), "scheduler", "name no scheduler"),
        ("sliced", worker(), "resource", "no grant here of nvidia.com/gpu."),
        ("both", worker(gpus=3000, resource="nvidia.com/gpumem"), "resource", "nvidia.com/gpumem"),
        ("frac", part(gpu_memory="4Gi"), "fraction", "with no unit"),
        ("frac", worker(gpus=0, cpu=15, annotations={"gpu-memory": "12288"}), "node-share", "at most 3.9"),
    ],
)
def test_a_refusal_gives_the_one_cause(admit, tenant, document, rule, words):
    (reason,) = admit(tenant, document).reasons
    assert (reason.rule, words in reason.fix) == (f"sublet/{rule}", True), reason.fix


def test_no_gpu_is_no_gpu_even_with_the_toleration_that_some_hosts_add(admit):
    none = merged(
        worker(gpus=0), {"spec": {"tolerations": [{"key": GPU, "operator": "Exists", "effect": "NoSchedule"}]}}
    )
    none["spec"]["containers"][0]["resources"]["limits"] = {GPU: "0"}
    for tenant in ("both", "large"):
        verdict = admit(tenant, none)
        assert verdict.reasons == [] == verdict.pods[0].pod["spec"]["tolerations"]


def test_nvidias_runtime_is_dropped_where_an_image_could_pick_its_gpus(admit):
    member = worker(runtimeClassName="nvidia")
    member["spec"]["containers"].append({"name": "side", "image": "example.invalid/side:1"})
    verdict = admit("both", member)
    assert verdict.admitted and "runtimeClassName" not in verdict.pods[0].pod["spec"]


@pytest.mark.parametrize(
    ("document", "warned"),
    [(deployment(8), False), (deployment(8, maxUnavailable=0), True), (deployment(7, maxUnavailable=0), False)],
)
def test_an_update_that_would_never_end_is_a_warning(admit, document, warned):
    assert [warning.rule for warning in admit("large", document).warnings] == ["rollout"] * warned


@pytest.mark.parametrize(("document", "code"), [(gang("probe", 8, worker()), 0), (gang("probe", 9, worker()), 1)])
def test_what_can_never_start_exits_with_1(repo, tmp_path, document, code):
    (tmp_path / "job.yaml").write_text(yaml.safe_dump(document))
    assert repo("admit", tmp_path / "job.yaml", "--tenant", "large").code == code


def test_a_pod_of_too_many_containers_is_refused_without_a_traceback(repo, tmp_path):
    huge = worker()
    huge["spec"]["containers"] = [{"name": f"c{index}", "image": "x"} for index in range(5000)]
    (tmp_path / "pod.yaml").write_text(yaml.safe_dump(huge))
    outcome = repo("admit", tmp_path / "pod.yaml", "--tenant", "both")
    assert (outcome.code, "more than 1000 containers" in outcome.text) == (1, True)


@pytest.mark.parametrize(("stated", "engine", "runs"), [(None, "kyverno", True), ("native", "native", False)])
def test_below_1_36_the_default_engine_runs_a_plain_job(tmp_path, stated, engine, runs):
    repo = lab(tmp_path, {"gpu": {"node": NODE, "nodes": 1}}, kubernetes="1.34").set("platform", policy_engine=stated)
    admit = Admit(repo.add("team", "namespace", gpu={"gpu": {"guaranteed": 1}}))
    assert admit.tenants["team"].cluster.spec.policy_engine == engine
    assert admit("team", worker()).admitted == runs


def test_where_the_host_cannot_mutate_a_pod_and_its_owner_name_the_profiles_own_queue(tmp_path):
    repo = lab(tmp_path, {"mig": SLICED}, kubernetes="1.34", policy_engine="native")
    repo.add("team", "namespace", gpu={"mig/1g.10gb": {"guaranteed": 2}, "mig/3g.40gb": {"limit": 1}}).compiled()
    admit, example = Admit(repo), yaml.safe_load((repo.output("team") / "examples/mig-3g.40gb.yaml").read_text())
    another = {"metadata": {"labels": {"kai.scheduler/queue": "mig.1g.10gb.team"}}}
    assert placed(admit, "team", example).queue == "mig.3g.40gb.team"
    assert admit.rules("team", merged(example, another)) == ["sublet/queue-of-pool"]
    assert admit.rules("team", gang("probe", 1, example)) == []
    assert admit.rules("team", merged(gang("probe", 1, example), another)) == ["sublet/queue"]


def test_under_kyverno_a_spark_executor_needs_its_pools_label(tmp_path):
    repo = lab(tmp_path, {"gpu": {"node": NODE, "nodes": 1}}, kubernetes="1.34")
    repo.add_tier("data", isolation="namespace", workloads=["SparkApplication"])
    admit = Admit(repo.add("team", "data", gpu={"gpu": {"guaranteed": 2}}))
    executor = {"instances": 2, "gpu": {"name": GPU, "quantity": 1}}
    app = other(
        "SparkApplication", "sparkoperator.k8s.io/v1beta2", spec={"image": "a", "driver": {}, "executor": executor}
    )
    assert admit.rules("team", app) == ["sublet/mutation"]
    assert placed(admit, "team", merged(app, {"spec": {"executor": {"labels": {POOL: "gpu"}}}})).fit == "guaranteed"


def test_a_hand_made_gangs_head_goes_with_its_workers_and_takes_no_gpu(admit):
    marks = {"labels": {"sublet/gang": "run", POOL: "rack"}, "annotations": {"sublet/gang-size": "3"}}
    members = [
        merged(worker(gpus, **marks), {"metadata": {"name": f"m{index}"}}) for index, gpus in enumerate((0, 4, 4))
    ]
    found = [(each.queue, each.fit) for verdict in admit.all("racked", *members) for each in verdict.placements]
    assert found == [("rack.racked", "guaranteed")] * 3


@pytest.mark.parametrize(
    ("own", "is_refused"),
    [({"limits": {"cpu": 4}}, True), ({"requests": {"cpu": 1}}, True), ({"requests": {"cpu": 2}}, False)],
)
def test_a_pods_own_request_must_cover_its_containers_with_their_defaults(admit, own, is_refused):
    member = worker(gpus=0, cpu=1)
    member["spec"]["containers"].append({"name": "side", "image": "example.invalid/side:1"})
    member["spec"]["resources"] = own
    assert ("invalid" in admit.rules("choosy", member)) == is_refused
