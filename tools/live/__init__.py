"""The programs that `make test-live` builds from Go modules."""
