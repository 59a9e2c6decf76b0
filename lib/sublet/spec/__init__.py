"""What people write: every key, with its type, default and meaning."""
