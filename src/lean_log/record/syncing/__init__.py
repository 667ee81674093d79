"""Keeping every entry across clones, branches and git's accidents."""
