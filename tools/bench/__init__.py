"""Times whole commands on generated fleets, beside Kapitan and Helm emitting the same objects."""
