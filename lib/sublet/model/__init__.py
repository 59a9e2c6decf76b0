"""Every key, default and derived name. Nothing here does I/O."""
