"""Signing in to Kapsule, and its File Storage."""

from tests.codes.table import Finding, add, edit, nothing, platform, steps

SCANS = platform(datasets={"scans": {"scaleway": {"size": "2T"}}})

CASES = [
    Finding("no-sign-in", nothing),
    Finding("dataset-pending", SCANS),
    Finding("few-attachments", steps(SCANS, edit("serving", datasets=["scans"]))),
    Finding("file-storage", steps(SCANS, add("cpu-only", "namespace", datasets=["scans"]))),
]
