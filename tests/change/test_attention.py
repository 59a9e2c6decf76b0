"""A routine change needs nobody, and every other one says who must look at what."""

import pytest

from sublet.change import attention
from tests.cli.table import add, edit, nothing, platform, pool, replace, steps, write
from tests.support.offers import offer_all
from tests.support.repo import EXISTING

EVERYONE = ["customer", "genomics", "playground", "serving"]
VCLUSTERS = ["customer", "genomics", "playground"]
QUOTA = "compiled/fleet/tenants/serving/manifests/namespace.yaml"


def planned(repo, base, change):
    base(repo)
    change(repo.commit())
    outcome = repo.plan()
    assert outcome.out, outcome.err
    return outcome


def compiled(repo):
    repo.compiled()


def edit_output(repo):
    repo.write(QUOTA, (repo.root / QUOTA).read_text() + "# more\n")


def chart(name, version):
    return platform(charts={name: {"version": version}})


def lets_in(name):
    return {"allow_from": [{"tenant": name}]}


ROUTINE = {
    "a raise into free units": edit("playground", gpu={"sliced": {"guaranteed": 8}}),
    "a raise within a department": edit("genomics", gpu={"whole": {"guaranteed": 3}}),
    "a description": edit("serving", description="Models"),
    "a closed path": edit("genomics", network={"egress": None}),
    "a plain new tenant": add("vision", description="Eyes", cost_center="7", gpu={"sliced": {"guaranteed": 1}}),
}


@pytest.mark.parametrize("name", ROUTINE)
def test_a_routine_change_needs_nobody(repo, name):
    plan = planned(repo, compiled, steps(ROUTINE[name], compiled)).json
    assert plan["clusters"][0]["tenants"]
    assert (plan["attention"], plan["clusters"][0]["attention"], plan["destructive"]) == ([], [], [])


