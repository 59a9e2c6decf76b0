"""A released import path, which users' components may still name."""

from sublet.spec.cluster import *  # noqa: F403
