"""Running git. Nothing here knows what an entry is."""
