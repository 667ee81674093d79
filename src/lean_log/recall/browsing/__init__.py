"""The viewer's questions."""
