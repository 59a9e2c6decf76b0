"""What a person must look at: it widens access or trust, takes from another tenant, or is outside tenants' files."""

from sublet.review.attention import files, newcomers, platform, tenants
from sublet.review.attention.entry import CODES, Attention

__all__ = ["CODES", "Attention", "files", "newcomers", "platform", "tenants"]
