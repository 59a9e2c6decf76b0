"""A tenant's effective settings, each with the file and line that it came from."""

from typing import Any

from sublet.base.findings import Place, Refused, errors, printable
from sublet.describe.settings import text
from sublet.describe.tenant import describe
from sublet.inventory.load import Fleet
from sublet.model.tenant import Tenant


def settings(fleet: Fleet, path: str) -> list[dict[str, Any]]:
    tenant = next((each for each in fleet.targets if each.path == path), None)
    if not isinstance(tenant, Tenant):
        raise Refused(*errors(fleet.findings))

    def row(key: str, value: Any, *keys: str) -> dict[str, Any]:
        place = fleet.origins.find(Place(path, keys))
        return {"key": key, "value": value, "source": f"{place.path}:{place.line}" if place else "default"}

    rows = [row("tier", tenant.tier_name, "classes")]
    for setting in describe(tenant):
        if setting.keys[0] != "kapitan":
            rows.append(row(setting.key, setting.value, "parameters", *setting.keys))
    return [*rows, {"key": "namespace", "value": tenant.namespace, "source": "derived"}]


def table(rows: list[dict[str, Any]]) -> str:
    width = max(len(row["key"]) for row in rows)
    return "\n".join(printable(f"{row['key']:<{width}}  {text(row['value']):<32}  {row['source']}") for row in rows)
