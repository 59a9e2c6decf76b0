"""Runs the components, serializes what they return, and writes it. Nothing else writes."""
