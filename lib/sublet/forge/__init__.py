"""What a platform repository needs on the site that hosts it."""
