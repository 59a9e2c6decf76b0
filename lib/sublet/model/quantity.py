"""A released import path, which users' components may still name."""

from sublet.spec.quantity import *  # noqa: F403
