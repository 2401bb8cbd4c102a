"""Writes an encoder or a whole voice for other programs, with a module for each target."""
