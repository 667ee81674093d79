"""Test reports as lean text and for people."""
