"""The platform's README: the commands that bring this cluster up, in order."""

from collections.abc import Iterator
from textwrap import dedent

from sublet.component import Cluster, apply_commands

from . import backups, existing, node_pools, nvlink, sign_in


def readme(cluster: Cluster) -> str:
    parts = [
        f"# {cluster.name}",
        f"Generated from `inventory/targets/{cluster.name}/`. Push the compiled files first, then run these steps "
        "once, in this folder. `terraform` works wherever `tofu` stands.",
        *(_create(cluster) if cluster.spec.scaleway else ["Export `KUBECONFIG`."]),
        *node_pools.section(cluster),
        *existing.adopted_namespaces(cluster),
        *existing.scheduler(cluster),
        *_credentials(cluster),
        *_engine(cluster),
        *_gpu_operator(cluster),
        *nvlink.for_operators(cluster),
        # Last, since the labels name configurations that the steps above bring.
        *([] if cluster.spec.scaleway else _label_nodes(cluster)),
        *sign_in.for_platform(cluster),
        *_access(cluster),
        *backups.for_platform(cluster),
    ]
    return "\n\n".join(parts) + "\n"


def _shell(script: str) -> str:
    return f"```sh\n{dedent(script).strip()}\n```"


def _create(cluster: Cluster) -> Iterator[str]:
    scaleway = cluster.spec.scaleway
    yield "## Create the cluster"
    yield "Export `SCW_ACCESS_KEY`, `SCW_SECRET_KEY` and `SCW_DEFAULT_PROJECT_ID`."
    if scaleway and scaleway.state_bucket:
        yield "Create the bucket for Terraform's state, unless it exists:"
        yield _shell(f"""
            export AWS_ACCESS_KEY_ID=$SCW_ACCESS_KEY AWS_SECRET_ACCESS_KEY=$SCW_SECRET_KEY
            scw object bucket create {scaleway.state_bucket} enable-versioning=true region={scaleway.region}
        """)
    else:
        yield "State is kept in `state/` beside `inventory/`, outside git. To share it, set `scaleway.state_bucket`."
    applies = " &&\n        ".join(apply_commands(cluster))
    yield _shell(f"""
        tofu -chdir=terraform init
        {applies}
        export KUBECONFIG=$HOME/.kube/{cluster.name}.yaml
        (umask 077 && mkdir -p ~/.kube && tofu -chdir=terraform output -raw kubeconfig > "$KUBECONFIG")
    """)
    yield "Apply again whenever a merged change touches `terraform/`."


def _label_nodes(cluster: Cluster) -> Iterator[str]:
    yield "## Label the nodes"
    if cluster.host.cloud or cluster.host.node_config:
        yield "For nodes that were there already, run each pool's commands with their names in `NODES`."
    else:
        yield (
            "Run each pool's commands with its nodes' names in `NODES`, and again when they change "
            "here. If something creates your nodes, give it the same labels and taints."
        )
    yield from existing.before_labelling(cluster)
    for pool in cluster.pools.values():
        lines = [
            f"# {pool.name}",
            "kubectl label nodes $NODES --overwrite " + " ".join(map("=".join, pool.labels.items())),
        ]
        if pool.taints:
            taints = " ".join("{key}={value}:{effect}".format(**taint) for taint in pool.taints)
            lines.append(f"kubectl taint nodes $NODES --overwrite {taints}")
        yield _shell("\n".join(lines))


def _credentials(cluster: Cluster) -> Iterator[str]:
    gitops, home = cluster.spec.gitops, cluster.gitops_namespace
    if not gitops.secret:
        return
    over_ssh = gitops.url.startswith("ssh://")
    if not over_ssh:
        keys = '--from-literal=username=git --from-literal=password="$TOKEN"'
    elif gitops.engine == "flux":
        keys = "--from-file=identity=$KEY --from-file=known_hosts=$HOME/.ssh/known_hosts"
    else:
        keys = "--from-file=sshPrivateKey=$KEY"
    lines = [f"kubectl create namespace {home}", f"kubectl -n {home} create secret generic {gitops.secret} {keys}"]
    if gitops.engine == "argocd":
        lines[-1] += f" --from-literal=type=git --from-literal=url={gitops.url}"
        lines.append(f"kubectl -n {home} label secret {gitops.secret} argocd.argoproj.io/secret-type=repository")
    yield "## Let it read the repository"
    yield "With the path of a read-only deploy key in `KEY`:" if over_ssh else "With a read-only token in `TOKEN`:"
    yield _shell("\n".join(lines))
    if over_ssh and gitops.engine == "argocd":
        yield "For a git server of your own, add its host key to `charts.argocd.values.configs.ssh.extraHosts`."


