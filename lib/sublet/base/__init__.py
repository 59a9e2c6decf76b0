"""What every layer uses: findings and their codes, git, and worker processes."""
