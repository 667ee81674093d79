"""Changing what the log says: fields, links, masking, the diff and sync."""
