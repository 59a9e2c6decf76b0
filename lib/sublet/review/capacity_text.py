"""Capacity for a terminal."""

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from sublet.model.pool import HOURS_A_MONTH
from sublet.review.capacity import Data

_BAR = 16
_WIDE = 200


def _table(*headers: str, text_columns: int = 1) -> Table:
    columns = (
        Column(header, justify="left" if index < text_columns else "right", overflow="fold")
        for index, header in enumerate(headers)
    )
    return Table(*columns, box=None, pad_edge=False)


def _bar(offer: Data) -> Text:
    full = round(_BAR * min(offer["guaranteed"] / offer["total"], 1)) if offer["total"] else 0
    return Text("█" * full + "░" * (_BAR - full), "red" if offer["free"] < 0 else "green")


def _offers(cluster: Data) -> Table:
    table = _table("GPUs", "Unit", "", "Total", "Guaranteed", "Free", "At most", text_columns=3)
    for offer in (offer for pool in cluster["pools"] for offer in pool["offers"]):
        figures = (str(offer[key]) for key in ("total", "guaranteed", "free", "maximum"))
        table.add_row(offer["key"], offer["unit"], _bar(offer), *figures)
        for name, its in offer["departments"].items():
            table.add_row(
                f"  in {name}", "", "", str(its["guaranteed"]), str(its["guaranteed"] - its["free"]), str(its["free"])
            )
    return table


def _pools(cluster: Data) -> Table:
    table = _table("Pool", "Type", "Nodes", "At most", "EUR a month", "At most", text_columns=2)
    for pool in cluster["pools"]:
        cost = [f"{each:,}" for each in pool["monthly_cost"].values()] if pool["monthly_cost"] else ["no price"]
        table.add_row(
            pool["name"], pool["type"] or pool["gpu"] or "", str(pool["nodes"]), str(pool["max_nodes"]), *cost
        )
    total = cluster["monthly_cost"]
    table.add_row("Total", "", "", "", f"{total['minimum']:,}", f"{total['maximum']:,}", style="bold")
    return table


def _shares(cost: Data, key: str, header: str) -> Table:
    table = _table(header, "Reserved, EUR a month")
    for name, amount in (*cost[key].items(), ("(idle GPUs)", cost["idle"]), ("(shared CPU pools)", cost["platform"])):
        table.add_row(name or "(none)", f"{amount:,}")
    table.add_row("Total", f"{cost['minimum']:,}", style="bold")
    return table


def show(clusters: list[Data]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDE
    for cluster in clusters:
        cost = cluster["monthly_cost"]
        notes = [f"To fit {pool['name']}: {pool['proposal']['text']}" for pool in cluster["pools"] if pool["proposal"]]
        if dates := sorted({pool["price_date"] for pool in cluster["pools"] if pool["price_date"]}):
            notes.append(f"Nodes only, at list prices of {dates[0]} or later, for {HOURS_A_MONTH} hours a month.")
        tables = (
            _offers(cluster),
            _pools(cluster),
            _shares(cost, "tenants", "Tenant"),
            _shares(cost, "cost_centers", "Cost centre"),
        )
        for part in (Text(cluster["name"], "bold underline"), *tables, *map(Text, notes)):
            console.print(part, end="\n")
            console.print()
