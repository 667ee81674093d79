"""Scoring entries and commits for a question: by words, paths and meaning."""