# The code, the base, the change, the tenant or else the end of the file's path, and who is affected.
CASES = [
    ("owners", nothing, edit("playground", owners=["strangers"]), "playground", ["genomics", "playground"]),
    ("viewers", nothing, edit("serving", viewers=["auditors"]), "serving", ["serving"]),
    ("dataset", offer_all, edit("serving", datasets=["imagenet", "scans"]), "serving", ["serving"]),
    ("path", offer_all, add("vision", services=["vault"]), "vision", ["vision"]),
    ("path", offer_all, edit("serving", network={"ingress_ports": [80]}), "serving", ["serving"]),
    (
        "platform",
        steps(offer_all, edit("serving", services=["mlflow"])),
        platform(services={"mlflow": {"ports": [5001]}}),
        "platform.yml",
        ["serving"],
    ),
    ("billing", nothing, edit("serving", cost_center="1200"), "serving", ["serving"]),
    ("department", nothing, add("vision", department="science"), "vision", ["vision"]),
    ("path", nothing, edit("serving", network=lets_in("customer")), "serving", ["customer", "serving"]),
    ("path", nothing, add("vision", network=lets_in("serving")), "vision", ["serving", "vision"]),
    ("path", nothing, add("guest", "external", network={"egress": [{"cidr": "192.168.0.0/16"}]}), "guest", ["guest"]),
    ("trust", nothing, replace("customer", "tier.external", "tier.standard"), "customer", ["customer"]),
    ("tier", nothing, replace("customer", "tier.external", "tier.standard"), "customer", ["customer"]),
    ("wider-access", nothing, edit("tier.namespace", load_balancers=5, node_ports=0), "serving", ["serving"]),
    (
        "wider-access",
        edit("tier.external", vcluster={"values": {"telemetry": {"enabled": False}}}),
        edit("tier.external", vcluster=None),
        "customer",
        ["customer"],
    ),
    ("cut", nothing, edit("playground", gpu={"sliced": {"guaranteed": 0}}), "playground", ["playground"]),
    ("suspend", nothing, edit("serving", state="suspended"), "serving", ["serving"]),
    ("retire", nothing, edit("serving", state="retired"), "serving", ["serving"]),
    ("resume", edit("serving", state="retired"), edit("serving", state="active"), "serving", ["serving"]),
    ("leftover-queue", nothing, edit("serving", gpu={"mps": None}), "serving", ["serving"]),
    (
        "guarantee-moved",
        nothing,
        steps(edit("playground", gpu={"sliced": {"guaranteed": 4}}), add("vision", gpu={"sliced": {"guaranteed": 4}})),
        "platform.yml",
        ["playground", "vision"],
    ),
    (
        "guarantee-moved",
        nothing,
        steps(
            edit("genomics", gpu={"whole": {"guaranteed": 1}}),
            add("vision", department="science", gpu={"whole": {"guaranteed": 2}}),
        ),
        "platform.yml",
        ["genomics", "vision"],
    ),
    (
        "outage-deepened",
        pool("mps", nodes=3, outages=[{"nodes": 2}]),
        add("vision", gpu={"mps": {"guaranteed": 3}}),
        "platform.yml",
        ["serving"],
    ),
    (
        "nodes-pending",
        nothing,
        steps(pool("mps", nodes=2), edit("serving", gpu={"mps": {"guaranteed": 4}})),
        "platform.yml",
        ["serving"],
    ),
    ("platform", nothing, pool("whole", max_nodes=5), "platform.yml", ["genomics", "serving"]),
    ("platform", nothing, platform(network={"dns": "169.254.20.10/32"}), "platform.yml", EVERYONE),
    ("gitops", nothing, platform(gitops={"secret": "git"}), "platform.yml", []),
    ("untainted-pool", nothing, pool("system", dedicated_to="genomics"), "platform.yml", EVERYONE),
    ("restart", nothing, chart("vcluster", "0.36.2"), "platform.yml", VCLUSTERS),
    ("restart", nothing, chart("kai-scheduler", "v0.19.1"), "platform.yml", EVERYONE),
    ("restart", platform(**EXISTING, kubernetes="1.35"), platform(kubernetes="1.36"), "platform.yml", VCLUSTERS),
    ("pod-security", platform(**EXISTING, kubernetes="1.35"), platform(kubernetes="1.36"), "platform.yml", EVERYONE),
    ("restart", nothing, platform(registry_mirror="mirror.example.com"), "platform.yml", EVERYONE),
    ("adopt", nothing, steps(platform(namespaces={"cv": "cv-prod"}), add("cv", "namespace")), "cv", ["cv"]),
    ("audit", edit("tier.namespace", enforcement="audit"), add("cv", "namespace"), "cv", ["cv"]),
    (
        "enforce",
        edit("tier.namespace", enforcement="audit"),
        edit("tier.namespace", enforcement="enforce"),
        "serving",
        ["serving"],
    ),
    ("unpriced", platform(currency="USD"), add("new", budget=1, gpu={"mps": {"guaranteed": 1}}), "new", ["new"]),
    ("budget", edit("serving", budget=90000), edit("serving", budget=None), "serving", ["serving"]),
    (
        "loan",
        nothing,
        edit("serving", loans=[{"gpu": "whole", "amount": 1, "from": "genomics", "until": "2999-01-01"}]),
        "serving",
        ["genomics", "serving"],
    ),
    ("platform-file", nothing, edit("tier.namespace", internet=False), "tier/namespace.yml", ["serving"]),
    ("outside-file", nothing, write("requirements.txt", "fork\n"), "requirements.txt", []),
    ("outside-file", nothing, lambda repo: (repo.root / ".github/CODEOWNERS").unlink(), ".github/CODEOWNERS", []),
    ("reader-role", nothing, add("vision", owners=["scaleway:group:vision"]), "platform.yml", []),
    ("compiler-change", steps(compiled, edit_output), compiled, "compiled/fleet", ["serving"]),
    ("unexplained-output", compiled, edit_output, "tenants/serving", ["serving"]),
    ("unexplained-output", compiled, write("compiled/fleet/extra.yaml", "a: b\n"), "compiled/fleet", []),
    (
        "unexplained-output",
        compiled,
        steps(
            edit("serving", description="Models"), write("compiled/fleet/platform/terraform/.terraform.lock.hcl", "")
        ),
        "fleet/platform",
        [],
    ),
]


def test_every_code_has_a_case():
    assert {code for code, *_ in CASES} == set(attention.CODES)


