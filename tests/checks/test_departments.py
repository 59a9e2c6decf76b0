"""A minimum runtime draws a warning only where another member of the department could pay for it."""

import pytest


@pytest.mark.parametrize(
    ("runtime", "sibling", "department_limit", "warned"),
    [
        ("10m", {"guaranteed": 1}, 8, True),
        ("0s", {"guaranteed": 1}, 8, False),
        ("10m", {"limit": 1}, 8, False),
        ("10m", {"guaranteed": 1}, 3, False),
    ],
)
def test_a_protected_borrower_beside_a_guarantee(repo, runtime, sibling, department_limit, warned):
    repo.set("tier.standard", queue={"reclaim_min_runtime": runtime}).set("genomics", gpu={"whole": {"limit": 3}})
    repo.set("platform", departments={"science": {"gpu": {"whole": {"limit": department_limit}}}})
    repo.add("lab", "namespace", department="science", gpu={"whole": sibling})
    assert repo.findings() == []
    messages = [finding["message"] for finding in repo.findings("department-runtime")]
    assert ["protects genomics" in message and "work of lab to" in message for message in messages] == [True] * warned
