"""What the editor's schemas say of a value. They may let a slip pass, but never mark what `check` accepts."""

from dataclasses import dataclass
from typing import Any

from pydantic import AfterValidator, GetJsonSchemaHandler

# In the platform team's files, only Kapitan knows what a reference or a key with an override prefix becomes.
_LEFT_TO_KAPITAN = r"\$[{\[]|^[~=]"


def written_like(pattern: str) -> dict[str, Any]:
    """Keywords that hold text to `pattern`, which both Python and JavaScript must be able to read."""
    return {"anyOf": [{"pattern": rf"^\s*({pattern})\s*$"}, {"pattern": _LEFT_TO_KAPITAN}]}


@dataclass(frozen=True, eq=False)
class Constraint(AfterValidator):
    """A validator, with the JSON Schema keywords that say the same to an editor."""

    keywords: dict[str, Any]

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return handler(schema) | self.keywords