def _engine(cluster: Cluster) -> Iterator[str]:
    home, is_flux = cluster.gitops_namespace, cluster.spec.gitops.engine == "flux"
    name = "Flux" if is_flux else "Argo CD"
    patch = (
        ""
        if is_flux
        else f"kubectl -n {home} patch configmap argocd-cm --type merge --patch-file bootstrap/argocd-cm.json\n"
    )
    yield f"## Start {name}"
    yield _shell("""
        tofu -chdir=bootstrap init
        tofu -chdir=bootstrap apply -var kubeconfig="$KUBECONFIG"
    """)
    yield f"If {name} already runs in `{home}`, do this instead:"
    yield _shell(f"{patch}kubectl apply -f bootstrap/root.yaml")
    if not is_flux:
        yield "The patch replaces keys of the same name. If `argocd-cm` has one already, merge that one by hand."
    yield (
        f"It applies {', '.join(cluster.stages)} and the tenants in turn. Each waits until the one before is healthy. "
        f"Follow it with `kubectl -n {home} get {'kustomizations,helmreleases' if is_flux else 'applications'}`."
    )


def _gpu_operator(cluster: Cluster) -> Iterator[str]:
    if cluster.installs_gpu_operator or not cluster.gpu_pools:
        return
    release = cluster.gpu_operator
    needs = [f"`{pool.name}`" for pool in cluster.gpu_pools if pool.mode in ("mig", "time-slicing", "mps")]
    needs += ["the pools' own taints"] if any(pool.spec.taints for pool in cluster.gpu_pools) else []
    needs += ["monitoring"] if cluster.monitoring else []
    chart = f"gpu-operator --repo {release.chart.repository}"
    if release.chart.is_oci:
        chart = f"{release.chart.repository}/gpu-operator"
    flag = " --server-side=false" if cluster.mig_strategy_per_node else ""
    yield "## Configure the GPU Operator"
    yield (
        "The cluster has its own GPU Operator. Once `base` is applied, this gives it our values and keeps its "
        "release name and version. Run it again when `values/gpu-operator.yaml` changes. "
        + (f"These do not work without it: {', '.join(needs)}." if needs else "No pool needs it yet.")
    )
    yield _shell(rf"""
        installed() {{ kubectl get clusterpolicy cluster-policy -o jsonpath="{{.metadata.$1}}"; }}
        helm upgrade "$(installed 'annotations.meta\.helm\.sh/release-name')" \
          {chart} \
          --version "$(installed 'labels.app\.kubernetes\.io/version')" \
          --namespace {release.namespace} --reuse-values --values values/gpu-operator.yaml{flag}
    """)
    if flag:
        yield "MPS beside MIG needs the last flag. Helm 3 behaves so already: leave it out there."


def _access(cluster: Cluster) -> Iterator[str]:
    if not (access := cluster.spec.access):
        return
    way_in = f"the Gateway `{access.gateway}`" if access.gateway else f"the `{access.ingress_class}` ingress controller"
    yield "## Let teams in"
    yield (
        f"Point `*.{access.domain}` at {way_in}, which must pass TLS through. A vCluster makes its own certificate "
        "authority when it first starts. Send each team its certificate, which is no secret:"
    )
    if cluster.adopted_namespaces:
        yield "For an adopted tenant, write its namespace after `-n`."
    yield _shell(f"""
        kubectl -n vcluster-$TENANT get secret vc-$TENANT -o jsonpath='{{.data.certificate-authority}}' \\
          | base64 -d > {cluster.name}-$TENANT.crt
    """)
