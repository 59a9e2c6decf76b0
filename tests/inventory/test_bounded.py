"""The work that findings cause is bounded. These count the work, and do not time it."""

import difflib
from unittest.mock import patch

import pytest
import yaml

from sublet.base.findings import MAX_MISTAKES, nearest

NAMES = [f"{word}-{number}" for word in ("vision", "speech", "ranking") for number in range(1000)] + ["genomics"]


def counting(owner, name):
    return patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


@pytest.mark.parametrize("slip", ["genomic", "enomics", "Genomics", "xenomics", "gneomics", "genomisc"])
def test_a_slip_is_recognised_among_thousands_with_few_comparisons(slip):
    with counting(difflib.SequenceMatcher, "set_seq1") as compared:
        assert nearest(slip, NAMES) == "genomics"
    assert compared.call_count < 40


def test_many_unknown_tenants_cost_few_suggestions_and_one_reading_of_the_file(repo):
    repo.add("busy", network={"allow_from": [{"tenant": f"genomics{number}"} for number in range(500)]})
    with counting(yaml, "compose_all") as composed:
        found = repo.findings("unknown-tenant")
    assert len({each["line"] for each in found}) == 500
    assert 0 < sum("did you mean `genomics`" in each["fix"] for each in found) <= 20
    assert composed.call_count < 20


@pytest.mark.parametrize("key", ["quota", "gpu"])
def test_a_file_full_of_mistakes_shows_the_first_ones(repo, key):
    repo.add("busy", **{key: {f"key{number}": {"limit": 1} for number in range(900)}})
    assert len(repo.findings()) == MAX_MISTAKES


def test_a_file_full_of_keys_outside_its_section_shows_the_first_ones(repo):
    repo.write(repo.file("busy"), "".join(f"key{number}: 1\n" for number in range(900)))
    assert [each["line"] for each in repo.findings()] == list(range(1, MAX_MISTAKES + 1))


def test_a_described_card_with_hundreds_of_profiles_gets_an_answer(repo):
    profiles = {f"1g.{size}gb": {"memory": 1, "starts": list(range(7))} for size in range(1, 300)}
    pool = {"type": "big", "nodes": 1, "sharing": {"mode": "mig", "layout": {"1g.1gb": 8}}}
    node = {"gpu": "Big", "gpus": 1, "cpu": 8, "memory": "64Gi"}
    repo.set("platform", catalog={"gpus": {"Big": {"mig": profiles}}, "node_types": {"big": node}}, pools={"big": pool})
    (found,) = repo.findings("mig-layout")
    assert "{1g.1gb: 7}" in found["fix"]
