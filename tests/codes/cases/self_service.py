from tests.codes.table import Finding, edit

CASES = [Finding("no-ceilings", edit("tier.standard", self_service={"tenants": 3}))]
