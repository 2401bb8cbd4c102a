"""Errors, messages, atomic writes, saved records, and reading users' files. Nothing here imports torch."""
