"""Tells an argument that was left at its default from the same value given on purpose."""


class Default(str):
    """A default that gives way to what `--voice` chooses."""
