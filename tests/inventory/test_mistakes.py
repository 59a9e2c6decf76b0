"""A mistake in a file is reported at its line, with its cause and its fix."""

import pytest

from tests.support.repo import contents

# The file, the text that changes, what it becomes; then the code, and words of the message or the fix.
MISTAKES = [
    ("genomics", "guaranteed: 2, limit", "garanteed: 2, limit", "unknown-key", "did you mean `guaranteed`"),
    ("genomics", "parameters:", "parametres:", "unknown-key", "did you mean `parameters`"),
    ("genomics", "owners:", "owner:", "unknown-key", "did you mean `owners`"),
    ("genomics", "description: Variant calling", "cpu: 4", "unknown-key", "belongs under `quota`"),
    ("genomics", "    description: Variant calling", "    owners: [again]", "duplicate-key", "`owners`"),
    ("genomics", "    quota", "\tquota", "syntax", "tab"),
    ("genomics", "classes:", "```yaml\nclasses:", "syntax", "code fence"),
    ("genomics", "Variant calling", "Calling: variants", "syntax", "in quotes"),
    ("genomics", "Variant calling", "{{ x }}", "syntax", "in quotes"),
    ("genomics", "Variant calling", "\u201cVariant calling\u201d", "ambiguous", "straight quotes"),
    ("genomics", '"1200"', "12.10", "bad-value", "in quotes"),
    ("genomics", '"1200"', "0x4b0", "ambiguous", "in quotes"),
    ("genomics", "tier.standard", "tier.stadnard", "tier", "did you mean `tier.standard`"),
    ("genomics", "[tier.standard]", "[tier.standard, tier.namespace]", "tier", "exactly one"),
    ("genomics", "[tier.standard]", "[platform]", "tier", "no tier"),
    ("genomics", "[tier.standard]", "tier.standard", "bad-value", "classes: [tier.standard]"),
    ("customer", "  tenant:", "  tier: {trust: trusted}\n  tenant:", "not-allowed", "platform team"),
    ("customer", "  tenant:", "  kapitan: {compile: [{input_type: external}]}\n  tenant:", "not-allowed", "`kapitan`"),
    ("customer", "  tenant:", "  components: [tenancy]\n  tenant:", "not-allowed", "`components`"),
    ("genomics", "[genomics]", "[system:masters]", "bad-value", "Kubernetes' own groups"),
    ("genomics", "[genomics]", "[]", "bad-value", "empty"),
    ("genomics", "96Gi", "96GB", "bad-value", "did you mean `96Gi`"),
    ("genomics", "96Gi", "96", "bad-value", "did you mean `96Gi`"),
    ("genomics", "96Gi", "512m", "bad-value", "512Mi"),
    ("genomics", "cpu: 24", 'cpu: "2,5"', "bad-value", "comma"),
    ("genomics", "cpu: 24", "cpu: -1", "bad-value", "zero or more"),
    ("genomics", "cpu_limit: 48", "cpu_limit: 4", "bad-value", "cpu_limit: 24"),
    ("genomics", "limit: 6", "limit: 1", "bad-value", "raise the limit to 2"),
    ("genomics", "{guaranteed: 2, limit: 6}", "2", "bad-value", "{guaranteed: 1"),
    ("genomics", "whole:", "whol:", "unknown-pool", "did you mean `whole`"),
    ("genomics", "whole:", "system:", "unknown-pool", "no GPUs"),
    ("genomics", "mig/3g.40gb", "mig/2g.20gb", "unknown-profile", "mig/1g.10gb"),
    ("genomics", "mig/3g.40gb", "mig", "unknown-profile", "name a profile"),
    ("genomics", "science", "sciences", "unknown-department", "did you mean `science`"),
    ("genomics", "10.20.0.0/24", "10.20.0.1/24", "bad-value", "10.20.0.0/24"),
    ("genomics", "10.20.0.0/24", "169.254.0.0/16", "egress", "metadata"),
    ("genomics", "10.20.0.0/24", '"fd00:42::/64"', "egress", "metadata"),
    ("genomics", "10.20.0.0/24", '"::ffff:a9fe:2a2a"', "bad-value", "IPv4"),
    ("genomics", "10.20.0.0/24", "0.0.0.0/0", "egress", "open already"),
    ("genomics", "10.20.0.0/24", "172.16.0.0/12", "egress", "nodes"),
    ("genomics", "10.20.0.0/24", "100.64.3.0/24", "egress", "allow_from"),
    ("genomics", "5432", "70000", "bad-value", "65535"),
    ("serving", "{guaranteed: 1}", "{guaranteed: 0.5}", "fraction", "parts"),
    ("playground", "0.25", "0.255", "bad-value", "2 decimals"),
    ("customer", "reserved:", "sliced:", "trust", "untrusted"),
    ("customer", "reserved: {guaranteed: 1}", "parts: {limit: 1}", "trust", "whole GPUs or MIG"),
    ("serving", "mps: {guaranteed: 2}", "reserved: {limit: 1}", "dedicated", "dedicated to customer"),
    ("platform", '"1.36"', "1.40", "bad-value", '"1.40"'),
    ("platform", "engine: flux", "engine: argo", "bad-value", "did you mean `argocd`"),
    ("platform", "https://git.example.com", "https://me:token@git.example.com", "bad-value", "credentials"),
    ("platform", "PRO2-M", "PRO-M", "unknown-hardware", "did you mean `PRO2-M`"),
    ("platform", "max_nodes: 4", "max_nodes: 1", "bad-value", "raise it to 2"),
    ("platform", "replicas: 3", "replicas: 100", "sharing", "at most 48"),
    ("platform", "1g.10gb: 4", "1g.5gb: 4", "mig-layout", "did you mean `1g.10gb`"),
    ("platform", "1g.10gb: 4", "mig-1g.20gb: 2", "mig-layout", "did you mean `1g.20gb`"),
    ("platform", "1g.10gb: 4", "nvidia.com/mig-1g.10gb: 4", "mig-layout", "did you mean `1g.10gb`"),
    ("platform", "1g.10gb: 4", "1G.10GB: 4", "mig-layout", "did you mean `1g.10gb`"),
    ("platform", "3g.40gb: 1, 1g.10gb: 4", "all-balanced: 1", "mig-layout", "no profile `all-balanced`"),
    ("platform", "3g.40gb: 1, 1g.10gb: 4", "0g.10gb: 1", "mig-layout", "no profile `0g.10gb`"),
    ("platform", "3g.40gb: 1, 1g.10gb: 4", "3g.40gb: 2, 1g.10gb: 1", "mig-layout", "9 memory slices"),
    ("platform", "3g.40gb: 1, 1g.10gb: 4", "4g.40gb: 1, 1g.10gb: 4", "mig-layout", "8 compute slices"),
    ("platform", "3g.40gb: 1, 1g.10gb: 4", "4g.40gb: 2", "mig-layout", "count"),
    ("platform", "H100-2-80G", "L40S-2-48G", "mig-layout", "no MIG"),
    ("platform", "  cluster:", "  clustre:", "unknown-key", "did you mean `cluster`"),
    ("platform", "[platform]", "[platfrom]", "unknown-class", "did you mean `platform`"),
    ("tier.standard", "baseline", "privileged", "bad-value", "restricted"),
]


