"""The disposable SQLite caches, and every query of them."""
