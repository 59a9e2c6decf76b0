"""Scripts for developing Sublet. They are not installed."""
