"""Building the entries' index, and keeping it true to the log."""
