"""Writes an encoder for other programs: a module for each target, the hand-off to a voice, and the text branch."""
