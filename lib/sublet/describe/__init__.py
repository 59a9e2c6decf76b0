"""Settings as people read them."""