@pytest.mark.parametrize(("name", "old", "new", "code", "words"), MISTAKES)
def test_a_mistake_is_refused_at_its_line(repo, name, old, new, code, words):
    line = repo.file(name).read_text().partition(old)[0].count("\n") + 1
    (found,) = repo.replace(name, old, new).findings()
    assert (repo.root / found["path"], found["line"], found["code"]) == (repo.file(name), line, code)
    assert words in f"{found['message']} {found['fix']}"


def test_one_run_reports_every_file_and_changes_nothing(repo):
    before = contents(repo.compiled().root / "compiled")
    repo.replace("genomics", "96Gi", "96GB").replace("serving", "mps:", "mp:").replace("customer", "owners", "\towners")
    outcome = repo.set("playground", description="Would change the output")("compile")
    assert outcome.code == 1
    assert "tenants/genomics.yml:9:22: error[bad-value]: " in outcome.out
    assert outcome.out.count("\n    fix: ") >= 3
    assert "3 errors" in outcome.out
    assert contents(repo.root / "compiled") == before


def test_a_mistake_in_a_tier_that_nobody_uses_is_found(repo):
    (found,) = repo.add_tier("spare", isolaton="vnode").findings()
    assert found["path"].endswith("tier/spare.yml")


def test_a_blank_key_keeps_the_tiers_default(repo):
    repo.replace("tier.standard", "quota: {", "quota: {pods: 7, ")
    repo.replace("playground", "    gpu:", "    quota:\n    gpu:").compiled()
    assert repo.one("playground", "ResourceQuota", "sublet-cpu-pods")["spec"]["hard"]["pods"] == "10"


def test_annotations_name_the_file_from_the_top_of_the_git_repository(repo):
    repo.git("init", repo.root.parent)
    out = repo.replace("genomics", "96Gi", "96%")("check", "--format", "github").out
    assert "::error file=platform/inventory/targets/fleet/tenants/genomics.yml,line=9,col=22,title=bad-value::" in out
    assert "96%25" in out
