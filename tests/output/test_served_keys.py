import shutil
from typing import get_args

import pytest

from sublet import bundled
from sublet.output.served_keys import declaration
from sublet.spec.cluster import ClusterSpec
from sublet.spec.tenant import TenantSpec
from sublet.spec.tier import Tier

BUILT_IN = sorted(file.parent for file in bundled.COMPONENTS.glob("*/__init__.py"))


def unlist(repo, class_name, component):
    file = repo.root / f"inventory/classes/{class_name}.yml"
    assert f" {component}," in file.read_text()
    file.write_text(file.read_text().replace(f" {component},", ""))


@pytest.mark.parametrize("class_name", ["platform", "tenant"])
def test_a_released_key_without_its_component_is_only_a_warning(repo, class_name):
    unlist(repo, class_name, "monitoring")
    found = repo.set("platform", monitoring={"namespace": "metrics"}).findings("ignored-key")
    assert repo("check").code == 0
    assert {each["path"] for each in found} == {"inventory/targets/fleet/platform.yml"}
    assert all("`cluster.monitoring` needs the component `monitoring`" in each["message"] for each in found)
    assert all(f"classes/{class_name}.yml" in each["fix"] for each in found)
    assert not repo.set("platform", monitoring={"enabled": False}).findings("ignored-key")
    assert not repo.set("platform", monitoring=None).findings("ignored-key")


def test_the_starter_classes_serve_every_key(mixed):
    assert not mixed.findings("ignored-key")


def test_a_component_of_ones_own_can_stand_in(repo):
    repo.write("components/cloud/__init__.py", 'SERVES = ("cluster.scaleway",)\nraise SystemExit("check ran me")\n')
    file = repo.root / "inventory/classes/platform.yml"
    file.write_text(file.read_text().replace("scaleway", "cloud"))
    assert not repo.findings("ignored-key")


def test_a_new_key_without_its_component_is_an_error_for_those_who_set_it(repo, tmp_path, monkeypatch):
    later = shutil.copytree(bundled.COMPONENTS, tmp_path / "later")
    (later / "billing").mkdir()
    (later / "billing/__init__.py").write_text('SERVES = ("tenant.quota.pods",)\ndef tenant(tenant): return {}\n')
    monkeypatch.setattr(bundled, "COMPONENTS", later)
    repo.add("asks", "namespace", quota={"pods": 5}).add("does-not", "namespace", quota={"cpu": 1})
    found = {each["path"].rpartition("/")[2]: each["severity"] for each in repo.findings("unlisted-component")}
    assert (found["asks.yml"], "does-not.yml" in found) == ("error", False)


@pytest.mark.parametrize("key", [key for folder in BUILT_IN for key in declaration(folder).keys])
def test_every_served_key_exists(key):
    section, *fields = key.split(".")
    model = {"cluster": ClusterSpec, "tenant": TenantSpec, "tier": Tier}[section]
    for name in fields:
        annotation = model.model_fields[name].annotation
        model = next((each for each in (annotation, *get_args(annotation)) if hasattr(each, "model_fields")), None)
