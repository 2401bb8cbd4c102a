"""Recordings: TTS lists, transcripts, audio, TextGrids, the aligner and pitch."""
