"""Converters from other tools. Each returns drafts of tenant files, and writes nothing."""
