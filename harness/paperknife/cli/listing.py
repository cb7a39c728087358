"""`paperknife list`."""

import json
from typing import Annotated, Any

import typer

from paperknife.built_in import specimens
from paperknife.cli.common import console
from paperknife.requirements import REQUIREMENTS
from paperknife.running.launch import collect_scenarios


def listing() -> dict[str, list[dict[str, Any]]]:
    scenarios = [
        {
            "id": each.id,
            "requirements": each.requirements,
            "theme": each.theme,
            "description": each.description,
        }
        for each in collect_scenarios()
    ]
    requirements = [row.model_dump() for row in REQUIREMENTS.values()]
    return {"requirements": requirements, "scenarios": scenarios, **specimens()}


def list_everything(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show the requirements, the scenarios, and the built-in faulty and correct brokers."""
    if as_json:
        print(json.dumps(listing(), indent=2))
        return
    for heading, rows in listing().items():
        console.print(f"\n{heading.capitalize()}", style="bold")
        for row in rows:
            tags = (
                row.get("requirements") or row.get("breaks") or [row.get("level", ""), row.get("profile", "")]
            )
            text = row.get("text") or row["description"]
            console.print(f"  {row['id']}  [{' '.join(tags).strip() or 'correct'}]  {text}")
