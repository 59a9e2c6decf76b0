"""A small platform whose tier `open` needs no reviewer."""

import shutil

import yaml

from tests.support.repo import Repo, sublet

CEILINGS = {"cpu": 32, "memory": "128Gi", "storage": "1Ti", "gpu_guaranteed": 4, "gpu_limit": 8}
TEAMS = {"vision-team": "acme/vision", "speech-team": "acme/speech"}
_POOL = {"node": {"gpu": "L4", "gpus": 4, "cpu": 256, "memory": "1Ti"}, "nodes": 2}


def gpus(guaranteed, pool="l4", **more):
    return {"gpu": {pool: {"guaranteed": guaranteed, **more}}}


def platform(root, *flags, path=None):
    """Of the eight GPUs in `l4`, vision and speech have one each and legacy has two. Nothing is committed."""
    assert sublet("init", root, *flags).code == 0
    shutil.rmtree(root / "inventory/targets")
    branch = "rendered" if "--render-on-merge" in flags else "main"
    cluster = {
        "kubernetes": "1.36",
        "gitops": {"url": "https://git.example.com/gpu.git", "branch": branch, "path": path},
        "network": {"cni": "calico", "pods": "10.1.0.0/16", "services": "10.2.0.0/16", "nodes": "10.3.0.0/24"},
        "pools": {"system": {"node": {"cpu": 256, "memory": "1Ti"}, "nodes": 2}, "l4": _POOL, "spare": dict(_POOL)},
        "departments": {"research": gpus(0, "spare", limit=8)},
        "forge_teams": TEAMS,
    }
    repo = Repo(root, "lab")
    repo.write(repo.file("platform"), yaml.safe_dump({"classes": ["platform"], "parameters": {"cluster": cluster}}))
    repo.add_tier("open", isolation="namespace", ceilings=CEILINGS, self_service={"tenants": 2})
    repo.add("vision", "open", cost_center="100", **gpus(1))
    repo.add("speech", "open", cost_center="CC-200", department="research", **gpus(1))
    return repo.add("legacy", "namespace", **gpus(2))


def published(repo, path, branch="rendered"):
    return repo.git("show", f"{branch}:compiled/{repo.cluster}/{path}")


def guarantee(repo, tenant, branch="rendered"):
    """As the published queue has it."""
    folder = f"compiled/{repo.cluster}/tenants/{tenant}"
    (file,) = repo.git("grep", "--full-name", "--files-with-matches", "^kind: Queue", branch, "--", folder).splitlines()
    (queue,) = (found for found in yaml.safe_load_all(repo.git("show", file)) if found and found["kind"] == "Queue")
    return queue["spec"]["resources"]["gpu"]["quota"]
