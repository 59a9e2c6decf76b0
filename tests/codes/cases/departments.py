"""A minimum runtime inside a department."""

from tests.codes.table import Finding, add, edit, steps

PATIENT = edit("tier.standard", queue={"reclaim_min_runtime": "10m"})

CASES = [
    Finding(
        "department-runtime",
        steps(PATIENT, add("lab", "namespace", department="science", gpu={"whole": {"guaranteed": 1}})),
    ),
]
