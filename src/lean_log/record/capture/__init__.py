"""Making an entry's diff from the work tree."""
