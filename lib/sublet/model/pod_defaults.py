"""A released import path, which users' components may still name."""

from sublet.admission.pod_defaults import *  # noqa: F403
