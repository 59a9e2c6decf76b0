"""How people sign in to a Kapsule cluster, and its File Storage."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from sublet.spec.base import Mistake, Section
from sublet.spec.fields import Group, Text, matching
from sublet.spec.quantity import Bytes, bytes_text

_UUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_GIGABYTE = 10**9
_SIZES_ON_SALE = range(25, 50_001)

Uuid = Annotated[Text, matching(_UUID, "an ID", "copy its UUID from Scaleway")]
RegionalId = Annotated[
    Text, matching(f"[a-z]{{2}}-[a-z]{{3}}/{_UUID}", "a region and an ID", "copy it from `tofu output file_systems`")
]


class Iam(Section):
    groups: dict[Group, Uuid] = Field(default_factory=dict)
    """The ID of the IAM group behind each group that tenants name."""
    users: dict[Text, Uuid] = Field(default_factory=dict)
    """The ID of the IAM user or application behind each user that tenants name."""


class FileStorage(Section):
    size: Bytes
    """Of the File Storage that Terraform creates: 25G to 50T, rounded up to whole gigabytes."""
    id: RegionalId | None = None
    """What Terraform prints once it has created it. Claims wait until this is set."""

    @property
    def gigabytes(self) -> int:
        return -(-self.size // _GIGABYTE)

    @model_validator(mode="after")
    def _is_on_sale(self) -> Self:
        if self.gigabytes not in _SIZES_ON_SALE:
            raise Mistake(f"Scaleway sells no File Storage of {bytes_text(self.size)}", "choose 25G to 50T", "size")
        return self
