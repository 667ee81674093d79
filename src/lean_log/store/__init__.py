"""The files: finding, reading, locking, writing, checking and merging a log and its diffs."""
