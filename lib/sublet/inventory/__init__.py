"""From files to the model: find, read, gate, resolve classes, validate."""
