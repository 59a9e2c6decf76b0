"""Sublet: a GitOps compiler for shared GPU clusters."""
