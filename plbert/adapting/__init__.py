"""Tunes a Kokoro voice to recordings: its timing, pitch and energy, its style, and the sounds of the language."""
