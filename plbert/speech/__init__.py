"""Recordings: their layouts, audio, pitch and alignments, the stored `Recordings`, and TTS lists."""
