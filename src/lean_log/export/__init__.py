"""Entries as files to keep: JSON Lines, a vault of notes, one page."""
