"""A small Terraform root that installs the engine and points it at `gitops/`."""

from pathlib import Path

from sublet.component import Cluster, Document, Files, backend


def files(cluster: Cluster, root: list[Document], values: Document) -> Files:
    engine = cluster.spec.gitops.engine
    release = cluster.release(engine, engine, cluster.gitops_namespace)
    chart = release.chart
    return {
        "bootstrap/main.tf": Path(__file__).with_name("bootstrap.tf").read_text(encoding="utf-8"),
        "bootstrap/backend.tf": backend(cluster, "bootstrap"),
        "bootstrap/terraform.tfvars.json": {
            "engine": {
                "name": release.name,
                "namespace": release.namespace,
                "repository": chart.repository,
                "chart": chart.name,
                "version": chart.version,
            }
        },
        "bootstrap/root.yaml": root,
        "bootstrap/chart/Chart.yaml": {"apiVersion": "v2", "name": "sublet-root", "version": "1.0.0"},
        "bootstrap/chart/templates/root.tpl": "{{ .Values.manifests }}\n",
        "bootstrap/values.yaml": release.values(values),
    }