@pytest.mark.parametrize(("code", "base", "change", "concerns", "affects"), CASES, ids=[case[0] for case in CASES])
def test_it_asks_for_attention_and_passes(repo, code, base, change, concerns, affects):
    outcome = planned(repo, base, change)
    entries = [entry for entry in outcome.json["attention"] if entry["code"] == code]
    found = [entry["affects"] for entry in entries if (entry["tenant"] or entry["file"]).endswith(concerns)]
    assert affects in found, entries
    assert outcome.code == 0, outcome.json["destructive"]


LOAN = {"gpu": "whole", "amount": 1, "from": "genomics", "until": "2999-01-01"}


@pytest.mark.parametrize(
    ("key", "more", "less"),
    [
        ("quota.cpu", {"quota": {"cpu": 7}}, {"quota": {"cpu": 6}}),
        ("quota.cpu_limit", {"quota": {"cpu_limit": None}}, {"quota": {"cpu_limit": 99}}),
        ("gpu.mps.guaranteed", {"gpu": {"mps": {"guaranteed": 2, "limit": 3}}}, {"gpu": {"mps": {"guaranteed": 1}}}),
        ("gpu.mps.limit", {"gpu": {"mps": {"guaranteed": 1, "limit": 3}}}, {"gpu": {"mps": {"limit": 2}}}),
        ("gpu.mps.weight", {"gpu": {"mps": {"weight": 2}}}, {"gpu": {"mps": {"weight": 1}}}),
        ("loans", {"loans": [LOAN]}, {"loans": [LOAN | {"until": "2998-01-01"}]}),
    ],
)
def test_lowering_an_amount_is_a_cut_and_raising_it_is_not(repo, key, more, less):
    def cuts(before, after):
        plan = repo.set("serving", **before).commit().set("serving", **after).plan().json
        return [entry["key"] for entry in plan["attention"] if entry["code"] == "cut"]

    assert (cuts(more, less), cuts(less, more)) == ([key], [])


def test_taking_what_was_free_beside_a_cut_moves_no_guarantee(repo):
    repo.commit().set("playground", gpu={"sliced": {"guaranteed": 4}}).add("vision", gpu={"sliced": {"guaranteed": 3}})
    assert [entry["code"] for entry in repo.plan().json["attention"]] == ["cut"]


def test_a_self_service_offer_needs_nobody(repo):
    wishes = {"services": ["mlflow"], "datasets": ["imagenet"]}
    plan = planned(repo, offer_all, steps(edit("serving", **wishes), add("vision", **wishes))).json
    assert len(plan["clusters"][0]["tenants"]) == 2
    assert plan["attention"] == []


def test_nodes_that_back_no_guarantee_yet_are_not_pending(repo):
    plan = planned(repo, nothing, pool("mps", nodes=2)).json
    assert [entry["code"] for entry in plan["attention"]] == ["platform"]


def test_only_a_tree_without_changes_reads_as_none(repo):
    assert "No changes" in repo.compiled().commit()("plan", "--base", "HEAD").out
    entry = f"160000,{repo.git('rev-parse', 'HEAD')},compiled/fleet/tenants/serving/manifests/extra"
    (repo.output("serving") / "manifests/extra").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", entry)
    text = repo("plan", "--base", "HEAD").out
    assert "No changes" not in text
    assert "manifests/extra" in text


def test_a_cut_guarantee_says_which_pods_stay(repo):
    def reason():
        (entry,) = repo.set("serving", gpu={"mps": {"guaranteed": 1}}).plan().json["clusters"][0]["preemptible"]
        return entry["reason"]

    repo.commit()
    assert "a non-preemptible pod is never reclaimed (build, inference)" in reason()
    repo.set("tier.namespace", priority_classes=["train"])
    assert "never reclaimed" not in reason()


def test_no_pod_of_a_tenant_that_retires_is_said_to_stay(repo):
    entries = repo.commit().set("serving", state="retired").plan().json["clusters"][0]["preemptible"]
    assert {entry["reason"] for entry in entries if entry["tenant"] == "serving"} == {
        "it retires, so its pods are deleted"
    }
