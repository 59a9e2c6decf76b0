"""A released import path, which users' components may still name."""

from sublet.component.terraform import *  # noqa: F403
