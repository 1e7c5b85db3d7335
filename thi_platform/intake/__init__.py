"""Laboratory files to checked records."""
