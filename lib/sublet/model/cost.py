"""A released import path, which users' components may still name."""

from sublet.accounts.cost import *  # noqa: F403
