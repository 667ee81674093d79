"""The expected and actual values inside a message, in the wording of each assertion library."""
