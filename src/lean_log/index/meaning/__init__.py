"""The model, and the vectors that it makes of entries."""
