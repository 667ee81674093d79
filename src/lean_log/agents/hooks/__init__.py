"""Hooks: what the log says to an agent without being asked."""
