"""Who holds what, and who pays for it."""
