"""The real charts, rendered with compiled values."""

from tests.support import built
from tests.support.programs import named_by, run
from tests.support.repo import load_all


def folder():
    return named_by("SUBLET_CHARTS", "a folder of unpacked charts")


def render(chart, release, namespace, values):
    source = built.folder("vcluster") / "chart" if chart == "vcluster" else folder() / chart
    command = ["helm", "template", release, source, "--namespace", namespace, "--kube-version=1.34.0"]
    return load_all(run(*command, "--values", values).stdout)


def vcluster(repo, tenant):
    return render("vcluster", tenant, f"vcluster-{tenant}", repo.output(tenant) / "values/vcluster.yaml")


def find(objects, kind, name=None):
    (found,) = (each for each in objects if each["kind"] == kind and name in (None, each["metadata"]["name"]))
    return found
