"""What the inventory means: clusters, pools and tenants, with every default resolved. Nothing here does I/O."""
