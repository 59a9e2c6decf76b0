"""The base of every section of the inventory, and how a validator reports a mistake."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Mistake(ValueError):
    """Raised by a validator. `key` points below the section being validated."""

    def __init__(self, message: str, fix: str, key: str | None = None) -> None:
        super().__init__(message)
        self.message, self.fix, self.key = message, fix, key


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_means_absent(cls, data: Any) -> Any:
        if isinstance(data, dict) and None in data.values():
            return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}
        return data
