"""What the saved diffs tell: who wrote a line, and whether an entry's lines are still here."""
