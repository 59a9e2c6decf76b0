from dataclasses import dataclass

import pytest

from tests.support import escapes, host
from tests.support.controlplane import Api, control_plane
from tests.support.programs import eventually
from tests.support.repo import Repo

_PATHS = {"Job": "/apis/batch/v1", "NetworkPolicy": "/apis/networking.k8s.io/v1"}
_PLURALS = {"NetworkPolicy": "networkpolicies"}


@dataclass
class Platform:
    """A compiled repository, applied to a real API server."""

    api: Api
    repo: Repo

    def path(self, tenant, kind):
        plural = _PLURALS.get(kind, f"{kind.lower()}s")
        return f"{_PATHS.get(kind, '/api/v1')}/namespaces/{host.namespace(self.repo, tenant)}/{plural}"

    def syncer(self, tenant):
        return f"system:serviceaccount:{host.namespace(self.repo, tenant)}:syncer"

    def create(self, tenant, document, keep=False):
        """As an account in the tenant's namespace that RBAC lets do anything there."""
        path = self.path(tenant, document["kind"]) + ("" if keep else "?dryRun=All")
        return self.api.call("POST", path, document, self.syncer(tenant))


@pytest.fixture(scope="session")
def platform(real_programs, tmp_path_factory):
    repo = escapes.with_every_tier(Repo.create(tmp_path_factory.mktemp("platform"), "mixed")).compiled()
    with control_plane(tmp_path_factory.mktemp("control-plane")) as api:
        host.prepare(api, host.definitions())
        host.apply_platform(api, repo)
        host.apply_tenants(api, repo)
        everything = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"}
        syncer = [{"kind": "ServiceAccount", "name": "syncer"}]
        homes = [host.namespace(repo, tenant) for tenant in repo.tenants]
        api.apply(
            [
                host.named(
                    "rbac.authorization.k8s.io/v1", "RoleBinding", "syncer", each, roleRef=everything, subjects=syncer
                )
                for each in homes
            ]
        )
        result = Platform(api, repo)
        eventually(lambda: "sublet/" in result.create("genomics", escapes.pod(nodeName="any")).message)
        eventually(
            lambda: result.create("serving", escapes.pod(escapes.asks("nvidia.com/gpu"), {escapes.POOL: "whole"})).ok
        )
        yield result
